// A player never shares a match with one whom they block, as team-mate or as opponent.

#include <set>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_blocks(const mode_rules& /*mode*/,
                                                const ticket_request& request) {
  if (request.players.size() == 1) return std::nullopt;
  std::set<std::string_view> party;
  for (const player_request& player : request.players) party.insert(player.id);
  for (std::size_t i = 0; i < request.players.size(); ++i) {
    for (const std::string& blocked : request.players[i].blocks) {
      if (blocked == request.players[i].id || !party.contains(blocked)) continue;
      const std::string field = fmt::format("players[{}].blocks", i);
      return validation_error{field,
                              fmt::format("{} names \"{}\", who is in the party", field, blocked)};
    }
  }
  return std::nullopt;
}

bool blocks_any_of(const entrant& blocker, const entrant& other) {
  return !blocker.details().blocks.empty() &&
         std::ranges::any_of(other.players(), [&](const entrant::player& player) {
           return std::ranges::binary_search(blocker.extra->blocks, player.id);
         });
}

cluster_time blocks_allow_from(const mode_rules& /*mode*/, candidate a, candidate b,
                               const match_ages& /*ages*/) {
  const bool blocked = blocks_any_of(*a.ticket, *b.ticket) || blocks_any_of(*b.ticket, *a.ticket);
  return blocked ? never : always;
}

void add_blocks_condition(const mode_rules& /*mode*/, condition_list& all) {
  all.push_back({.demand = "Nobody plays with someone whom they block"});
}

}  // namespace

extern const hard_rule blocks_rule{
    .name = "blocks",
    .applies = [](const mode_rules& /*mode*/) { return true; },
    .add_conditions = add_blocks_condition,
    .validate = validate_blocks,
    .allows_from = blocks_allow_from,
    .reads_only_extras = true,
};

}  // namespace greenroom
