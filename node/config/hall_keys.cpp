#include "node/config/mode_keys.hpp"

namespace greenroom {
namespace {

constexpr std::uint64_t shortest_code = 6;
constexpr std::uint64_t longest_code = 12;  ///< 64 random bits fill no more.
constexpr std::uint64_t most_guesses = 1'000'000;

void read_hall_size(const setting& size, team_rules& team) {
  if (!size.is_table()) {
    team.min = team.max = size.players(2);
    return;
  }
  team.min = size.require("min").players(1);
  team.max = size.require("max").players(2);
  team.after = size.require("after").span();
  size.reject_unknown_keys();
  if (team.min > team.max) size.reject("can never make a match: min is above max");
}

}  // namespace

void read_hall_keys(const setting& table, mode_rules& mode) {
  hall_rules& hall = mode.hall;
  mode.teams = {{.name = "1", .min = hall.size, .max = hall.size}};
  mode.window.reset();
  if (const setting* size = table.find("size")) read_hall_size(*size, mode.teams.front());
  hall.size = mode.teams.front().max;

  if (const setting* patience = table.find("idol_patience")) hall.idol_patience = patience->span();
  if (const setting* stay = table.find("min_stay")) hall.min_stay = stay->span();
  if (const setting* away = table.find("away_timeout")) hall.away_timeout = away->span(1ms);
  if (const setting* idle = table.find("idle_timeout")) hall.idle_timeout = idle->span(1ms);
  if (const setting* length = table.find("code_length")) {
    hall.code_length = static_cast<std::uint16_t>(length->whole(shortest_code, longest_code));
  }
}

guess_limits read_guess_limits(const setting& table) {
  guess_limits limits;
  if (const setting* most = table.find("per_player"))
    limits.per_player = most->whole(1, most_guesses);
  if (const setting* most = table.find("per_cluster"))
    limits.per_cluster = most->whole(1, most_guesses);
  if (const setting* within = table.find("within")) limits.within = within->span(1ms);
  table.reject_unknown_keys();
  return limits;
}

}  // namespace greenroom
