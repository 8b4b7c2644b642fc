#pragma once

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

enum class presence_id : std::uint64_t {};

/// How long a player may go unheard before they are away.
struct presence_lease {
  duration length{};          ///< Zero for none.
  cluster_time ends = never;  ///< Never, while it has keepers.
  bool has_lapsed = false;

  GREENROOM_FIELDS(length, ends, has_lapsed)
};

struct presence_record {
  std::string player;
  presence_lease in_party;
  presence_lease in_ticket;          ///< A party's ticket, or a seat in a private hall.
  std::vector<incarnation> keepers;  ///< The nodes at which a client watches for the player.
  cluster_time due = never;
  bool is_unheard = false;  ///< Since an outage.

  GREENROOM_FIELDS(player, in_party, in_ticket, keepers, due, is_unheard)
};

/// The leases of the members of parties and private halls. One sign of life renews both of a
/// player's, and a lapse makes them away, where a ticket's own lease would end the ticket.
class presence_table : public basic_table<presence_id, presence_record> {
public:
  using slot = presence_lease presence_record::*;

  explicit presence_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](presence_id id, const auto& kept) { by_player_[kept.player] = id; });
  }

  /// Null for a player who has no such lease.
  [[nodiscard]] const presence_record* of(std::string_view player) const {
    const auto found = by_player_.find(player);
    return found == by_player_.end() ? nullptr : &at(found->second);
  }

  /// Gives the player that lease, or with one of no length takes theirs away. True if they had none
  /// at all before, so that no node can be keeping it.
  bool set(std::string_view player, slot which, presence_lease lease) {
    const bool is_new = !by_player_.contains(player);
    if (is_new && lease.length == duration::zero()) return false;
    presence_id& listed = by_player_[player];
    if (is_new) rows_.insert(listed = unused_id(), {.player = std::string{player}});
    const presence_id id = listed;
    presence_record& record = edit(id);
    if (!record.keepers.empty() || lease.length == duration::zero()) lease.ends = never;
    record.*which = lease;
    watch(id, record);
    if (record.in_party.length + record.in_ticket.length > duration::zero()) return is_new;
    by_player_.erase(record.player);
    erase(id);
    return false;
  }

  /// Starts both leases anew. While any node says `keep`, they do not run.
  void renew(std::string_view player, incarnation node, bool keep, cluster_time now) {
    const presence_id id = by_player_.find(player)->second;
    presence_record& record = edit(id);
    std::erase(record.keepers, node);
    if (keep) record.keepers.push_back(node);
    for (presence_lease* lease : {&record.in_party, &record.in_ticket}) {
      const bool runs = record.keepers.empty() && lease->length > duration::zero();
      *lease = {lease->length, runs ? now + lease->length : never};
    }
    watch(id, record);
  }

  void set_unheard(std::string_view player, bool is_unheard) {
    edit(by_player_.find(player)->second).is_unheard = is_unheard;
  }

  void restart_those_kept_by(incarnation node, cluster_time now) {
    for (auto id = rows_.after({}); id; id = rows_.after(*id)) {
      if (std::ranges::count(at(*id).keepers, node) > 0) renew(at(*id).player, node, false, now);
    }
  }

  /// Marks the lease that makes the row due, and returns it.
  slot lapse(presence_id id) {
    presence_record& record = edit(id);
    const bool is_ticket = !record.in_ticket.has_lapsed && record.in_ticket.ends == record.due;
    const slot which = is_ticket ? &presence_record::in_ticket : &presence_record::in_party;
    (record.*which).has_lapsed = true;
    watch(id, record);
    return which;
  }

  void count(table_counts& counts) const { counts["presences"] = size(); }

private:
  void watch(presence_id id, presence_record& record) {
    const auto due = [](const presence_lease& lease) {
      return lease.has_lapsed ? never : lease.ends;
    };
    set_due(id, record, std::min(due(record.in_party), due(record.in_ticket)));
  }

  by_name<presence_id> by_player_;
};

}  // namespace greenroom
