#pragma once

#include <string>
#include <string_view>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "messages/fields.hpp"
#include "messages/ids.hpp"

namespace greenroom {

struct erasure_record {
  std::string player;
  ticket_serial
      last_ticket{};         ///< Later tickets, like later events, are of a player who came back.
  cluster_time due = never;  ///< The sweep's next step, if this is the last erasure that it covers.

  GREENROOM_FIELDS(player, last_ticket, due)
};

/// A walk through the rows that no index finds by player. One walk serves all erasures before it.
struct erasure_sweep {
  event_id finished{};  ///< The erasures up to this one have had theirs.
  event_id covers{};    ///< Above `finished` while one is under way.
  std::uint8_t table = 0;
  std::uint64_t after = 0;  ///< The id of the row that it saw last.

  bool operator==(const erasure_sweep&) const = default;
  GREENROOM_FIELDS(finished, covers, table, after)
};

struct stored_erasures : paged_table<event_id, erasure_record> {
  erasure_sweep sweep;
};

/// The erasures that the ledger or history has yet to finish, by their events. In the end these
/// rows are all that names their players.
class erasure_table : public basic_table<event_id, erasure_record, stored_erasures> {
public:
  explicit erasure_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](event_id id, const auto& kept) { by_player_[kept.player] = id; });
  }

  /// Zero if there is none.
  [[nodiscard]] event_id latest_of(std::string_view player) const {
    const auto found = by_player_.find(player);
    return found == by_player_.end() ? event_id{} : found->second;
  }

  void add(event_id id, erasure_record erasure, cluster_time now) {
    by_player_[erasure.player] = id;
    rows_.insert(id, std::move(erasure));
    if (sweep().covers == sweep().finished) begin_sweep(now);
  }

  [[nodiscard]] erasure_sweep& sweep() { return rows_.sweep; }
  void go_on_at(cluster_time due) { set_due(sweep().covers, edit(sweep().covers), due); }

  /// Erasures that came meanwhile get the next, from `next`.
  void finish_sweep(cluster_time next) {
    go_on_at(never);
    sweep().finished = sweep().covers;
    if (rows_.after(sweep().finished)) begin_sweep(next);
  }

  /// Drops those that have been swept, and that history has carried out. False if there are none.
  bool drop_finished(event_id done_by_history) {
    const std::size_t before = size();
    for (auto id = rows_.after({}); id && *id <= std::min(sweep().finished, done_by_history);
         id = rows_.after(*id)) {
      if (latest_of(at(*id).player) == *id) by_player_.erase(at(*id).player);
      erase(*id);
    }
    return size() < before;
  }

  void count(table_counts& counts) const { counts["erasures"] = size(); }

private:
  void begin_sweep(cluster_time due) {
    sweep() = {.finished = sweep().finished, .covers = event_id{number_of(unused_id()) - 1}};
    go_on_at(due);
  }

  by_name<event_id> by_player_;
};

}  // namespace greenroom
