#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/btree_set.h>

#include "core/matching/backfill/open_match.hpp"

namespace greenroom {

/// Open matches by key, by kind of free seat and by rating, so that a ticket finds the nearest
/// that have a seat for it, however many others are open.
class vacancy_index {
public:
  struct listed_match {
    match_id id{};
    cluster_time since{};  ///< From when it has had room.
    const open_match* match = nullptr;
  };

  /// A match must stay where it is, and as it is, until it is erased.
  void insert(const listed_match& listed);
  void erase(const listed_match& listed);

  struct opening {
    match_id id{};
    candidate as;  ///< The role option in which the match could take the ticket.
  };

  /// A few matches that could take the ticket now, each once. The best come first: those that are
  /// near in rating and have had room for long.
  [[nodiscard]] std::vector<opening> openings_for(match_search& search,
                                                  const entrant& ticket) const;

private:
  struct shelf_kind {
    vacancy free;
    bool is_deserted = false;  ///< Nobody is there, so any rating will do.

    auto operator<=>(const shelf_kind&) const = default;
  };

  struct entry {
    double rating = 0;
    listed_match who{.since = always};

    bool operator<(const entry& other) const {
      return std::tie(rating, who.since, who.id) <
             std::tie(other.rating, other.who.since, other.who.id);
    }
  };

  std::map<std::string, std::map<shelf_kind, absl::btree_set<entry>>> shelves_;
};

}  // namespace greenroom
