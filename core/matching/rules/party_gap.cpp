// The teams' largest parties differ by at most so many players.

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_party_gap(const mode_rules& mode,
                                                   const ticket_request& request) {
  const auto size = static_cast<int>(request.players.size());
  if (mode.bots) return std::nullopt;
  const int smallest = std::ranges::min_element(mode.teams, {}, &team_rules::max)->max;
  if (size > smallest + *mode.max_party_gap) {
    return validation_error{"players",
                            fmt::format("a team of {} can hold no party within {} of a party of {}",
                                        smallest, *mode.max_party_gap, size)};
  }
  return std::nullopt;
}

cluster_time party_gap_allows_from(const mode_rules& mode, const match_teams& match) {
  const double most = *mode.max_party_gap;
  return match.within_from({.start = most, .max = most}, [](candidates team) {
    return std::ranges::max(team, {}, &candidate::size).size();
  });
}

}  // namespace

extern const hard_rule party_gap_rule{
    .name = "max_party_gap",
    .phrase = "the gap between parties",
    .applies =
        [](const mode_rules& mode) {
          return mode.max_party_gap && seats_of(mode) > std::ssize(mode.teams);
        },
    .validate = validate_party_gap,
    .allows_teams_from = party_gap_allows_from,
};

}  // namespace greenroom
