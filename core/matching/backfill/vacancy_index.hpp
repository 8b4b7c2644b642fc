#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/btree_set.h>
#include <optional>

#include "core/matching/backfill/open_match.hpp"

namespace greenroom {

/// Open matches by key, by label, by how wide their ratings are, by kind of free seat and by
/// rating, so that a ticket finds the nearest that have a seat for it, however many others are
/// open.
class vacancy_index {
public:
  struct listed_match {
    match_id id{};
    cluster_time since{};  ///< From when it has had room.
    const open_match* match = nullptr;
  };

  /// Both must outlive it.
  vacancy_index(const mode_rules& mode, const hard_rules& rules) : mode_{mode}, rules_{rules} {}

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
    /// The matches' `half_spread`, rounded down. Those that stay open are the ones too wide for
    /// most newcomers, so they must not stand in the way of the rest.
    double half_spread = 0;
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

  using shelves = std::map<shelf_kind, absl::btree_set<entry>>;
  /// A key, and a label of the first labelling. A match has none if it is deserted.
  using section = std::pair<std::string, std::optional<label>>;
  class survey;

  [[nodiscard]] std::vector<std::pair<section, shelf_kind>> places_of(
      const open_match& match) const;

  const mode_rules& mode_;
  const hard_rules& rules_;
  std::map<section, shelves> sections_;
};

}  // namespace greenroom
