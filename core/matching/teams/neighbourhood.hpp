#pragma once

#include <cstddef>
#include <vector>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// A lead and the candidates that it may meet, by rating.
class neighbourhood {
public:
  /// It is quickest if the others come from the nearest outwards.
  neighbourhood(const seating& seats, candidate lead, candidates others);

  /// The narrowest stretch of ratings that holds the lead and covers the mode's demands. No full
  /// match from this neighbourhood spans less. Empty if there is none, and so no full match.
  [[nodiscard]] candidates narrowest_stretch() const {
    return candidates{by_rating_}.subspan(stretch_start_, stretch_size_);
  }

  /// The most players that they stand for.
  [[nodiscard]] int players() const { return players_; }

  /// The lead, then the others from the best to the worst.
  [[nodiscard]] std::vector<candidate> ranked(const match_search& search) const;

private:
  void find_stretch(const seating& seats);

  candidate lead_;
  candidate_list by_rating_;
  int players_ = 0;
  std::size_t stretch_start_ = 0;
  std::size_t stretch_size_ = 0;
};

}  // namespace greenroom
