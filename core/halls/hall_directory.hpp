#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include "core/halls/hall_policy.hpp"

namespace greenroom {

/// A queue's picture of its tickets and halls, and the index of those that have room. A ticket
/// counts in a hall from the moment it is offered, and in its old one until the ledger says not.
class hall_directory {
public:
  struct tracked_ticket {
    std::shared_ptr<const hall_ticket> ticket;
    hall_id seat{};        ///< On the ledger's word.
    hall_id offered{};     ///< Where it is on its way to.
    bool is_home = false;  ///< This queue gives it its first seat.
    cluster_time due = never;
  };

  /// Sorts the halls of one class together: this region's first, then the fullest, then the oldest.
  struct rank {
    std::size_t key_hash = 0;
    bool is_foreign = false;
    int free_seats = 0;
    ticket_serial oldest{};
    hall_id hall{};

    auto operator<=>(const rank&) const = default;
  };

  struct listing {
    hall_group tickets;
    bool is_foreign =
        false;               ///< Another region's. Only the members who could play here are listed.
    bool is_closed = false;  ///< Full, starting or ended, on the ledger's word.
    bool is_settled = false;  ///< Nobody is on their way in or out.
    std::optional<rank> place;
    cluster_time due = never;
  };

  explicit hall_directory(int hall_size) : hall_size_{hall_size} {}

  [[nodiscard]] tracked_ticket* find(ticket_serial ticket);
  [[nodiscard]] const tracked_ticket* find(ticket_serial ticket) const;
  [[nodiscard]] listing* find(hall_id hall);
  [[nodiscard]] const listing& at(hall_id hall) const { return halls_.at(hall); }

  tracked_ticket& add(hall_ticket ticket);
  /// For a ticket whose players list other idols now.
  void replace(tracked_ticket& subject, hall_ticket ticket);
  void remove(tracked_ticket& leaver);

  /// A hall is listed from its first ticket to its last.
  void move(tracked_ticket& subject, hall_id seat, hall_id offered);
  void describe(hall_id hall, bool is_foreign, bool is_closed);

  /// Calls `visit(id, listing)` for up to `most` halls of the ticket's class that have that many
  /// free seats, best first, until it returns true. Returns how many it visited.
  template <class Visitor>
  std::size_t visit_open(const hall_ticket& ticket, int free_seats, std::size_t most,
                         Visitor visit) const {
    const std::size_t key_hash = hash_of(ticket);
    std::size_t visited = 0;
    for (auto it = open_.lower_bound({key_hash, false, free_seats});
         it != open_.end() && it->key_hash == key_hash && visited < most; ++it) {
      ++visited;
      if (visit(it->hall, halls_.at(it->hall))) break;
    }
    return visited;
  }

  /// Calls `visit(listing)` for up to `most` halls with room, those of the ticket's class first.
  template <class Visitor>
  void visit_near(const hall_ticket& ticket, std::size_t most, Visitor visit) const {
    auto next = open_.lower_bound({hash_of(ticket)});
    for (most = std::min(most, open_.size()); most > 0; --most, ++next) {
      if (next == open_.end()) next = open_.begin();
      visit(halls_.at(next->hall));
    }
  }

  /// Notes that a hall might now merge with another. Any change to it does the same.
  void touch(hall_id hall);
  [[nodiscard]] bool has_touched() const { return !touched_.empty(); }
  /// The touched hall that ranks highest. It is settled and has room.
  [[nodiscard]] hall_id take_touched();

  /// This queue's own halls that are listed no more, each with the time that it had asked for.
  [[nodiscard]] std::vector<std::pair<hall_id, cluster_time>> take_unlisted();

  [[nodiscard]] bool has_news() const { return has_touched() || !unlisted_.empty(); }
  [[nodiscard]] std::size_t size() const { return tickets_.size() + halls_.size() + open_.size(); }

private:
  [[nodiscard]] static std::size_t hash_of(const hall_ticket& ticket);
  void refresh(hall_id id);

  int hall_size_;
  // Neither table is ever walked.
  absl::node_hash_map<ticket_serial, tracked_ticket> tickets_;
  absl::node_hash_map<hall_id, listing> halls_;
  absl::btree_set<rank> open_;
  absl::btree_set<rank> touched_;
  std::vector<std::pair<hall_id, cluster_time>> unlisted_;
};

}  // namespace greenroom
