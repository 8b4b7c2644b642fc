#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include <absl/container/btree_set.h>

#include "core/matching/arrival_history.hpp"
#include "core/matching/entrant.hpp"
#include "core/matching/outward_walk.hpp"

namespace greenroom {

/// Candidates by rating.
class lane {
public:
  void insert(candidate added) { entries_.insert({added.rating(), added.ticket->serial, added}); }
  void erase(candidate gone) { entries_.erase({gone.rating(), gone.ticket->serial, gone}); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Calls `visit` from the nearest rating outwards, the oldest of a rating first, for as long as
  /// it returns true.
  template <class Visit>
  void walk_from(double rating, Visit visit) const {
    walk_outwards(entries_, rating, visit);
  }

private:
  struct entry {
    double rating = 0;
    ticket_serial serial{};
    candidate who;

    // Addresses are only ever compared within one ticket's list of stances.
    bool operator<(const entry& other) const {
      return std::tie(rating, serial, who.plays) <
             std::tie(other.rating, other.serial, other.who.plays);
    }
  };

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
  /// The ticket must stay where it is until it is erased.
  void insert(const mode_rules& mode, const entrant& ticket);
  void erase(const mode_rules& mode, const entrant& ticket);

  /// None is empty.
  [[nodiscard]] const std::map<lane_kind, lane>& lanes() const { return lanes_; }

  arrival_history arrivals;

private:
  std::map<lane_kind, lane> lanes_;
};

}  // namespace greenroom
