#include "node/history/rows.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "messages/hall_rules.hpp"
#include "node/codec/encoding.hpp"
#include "node/history/tables.hpp"

namespace greenroom {
namespace {

// What a row takes up with its indexes, beside what it holds of clients' own. These are a little
// above what was measured in PostgreSQL, which takes more than SQLite.
constexpr std::uint64_t bytes_an_event = 170;
constexpr std::uint64_t bytes_a_ticket = 260;
constexpr std::uint64_t bytes_a_player = 340;
constexpr std::uint64_t bytes_a_match = 260;
constexpr std::uint64_t bytes_a_result = 240;
constexpr std::uint64_t bytes_a_rating = 260;
constexpr std::uint64_t bytes_an_act = 300;

sql_value unless_empty(std::string_view text) {
  return text.empty() ? sql_value{} : std::string{text};
}

sql_value if_given(const std::optional<double>& number) {
  return number ? sql_value{*number} : sql_value{};
}

sql_value id_or_null(match_id id) {
  return id == match_id{} ? sql_value{} : to_string(id);
}

std::size_t shown_bytes_of(const match_view& match) {
  std::size_t bytes = bytes_a_match + match.players->settings.size() +
                      (match.ending ? match.ending->result.data.size() : 0);
  for (const auto& [serial, body] : match.tickets) bytes += bytes_a_ticket + body.size();
  return bytes;
}

/// Calls `visit(seat, team, has_left)` for everyone who has had a place.
void for_each_seat(const history_match& match, const auto& visit) {
  match.view->players->for_each_place(
      [&](const seat& taken, std::size_t team) { visit(taken, team, false); });
  for (const departure& gone : match.departed) visit(gone.was, gone.team, true);
}

/// The columns `rank` and `outcome` of a seat.
std::pair<sql_value, sql_value> standing_of(const match_view& match, const seat& taken,
                                            std::size_t team, bool has_left) {
  if (!match.ending || team >= match.ending->result.ranks.size()) return {};
  const match_result& result = match.ending->result;
  if (std::ranges::binary_search(result.leavers, match.player_in(taken))) return {{}, "left"};
  if (has_left) return {};
  const auto ahead = std::ranges::count_if(
      result.ranks, [&](std::uint32_t rank) { return rank < result.ranks[team]; });
  return {sql_number(ahead + 1), ahead > 0 ? "loss"
                                 : std::ranges::count(result.ranks, result.ranks[team]) > 1
                                     ? "draw"
                                     : "win"};
}

/// A match that 0.1.0 closed has no such date.
calendar_time closed_at(const match_view& match) {
  return std::max(match.ending->date, match.date);
}

void add_result(sql_change& rows, const match_view& match) {
  const match_ending& ending = *match.ending;
  const match_result& result = ending.result;
  rows.add_row(
      to_string(match.id), closed_at(match).count(),
      std::string{ending.timed_out ? "timed_out"
                  : result.is_void ? "void"
                                   : "ranked"},
      sql_number(ending.is_late),
      result.ranks.empty() ? sql_value{} : fmt::format("[{}]", fmt::join(result.ranks, ",")),
      data_of(result), pack_ending(ending));
}

class page_writer {
public:
  page_writer(const history_page& page, const history_position& from)
      : page_{page}, run_{from.run}, reached_{from} {}

  page_rows write() && {
    for (const history_match& match : page_.matches) add_match(match);
    for (const ticket_view& ticket : page_.tickets) add_ticket(ticket);
    if (page_.after.after > reached_.written.after) add_gap();
    for (const event_view& event : page_.events) {
      if (event.id > reached_.written.after) add_event(event);
    }
    page_rows made{.reached = reached_};
    for (sql_change* rows :
         {&events_, &acts_, &gaps_, &tickets_, &players_, &matches_, &results_, &ratings_})
      made.changes.push_back(std::move(*rows));
    return made;
  }

private:
  [[nodiscard]] std::int64_t last_event() const { return run_.key_of(page_.last().after); }

  void add_gap() {
    const std::uint64_t lost = number_of(page_.after.after) - number_of(reached_.written.after);
    gaps_.add_row(run_.key_of(page_.after.after), sql_number(lost),
                  (page_.events.empty() ? page_.date : page_.events.front().date).count(),
                  sql_number(page_.after.term));
    reached_.lost_events += lost;
    reached_.written = page_.after;
  }

  /// Each row is put down to the event that first brings it.
  [[nodiscard]] std::uint64_t bytes_for(const event_view& event) const {
    std::uint64_t bytes =
        bytes_an_event + 2 * event.player.size() + (event.server ? event.server->data.size() : 0);
    if (event.act)
      bytes += bytes_an_act + 2 * (event.act->message.size() +
                                   (event.act->ban ? event.act->ban->reason.size() : 0));
    if (event.kind == event_kind::ticket_created) {
      const ticket_body& body =
          std::ranges::lower_bound(page_.tickets, event.serial, {}, &ticket_view::serial)->body;
      bytes += bytes_a_ticket + body.size() + body.id().size();
      for (const std::string_view player : body.names().players)
        bytes += bytes_a_player + 3 * player.size();
    } else if (event.kind == event_kind::match_started) {
      const match_view& match = *by_id_.at(event.about).first;
      bytes += bytes_a_match + match.players->settings.size() +
               (match.server ? match.server->data.size() : 0);
    } else if (event.kind == event_kind::match_closed) {
      const match_ending& ending = *by_id_.at(event.about).first->ending;
      bytes += bytes_of(ending.result);
      for (const rating_change& change : ending.ratings)
        bytes += bytes_a_rating + 3 * change.player.size();
    }
    return bytes;
  }

  void add_event(const event_view& event) {
    reached_.written = event.cursor();
    reached_.bytes_ever += bytes_for(event);
    const std::string type{to_string(event.kind)};
    const sql_value ticket =
        event.serial == ticket_serial{} ? sql_value{} : run_.key_of(event.serial);
    events_.add_row(run_.key_of(event.id), event.date.count(), type, ticket,
                    id_or_null(event.about), unless_empty(event.player), sql_number(event.term),
                    sql_number(reached_.bytes_ever), pack_event(event));
    if (!event.act) return;

    const operator_act& act = *event.act;
    std::vector<std::string> modes = act.ban ? act.ban->modes : std::vector<std::string>{};
    if (!act.mode.empty()) modes.push_back(act.mode);
    for (std::string& mode : modes) mode = json_string(mode);
    const duration length = act.ban ? act.ban->length : event.cooldown;
    acts_.add_row(run_.key_of(event.id), event.date.count(), type, act.by,
                  unless_empty(event.player), ticket, id_or_null(event.about),
                  modes.empty() ? sql_value{} : fmt::format("[{}]", fmt::join(modes, ",")),
                  unless_empty(act.region), length == 0ms ? sql_value{} : to_seconds(length),
                  unless_empty(act.ban ? act.ban->reason : act.message));
  }

  void add_ticket(ticket_view ticket) {
    ticket_request request = ticket.body.unpack();
    // Block lists name other players, whom an erasure could not find there.
    bool has_blocks = false;
    for (player_request& player : request.players)
      has_blocks |= !std::exchange(player.blocks, {}).empty();
    if (has_blocks) ticket.body = ticket_body{request};

    const match_view* match = ticket.match.get();
    const std::int64_t key = run_.key_of(ticket.serial);
    tickets_.add_row(key, request.id, ticket.date.count(), sql_number(request.players.size()),
                     unless_empty(match != nullptr ? match->mode : request.mode),
                     unless_empty(match != nullptr ? match->players->region : request.region),
                     std::string{to_string(ticket.state)},
                     ticket.reason ? sql_value{ticket.reason->code} : sql_value{},
                     to_seconds(ticket.waited),
                     id_or_null(match != nullptr ? match->id : match_id{}), last_event(),
                     sql_number(match != nullptr ? by_id_.at(match->id).second
                                                 : bytes_a_ticket + ticket.body.size()),
                     pack_ticket(ticket));
    if (match != nullptr) return;
    for (std::int64_t place = 0; player_request & player : request.players) {
      players_.add_row(key, place++, std::move(player.id));
      players_.values.resize(players_.values.size() + players_.columns.size() -
                             players_.table->fixed);
    }
  }

  void add_match(const history_match& given) {
    const match_view& match = *given.view;
    const std::string id = to_string(match.id);
    const std::size_t shown_bytes = shown_bytes_of(match);
    by_id_[match.id] = {&match, shown_bytes};
    matches_.add_row(id, match.date.count(), match.mode, match.players->region,
                     unless_empty(match.server ? match.server->id : ""), sql_number(match.version),
                     last_event(), sql_number(shown_bytes), packed_form_of(given));
    const std::vector<team_lineup>& teams = match.players->teams;
    for_each_seat(given, [&](const seat& taken, std::size_t team, bool has_left) {
      auto [rank, outcome] = standing_of(match, taken, team, has_left);
      players_.add_row(run_.key_of(taken.ticket), sql_number(taken.player),
                       std::string{match.player_in(taken)}, id,
                       std::string{team < teams.size() ? teams[team].name : spectator_team},
                       unless_empty(taken.role), unless_empty(taken.idol), if_given(taken.rating),
                       if_given(taken.latency), sql_number(taken.came_late), sql_number(has_left),
                       std::move(rank), std::move(outcome));
    });
    if (!match.ending) return;
    add_result(results_, match);
    for (const rating_change& change : match.ending->ratings) {
      ratings_.add_row(id, change.player, closed_at(match).count(), match.mode, change.before,
                       change.after);
    }
  }

  const history_page& page_;
  run_numbers run_;
  history_position reached_;
  /// Each with its `shown_bytes`.
  absl::flat_hash_map<match_id, std::pair<const match_view*, std::size_t>> by_id_;

  sql_change events_ = sql_change::adding(history_tables::events);
  sql_change acts_ = sql_change::adding(history_tables::acts);
  sql_change gaps_ = sql_change::adding(history_tables::gaps);
  sql_change tickets_ = sql_change::adding(history_tables::tickets);
  sql_change players_ = sql_change::adding(history_tables::ticket_players);
  sql_change matches_ = sql_change::adding(history_tables::matches);
  sql_change results_ = sql_change::adding(history_tables::results);
  sql_change ratings_ = sql_change::adding(history_tables::rating_changes);
};

}  // namespace

std::string packed_form_of(const history_match& given) {
  const match_view& match = *given.view;
  return pack_match({std::const_pointer_cast<lineup>(match.players), given.departed,
                     std::const_pointer_cast<game_server>(match.server), match.backfill,
                     given.erased});
}

std::uint64_t bytes_of(const match_result& result) {
  return bytes_a_result + 3 * result.data.size();
}

page_rows rows_of_page(const history_page& page, const history_position& from) {
  return page_writer{page, from}.write();
}

std::vector<sql_change> rows_of_late_result(const history_match& match, run_numbers run) {
  std::vector changes{sql_change::adding(history_tables::results),
                      sql_change::updating(history_tables::ticket_players, {"rank", "outcome"})};
  add_result(changes[0], *match.view);
  for_each_seat(match, [&](const seat& taken, std::size_t team, bool has_left) {
    auto [rank, outcome] = standing_of(*match.view, taken, team, has_left);
    changes[1].add_row(run.key_of(taken.ticket), sql_number(taken.player), std::move(rank),
                       std::move(outcome));
  });
  return changes;
}

}  // namespace greenroom
