#pragma once

#include <iterator>
#include <utility>

namespace greenroom {

/// Calls `visit` with each entry of a set that is ordered by `rating` first: from the nearest
/// rating outwards, in the set's order within a rating, for as long as it returns true.
template <class Set, class Visit>
void walk_outwards(const Set& entries, double rating, Visit visit) {
  const auto begin = entries.begin();
  const auto end = entries.end();
  auto above = entries.lower_bound({.rating = rating});
  auto seen_from = above;
  // The nearest lower entry that has not been seen, while `seen_from` is not the first.
  auto below = seen_from == begin ? end : std::prev(seen_from);
  while (above != end || seen_from != begin) {
    if (seen_from == begin || (above != end && above->rating - rating <= rating - below->rating)) {
      if (!visit(*above)) return;
      ++above;
      continue;
    }
    const auto run_end = std::exchange(seen_from, below);
    if (below != begin && (--below)->rating == seen_from->rating) {
      seen_from = entries.lower_bound({.rating = seen_from->rating});
      if (seen_from != begin) below = std::prev(seen_from);
    }
    for (auto equal = seen_from; equal != run_end; ++equal) {
      if (!visit(*equal)) return;
    }
  }
}

}  // namespace greenroom
