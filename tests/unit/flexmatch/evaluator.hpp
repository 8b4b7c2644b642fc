#pragma once

// Judges a match by a FlexMatch rule set. It shares no code with the importer or the engine, so
// that it can check both.
//
// Where FlexMatch is silent or disputed, it reads a rule set as follows.
// - A bound includes its value, and a step applies from its `waitTimeSeconds` on.
// - Each player's own value is checked. Only a numeric `batchDistance` aggregates a party.
// - A player who lacks a declared attribute that has no default never matches.
// - With a latency rule, each player needs a ping to the match's region.
// - The avg, min or max of an empty team makes the rule fail. Its sum and its count are 0.
// - `teams[x]`, where x has a quantity, gives one list for each copy, as `teams[*]` does.
// - A collection, or a comparison without a reference, holds within each team unless flattened.
// - With a list as the reference, each measured value is compared with each referenced one.
// - The members of a compound are not enforced on their own.

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "messages/ticket.hpp"
#include "messages/time.hpp"

namespace greenroom::flexmatch_test {

struct placed_player {
  const ticket_request* ticket = nullptr;
  std::size_t player = 0;  ///< Index among the ticket's players.
  std::string_view team;
  duration waited{};
};

struct candidate_match {
  std::vector<placed_player> players;
  std::string_view region;
};

struct team_limits {
  std::string name;  ///< A copy's has its number, as in `squad_2`.
  std::size_t min_players = 0;
  std::size_t max_players = 0;
};

class evaluator {
public:
  /// Takes a valid rule set. Throws for what it cannot judge, such as `median`, here or when asked.
  explicit evaluator(const nlohmann::json& rule_set);

  /// Empty if the match is allowed. Otherwise the first thing that is wrong with it: `no players`,
  /// `team NAME`, `unknown team`, `party`, `attribute NAME` or `rule NAME`.
  [[nodiscard]] std::optional<std::string> fault_in(const candidate_match& match) const;

  [[nodiscard]] const std::vector<team_limits>& teams_at(duration age) const;

private:
  /// The rule set as the expansions leave it from some age on.
  struct stage;

  [[nodiscard]] const stage& stage_at(duration age) const;

  bool ages_by_oldest_ = false;
  std::vector<std::string> required_attributes_;
  std::map<duration, std::shared_ptr<const stage>> stages_;
};

}  // namespace greenroom::flexmatch_test
