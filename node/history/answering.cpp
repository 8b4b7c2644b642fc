#include "node/history/answering.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/refusals.hpp"
#include "node/history/feed_lineage.hpp"
#include "node/history/late_results.hpp"
#include "node/history/loading.hpp"

namespace greenroom {
namespace {

/// A page of large matches is cut short.
constexpr std::uint64_t most_bytes_shown = std::uint64_t{4} << 20;
constexpr std::int64_t most_events_of_a_player = 100;

error_view expired_cursor(std::string message, const feed_cursor& next) {
  return {refusal::cursor_expired,
          std::move(message) + " Go on from details.next.",
          {{"next", to_string(next)}}};
}

class history_reader {
public:
  history_reader(sql_database& database, const history_question& question)
      : database_{database},
        question_{question},
        header_{read_header(database)},
        is_behind_{header_.position.written.after < question.needs} {}

  history_answer answer(match_id id) {
    const std::optional<loaded_match> match = load(id);
    if (!match) return unless_behind(no_such_match());
    // The ledger has forgotten it, so it is over even if nobody closed it.
    match_view seen = *match->view;
    seen.state = match_state::closed;
    return {std::move(seen)};
  }

  history_answer answer(const report_result& asked) {
    // The writer may have yet to say how the match ended, and would write over this.
    if (is_behind_) return unless_behind({});
    std::optional<loaded_match> match = load(asked.match);
    if (!match) return {no_such_match()};
    return take_late_result(database_, *std::move(match), asked, question_,
                            feed_lineage{database_, header_});
  }

  history_answer answer(const api::read_events& asked) {
    const feed_lineage lineage{database_, header_};
    const feed_cursor cursor = asked.after.value_or(lineage.oldest());
    if (cursor.after < lineage.oldest().after) {
      return {expired_cursor("The events that follow this cursor are older than history.",
                             lineage.oldest())};
    }
    const feed_stretch stretch = lineage.stretch_after(cursor.after);
    const run_numbers run{stretch.run};
    if (std::optional<error_view> refused = check(cursor, stretch)) {
      return cursor.after > header_.position.written.after ? unless_behind(*std::move(refused))
                                                           : history_answer{*std::move(refused)};
    }
    const std::vector<sql_row> rows = database_.select(
        {fmt::format("SELECT {}, coalesce(tickets.shown_bytes, matches.shown_bytes) FROM @events "
                     "LEFT JOIN @tickets ON tickets.ticket = events.ticket LEFT JOIN @matches ON "
                     "matches.match_id = events.match_id "
                     "WHERE event > $1 AND event <= $2 ORDER BY event LIMIT $3",
                     event_columns),
         {run.key_of(cursor.after),
          run.key_of(std::min(stretch.last, event_id{number_of(cursor.after) + asked.limit})),
          sql_number(asked.limit)}});

    feed_view page{.next = cursor};
    std::set<std::uint64_t> tickets;
    std::set<std::string> matches;
    std::uint64_t shown = 0;
    for (const sql_row& row : rows) {
      // It ends before a gap, which the next call is told of.
      if (row.number(0) != static_cast<std::uint64_t>(run.key_of(page.next.after)) + 1 ||
          shown > most_bytes_shown)
        break;
      const event_view& event = page.events.emplace_back(unpack_event(row));
      page.next = event.cursor();
      shown += row.number(7);
      if (event.serial != ticket_serial{}) {
        tickets.insert(row.number(2));
      } else if (event.about != match_id{}) {
        matches.emplace(row.text(3));
      }
    }
    if (page.events.empty()) return unless_behind(std::move(page));
    show_subjects(page.events, load_rows(database_, tickets, std::move(matches)), run);
    return {std::move(page)};
  }

  history_answer answer(const api::read_history& asked) {
    const std::vector<sql_row> rows = database_.select(
        {"SELECT ticket, created_at, shown_bytes FROM (SELECT ticket FROM @ticket_players WHERE "
         "player_id = $1 AND ticket < $2 "
         "ORDER BY ticket DESC LIMIT $3) AS own JOIN @tickets USING (ticket) ORDER BY ticket DESC",
         {asked.player,
          sql_number(std::min<std::uint64_t>(asked.before.value_or(INT64_MAX), INT64_MAX)),
          sql_number(asked.limit) + 1}});
    history_view page{.is_behind = is_behind_};
    std::set<std::uint64_t> keys;
    std::uint64_t shown = 0;
    for (const sql_row& row : rows) {
      if (row.time(1) < asked.since) break;
      if (keys.size() == asked.limit || shown > most_bytes_shown) {
        page.next = *keys.begin();
        break;
      }
      keys.insert(row.number(0));
      shown += row.number(2);
    }

    const loaded_rows loaded = load_rows(database_, keys, {});
    for (const std::uint64_t key : std::views::reverse(keys)) {
      const auto ticket = loaded.tickets.find(key);
      if (ticket == loaded.tickets.end()) continue;
      const auto& match = page.tickets.emplace_back(ticket->second).match;
      if (match && std::ranges::count(page.matches, match) == 0) page.matches.push_back(match);
    }
    if (!asked.before) page.events = events_of(asked);
    return {std::move(page), !is_behind_ || asked.before.has_value()};
  }

private:
  [[nodiscard]] history_answer unless_behind(client_view seen) const {
    return is_behind_ ? history_answer{history_unavailable("it is catching up"), false}
                      : history_answer{std::move(seen)};
  }

  std::optional<loaded_match> load(match_id id) {
    loaded_rows loaded = load_rows(database_, {}, {to_string(id)});
    if (loaded.matches.empty()) return std::nullopt;
    return std::move(loaded.matches.begin()->second);
  }

  /// Empty if the feed can be read from there.
  std::optional<error_view> check(const feed_cursor& cursor, const feed_stretch& stretch) {
    const run_numbers run{stretch.run};
    const std::int64_t key = run.key_of(cursor.after);
    bool follows_a_gap = false;
    for (const sql_row& gap : database_.select(
             {"SELECT event, term, lost_events FROM @gaps WHERE event >= $1 AND event <= $2 "
              "ORDER BY event LIMIT 2",
              {key, run.key_of(stretch.last)}})) {
      const feed_cursor end{run_numbers::id_in<event_id>(gap.number(0)), gap.number(1)};
      follows_a_gap = follows_a_gap || cursor == end;
      const std::uint64_t missed = number_of(end.after) - number_of(cursor.after);
      if (missed > 0 && missed <= gap.number(2)) {
        return expired_cursor(
            fmt::format(
                "History was down for too long, and lacks the {} events that follow this cursor.",
                missed),
            end);
      }
    }
    if (follows_a_gap || stretch.has_place(database_, cursor)) return std::nullopt;
    return error_view{
        refusal::cursor_expired,
        "This cursor is another cluster's, or from before a restore. Read without one."};
  }

  static void show_subjects(std::vector<event_view>& events, const loaded_rows& loaded,
                            run_numbers run) {
    for (event_view& event : events) {
      if (event.serial != ticket_serial{}) {
        const auto ticket = loaded.tickets.find(run.key_of(event.serial));
        if (ticket != loaded.tickets.end()) event.ticket = ticket->second;
      } else if (event.kind != event_kind::server_unused) {
        const auto match = loaded.matches.find(to_string(event.about));
        if (match != loaded.matches.end()) event.match = match->second.view;
      }
    }
  }

  std::vector<event_view> events_of(const api::read_history& asked) {
    std::vector<event_view> events;
    for (const sql_row& row : database_.select(
             {fmt::format(
                  "SELECT {} FROM @events WHERE player_id = $1 ORDER BY event DESC LIMIT $2",
                  event_columns),
              {asked.player, most_events_of_a_player}})) {
      if (row.time(1) >= asked.since) events.push_back(unpack_event(row));
    }
    return events;
  }

  sql_database& database_;
  const history_question& question_;
  history_header header_;
  bool is_behind_;
};

}  // namespace

history_answer answer_from_history(sql_database& database, const history_question& question) {
  history_reader reader{database, question};
  return std::visit([&](const auto& asked) { return reader.answer(asked); }, question.asked);
}

}  // namespace greenroom
