// Each player's number, or each team's mean of it, lies near the mean of the whole match.

#include <array>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

using bounds_by_attribute = std::map<std::string, widening> mode_rules::*;

template <bounds_by_attribute Key>
std::optional<validation_error> validate_numbers_of(const mode_rules& mode,
                                                    const ticket_request& request) {
  for (const auto& [name, bound] : mode.*Key) {
    if (auto wrong = require_number(request, name)) return wrong;
  }
  return std::nullopt;
}

template <bounds_by_attribute Key>
void add_bounds_of(const mode_rules& mode, wait_steps& steps) {
  for (const auto& [name, bound] : mode.*Key) steps.add(bound, wait_of::oldest);
}

/// Two players who are both near the mean are at most twice as far from each other.
template <bounds_by_attribute Key>
cluster_time could_be_near_from(const mode_rules& mode, candidate a, candidate b,
                                const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, bound] : mode.*Key) {
    const number_summary both = numbers_of(std::array{a, b}, name);
    const double half = gap_between(both.lowest / 2, both.highest / 2);
    from = std::max(from, includes_from(bound, half, ages.since(bound.by)));
  }
  return from;
}

/// Only where each team is one player do two tickets say anything of the teams' means.
cluster_time teams_could_be_near_from(const mode_rules& mode, candidate a, candidate b,
                                      const match_ages& ages) {
  const bool are_single =
      std::ranges::all_of(mode.teams, [](const auto& team) { return team.max == 1; });
  return are_single ? could_be_near_from<&mode_rules::team_distance>(mode, a, b, ages) : always;
}

double furthest_player(team_list teams, const std::string& name) {
  number_summary all;
  for (const candidates team : teams) all = numbers_of(team, name, all);
  if (all.count == 0) return 0;
  return std::max(gap_between(all.lowest, all.mean()), gap_between(all.highest, all.mean()));
}

double furthest_team(team_list teams, const std::string& name) {
  number_summary means;
  number_summary all;
  for (const candidates team : teams) {
    const number_summary own = numbers_of(team, name);
    if (own.count == 0) continue;
    means.add(own.mean());
    all.count += own.count;
    all.sum += own.sum;
  }
  if (all.count == 0) return 0;
  return std::max(gap_between(means.lowest, all.mean()), gap_between(means.highest, all.mean()));
}

template <bounds_by_attribute Key, auto Furthest>
void judge_distances(const mode_rules& mode, team_verdict& verdict) {
  for (const auto& named : mode.*Key) {
    verdict.limit(named.second, [&](team_list teams) { return Furthest(teams, named.first); });
  }
}

template <bounds_by_attribute Key>
void add_mean_conditions(const mode_rules& mode, condition_list& all) {
  const std::string_view whose = Key == &mode_rules::player_distance ? "player's" : "team's mean";
  for (const auto& entry : mode.*Key) {
    all.push_back({.demand = fmt::format("Each {} {} may differ from the match's mean by at most",
                                         whose, entry.first),
                   .attribute = entry.first,
                   .bound = entry.second,
                   .lift = lift_entry(Key, entry)});
  }
}

}  // namespace

extern const hard_rule player_distance_rule{
    .name = "player_distance",
    .applies = [](const mode_rules& mode) { return !mode.player_distance.empty(); },
    .add_conditions = add_mean_conditions<&mode_rules::player_distance>,
    .validate = validate_numbers_of<&mode_rules::player_distance>,
    .add_steps = add_bounds_of<&mode_rules::player_distance>,
    .allows_from = could_be_near_from<&mode_rules::player_distance>,
    .judge_teams = judge_distances<&mode_rules::player_distance, furthest_player>,
    .judges_once = team_progress::picked,
    .is_worth_every_deal = true,
};

extern const hard_rule team_distance_rule{
    .name = "team_distance",
    .applies = [](const mode_rules& mode) { return !mode.team_distance.empty(); },
    .add_conditions = add_mean_conditions<&mode_rules::team_distance>,
    .validate = validate_numbers_of<&mode_rules::team_distance>,
    .add_steps = add_bounds_of<&mode_rules::team_distance>,
    .allows_from = teams_could_be_near_from,
    .judge_teams = judge_distances<&mode_rules::team_distance, furthest_team>,
    .is_worth_every_deal = true,
};

}  // namespace greenroom
