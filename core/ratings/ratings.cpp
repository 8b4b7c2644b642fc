#include "core/ratings/ratings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ratings/systems.hpp"

namespace greenroom {
namespace {

/// Fills in what the system needs, and bounds the rest so that no square or sum overflows.
skill ready_to_rate(rating_system system, skill player) {
  constexpr double furthest = 1e12;
  constexpr double least_volatility = 1e-6;
  const skill fresh = newcomer(system);
  const auto own_or = [&](double own, double first) {
    return own > 0 && first > 0 ? std::clamp(own, least_volatility, furthest) : first;
  };
  player.rating = std::clamp(player.rating, -furthest, furthest);
  player.deviation = own_or(player.deviation, fresh.deviation);
  player.volatility = own_or(player.volatility, fresh.volatility);
  return player;
}

std::size_t stayers_in(const ranked_team& team) {
  return static_cast<std::size_t>(std::ranges::count(team.players, false, &contestant::left));
}

/// A leaver counts towards a team's size only while it is short of `full_size`: so one who was
/// replaced does not count twice, and a team gains nothing by having someone leave.
rated_side side_of(const ranked_team& team, std::size_t full_size) {
  rated_side side{.rank = team.rank};
  for (const contestant& player : team.players) {
    side.rating += player.is.rating;
    side.variance += player.is.deviation * player.is.deviation;
  }
  side.rating /= static_cast<double>(team.players.size());
  side.variance /= static_cast<double>(team.players.size());
  side.size = static_cast<double>(std::min(full_size, team.players.size()));
  return side;
}

skill after_match(rating_system system, skill player, const standings& match) {
  if (player.games < std::numeric_limits<std::uint32_t>::max()) ++player.games;
  if (system == rating_system::elo) return after_elo(player, match);
  if (system == rating_system::glicko2) return after_glicko2(player, match);
  return after_openskill(player, match);
}

skill after_leaving(rating_system system, const skill& player, std::vector<rated_side> sides,
                    std::size_t own) {
  const auto moved = sides.begin() + static_cast<std::ptrdiff_t>(own);
  moved->rank = sides.back().rank + 1;
  std::rotate(moved, moved + 1, sides.end());
  return after_match(system, player, {sides, sides.size() - 1});
}

skill after_coming_late(const skill& before, skill in_full, double share) {
  const double weight = in_full.rating < before.rating ? 0 : std::clamp(share, 0.0, 1.0);
  const auto part = [&](double from, double to) { return from + weight * (to - from); };
  return {part(before.rating, in_full.rating), part(before.deviation, in_full.deviation),
          part(before.volatility, in_full.volatility), in_full.games};
}

}  // namespace

skill after_absence(skill player, duration away) {
  const auto periods = static_cast<double>(away / std::chrono::weeks{1});
  // Only Glicko-2 keeps a volatility. OpenSkill's deviations are on the same scale.
  const bool is_glicko = player.volatility > 0;
  const double most = is_glicko ? glicko_first_deviation : openskill_first_deviation;
  if (periods < 1 || player.deviation <= 0 || player.deviation >= most) return player;
  const double step =
      glicko_scale * (is_glicko ? std::min(player.volatility, 1.0) : glicko_first_volatility);
  player.deviation =
      std::min(most, std::sqrt(player.deviation * player.deviation + periods * step * step));
  return player;
}

skill newcomer(rating_system system) {
  if (system == rating_system::glicko2) {
    return {first_rating, glicko_first_deviation, glicko_first_volatility};
  }
  return {first_rating, system == rating_system::openskill ? openskill_first_deviation : 0};
}

void rate(rating_system system, std::vector<ranked_team>& teams, bool compares_means) {
  std::vector<ranked_team*> placed;
  std::size_t full_size = 1;
  for (ranked_team& team : teams) {
    if (!team.players.empty()) placed.push_back(&team);
    full_size = std::max(full_size, stayers_in(team));
  }
  if (system == rating_system::none || placed.size() < 2) return;
  std::ranges::stable_sort(placed, {}, &ranked_team::rank);

  std::vector<rated_side> sides;
  sides.reserve(placed.size());
  for (ranked_team* team : placed) {
    for (contestant& player : team->players) player.is = ready_to_rate(system, player.is);
    sides.push_back(side_of(*team, full_size));
  }
  if (compares_means) {
    const double smallest = std::ranges::min(sides, {}, &rated_side::size).size;
    for (rated_side& side : sides) side.size = smallest;
  }
  for (std::size_t own = 0; own < placed.size(); ++own) {
    for (contestant& player : placed[own]->players) {
      const skill in_full = player.left ? after_leaving(system, player.is, sides, own)
                                        : after_match(system, player.is, {sides, own});
      player.is = player.late_share && !player.left
                      ? after_coming_late(player.is, in_full, *player.late_share)
                      : in_full;
    }
  }
}

}  // namespace greenroom
