#include "node/history/erasing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/erasure.hpp"
#include "node/history/loading.hpp"
#include "node/history/tables.hpp"

namespace greenroom {
namespace {

constexpr std::int64_t rows_in_an_erasing = 64;

/// A place of the player's in one ticket.
struct erased_place {
  std::uint64_t ticket = 0;
  std::size_t place = 0;

  [[nodiscard]] ticket_serial serial() const { return run_numbers::id_in<ticket_serial>(ticket); }
};

class erasure_changes {
public:
  explicit erasure_changes(const std::string& player) : player_{player} {}

  void erase_from_ticket(const erased_place& where, const loaded_rows& loaded) {
    players_.add_row(sql_number(where.ticket), sql_number(where.place),
                     erased_name(where.serial(), where.place), sql_value{}, sql_value{});
    const auto found = loaded.tickets.find(where.ticket);
    if (found == loaded.tickets.end()) return;
    ticket_view ticket = found->second;
    // The ledger may have done it already, and written the ticket since.
    if (ticket.body.player_id(where.place) == player_)
      ticket.body = without_player(ticket.body, where.serial(), where.place);
    ticket.reason = without_details(ticket.reason.get());
    tickets_.add_row(sql_number(where.ticket), std::string{ticket.body.id()}, pack_ticket(ticket));
  }

  /// `places` are newest first.
  void erase_from_match(const std::string& id, const loaded_match& match,
                        const std::vector<erased_place>& places) {
    packed_match kept = unpack_match(match.packed);
    forget_figures(*kept.players, kept.departed, [&](const seat& taken) {
      return std::ranges::any_of(places, [&](const erased_place& one) {
        return one.serial() == taken.ticket && one.place == taken.player;
      });
    });
    const erased_seat latest{places.front().serial(),
                             static_cast<std::uint16_t>(places.front().place),
                             id_checksum_in(match.view->id, player_)};
    const bool has_result = match.view->has_result();
    const bool is_news = !has_result && std::ranges::count(kept.erased, latest) == 0;
    if (is_news) kept.erased.push_back(latest);
    // A late result that is on its way has the version from before, and so starts again.
    matches_.add_row(id, sql_number(match.view->version) + 1, pack_match(kept));
    has_marked_seats_ |= is_news;
    if (!has_result) return;
    const match_ending ending =
        without_player(*match.view->ending, player_, erased_name(latest.ticket, latest.player));
    results_.add_row(id, data_of(ending.result), pack_ending(ending));
    ratings_.add_row(id, player_);
  }

  void erase_from_event(const sql_row& row) {
    event_view event = unpack_event(row);
    if (event.act && event.act->ban) {
      operator_act act = *event.act;
      act.ban = ban_terms{act.ban->length, act.ban->modes};
      event.act = std::make_shared<operator_act>(std::move(act));
    }
    events_.add_row(sql_number(row.number(0)), std::string{erased_player}, pack_event(event));
    acts_.add_row(sql_number(row.number(0)), std::string{erased_player}, sql_value{});
  }

  /// Whether a match that may yet get a result has been told of the erasure only now.
  [[nodiscard]] bool has_marked_seats() const { return has_marked_seats_; }
  [[nodiscard]] std::vector<sql_change> of_matches() const { return {matches_}; }
  [[nodiscard]] std::vector<sql_change> all() const {
    return {players_, tickets_, matches_, results_, ratings_, events_, acts_};
  }

private:
  const std::string& player_;
  bool has_marked_seats_ = false;
  sql_change players_ =
      sql_change::updating(history_tables::ticket_players, {"player_id", "rating", "latency"});
  sql_change tickets_ = sql_change::updating(history_tables::tickets, {"ticket_id", "packed"});
  sql_change matches_ = sql_change::updating(history_tables::matches, {"version", "packed"});
  sql_change results_ = sql_change::updating(history_tables::results, {"data", "packed"});
  sql_change ratings_ = sql_change::removing(history_tables::rating_changes);
  sql_change events_ = sql_change::updating(history_tables::events, {"player_id", "packed"});
  sql_change acts_ = sql_change::updating(history_tables::acts, {"player_id", "message"});
};

}  // namespace

void erase_from_history(sql_database& database, const player_erasure& erasure) {
  const history_position at = read_header(database).position;
  const run_numbers run{at.run};
  // Each slice goes on below the last, since the name that a row gets may be the very one erased.
  std::int64_t last_ticket = run.key_of(erasure.last_ticket);
  std::int64_t last_event = run.key_of(erasure.event);
  for (bool has_changed = false;; has_changed = true) {
    const std::vector<sql_row> places =
        database.select({"SELECT ticket, place, match_id FROM @ticket_players WHERE player_id = "
                         "$1 AND ticket <= $2 ORDER BY ticket DESC LIMIT $3",
                         {erasure.player, last_ticket, rows_in_an_erasing}});
    const std::vector<sql_row> events =
        database.select({fmt::format("SELECT {} FROM @events WHERE player_id = $1 AND event <= "
                                     "$2 ORDER BY event DESC LIMIT $3",
                                     event_columns),
                         {erasure.player, last_event, rows_in_an_erasing}});
    if (places.empty() && events.empty()) return has_changed ? database.wipe() : void();

    std::set<std::uint64_t> tickets;
    for (const sql_row& row : places) tickets.insert(row.number(0));
    const loaded_rows loaded = load_rows(database, tickets, {});
    erasure_changes changes{erasure.player};
    std::map<std::string, std::vector<erased_place>> by_match;
    for (const sql_row& row : places) {
      const erased_place where{row.number(0), row.number(1)};
      changes.erase_from_ticket(where, loaded);
      if (loaded.matches.contains(row.text(2))) by_match[std::string{row.text(2)}].push_back(where);
    }
    for (const auto& [id, own] : by_match) changes.erase_from_match(id, loaded.matches.at(id), own);
    // From here on a late result leaves the id out. One that has just come is seen next time round.
    if (changes.has_marked_seats()) {
      change_as_writer(database, while_still_at(at, "layout = layout"), changes.of_matches());
      continue;
    }
    if (!places.empty()) last_ticket = sql_number(places.back().number(0)) - 1;
    for (const sql_row& row : events) {
      changes.erase_from_event(row);
      last_event = sql_number(row.number(0)) - 1;
    }
    change_as_writer(database, while_still_at(at, "layout = layout"), changes.all());
  }
}

}  // namespace greenroom
