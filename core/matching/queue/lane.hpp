#pragma once

#include <cstdint>

#include <absl/container/btree_set.h>
#include <algorithm>
#include <iterator>

#include "core/matching/queue/outward_walk.hpp"
#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// Candidates by rating.
class lane {
public:
  /// A place in a lane, which stays good whoever comes and goes.
  struct position {
    double rating = 0;
    std::uint64_t order = 0;  ///< The ticket's serial, and below it the index of the role option.
    const entrant* ticket = nullptr;

    bool operator<(const position& other) const {
      return rating < other.rating || (rating == other.rating && order < other.order);
    }
  };

  void insert(candidate added) { entries_.insert(position_of(added)); }
  void erase(candidate gone) { entries_.erase(entries_.find(position_of(gone))); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Calls `visit` from the nearest rating outwards, the oldest of a rating first, for as long as
  /// it returns true.
  template <class Visit>
  void walk_from(double rating, Visit visit) const {
    walk_outwards(entries_, rating, [&](const position& next) { return visit(who_is_at(next)); });
  }

  /// Calls `visit` with each candidate above or below `reached`, which follows, for as long as it
  /// returns true. Returns whether it came to the end.
  template <class Visit>
  bool walk_on(position& reached, bool upwards, Visit visit) const {
    const auto goes_on = [&](const position& next) { return visit(who_is_at(reached = next)); };
    return upwards ? std::all_of(entries_.upper_bound(reached), entries_.end(), goes_on)
                   : std::all_of(std::make_reverse_iterator(entries_.lower_bound(reached)),
                                 entries_.rend(), goes_on);
  }

private:
  static constexpr unsigned option_bits = 8;

  [[nodiscard]] static position position_of(candidate who) {
    return {who.rating(), number_of(who.ticket->serial) << option_bits | who.plays->index,
            who.ticket};
  }
  [[nodiscard]] static candidate who_is_at(const position& at) {
    return candidate{*at.ticket, at.order & ((1U << option_bits) - 1)};
  }

  absl::btree_set<position> entries_;
};

}  // namespace greenroom
