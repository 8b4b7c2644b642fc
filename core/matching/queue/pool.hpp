#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>

#include "core/matching/queue/arrival_history.hpp"
#include "core/matching/queue/outward_walk.hpp"
#include "core/matching/queue/supply.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// Candidates by rating.
class lane {
public:
  void insert(candidate added);
  void erase(candidate gone);
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Calls `visit` from the nearest rating outwards, the oldest of a rating first, for as long as
  /// it returns true.
  template <class Visit>
  void walk_from(double rating, Visit visit) const {
    walk_outwards(entries_, rating, [&](const entry& next) {
      return visit(candidate{*next.ticket, next.order & ((1U << option_bits) - 1)});
    });
  }

private:
  static constexpr unsigned option_bits = 8;

  struct entry {
    double rating = 0;
    std::uint64_t order = 0;  ///< The ticket's serial, and below it the index of the role option.
    const entrant* ticket = nullptr;

    bool operator<(const entry& other) const {
      return rating < other.rating || (rating == other.rating && order < other.order);
    }
  };

  [[nodiscard]] static entry entry_of(candidate who);

  absl::btree_set<entry> entries_;
};

/// What a candidate brings to a team. Each kind has a lane of its own, so that a search finds the
/// nearest of a rare kind, a tank or a party of four, however many of a common kind are nearer.
struct lane_kind {
  int size = 1;
  role_set roles = 0;
  std::uint32_t counted_by = 0;  ///< A bit for each of the mode's `counts`.
  bool fill = true;

  auto operator<=>(const lane_kind&) const = default;
};

/// The tickets of a queue that have one key, and so may meet.
class pool {
public:
  /// Both must outlive it.
  pool(const mode_rules& mode, const seating& seats);

  /// The ticket must stay where it is until it is erased.
  void insert(const entrant& ticket);
  void erase(const entrant& ticket);

  /// In the order of their kinds. None is empty.
  [[nodiscard]] const std::vector<std::pair<lane_kind, lane>>& lanes() const { return lanes_; }

  /// The candidates of all kinds. Not for a duel.
  [[nodiscard]] const lane& everyone() const { return whole_->everyone; }
  /// Whether it has the players, and the roles, for the smallest match. Not for a duel.
  [[nodiscard]] bool could_fill_a_match() const {
    return whole_->players.covers(seats_->total - seats_->fewest);
  }

  arrival_history arrivals;

private:
  struct whole {
    lane everyone;
    supply players;
  };

  const mode_rules* mode_;
  const seating* seats_;
  std::vector<std::pair<lane_kind, lane>> lanes_;
  std::optional<whole> whole_;
};

}  // namespace greenroom
