#pragma once

#include <iterator>

namespace greenroom {

/// Calls `visit` with the `who` of each entry of a set that is ordered by `rating` first: from the
/// nearest rating outwards, in the set's order within a rating, for as long as it returns true.
template <class Set, class Visit>
void walk_outwards(const Set& entries, double rating, Visit visit) {
  auto above = entries.lower_bound({.rating = rating});
  auto below = above;
  while (above != entries.end() || below != entries.begin()) {
    if (below == entries.begin() ||
        (above != entries.end() && above->rating - rating <= rating - std::prev(below)->rating)) {
      if (!visit((above++)->who)) return;
      continue;
    }
    const auto run_end = below--;
    if (below != entries.begin() && std::prev(below)->rating == below->rating) {
      below = entries.lower_bound({.rating = below->rating});
    }
    for (auto equal = below; equal != run_end; ++equal) {
      if (!visit(equal->who)) return;
    }
  }
}

}  // namespace greenroom
