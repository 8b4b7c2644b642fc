// The rules that hold one team against another, or against the whole match.

#include <cmath>
#include <functional>
#include <numeric>

#include "tests/support/party_audit.hpp"

namespace greenroom::checking {
namespace {

using number_list = std::vector<double>;

number_list players_numbers(const party_list& parties, const std::string& name) {
  number_list numbers;
  for (const seated_party& party : parties) {
    for (const seat& taken : party.seats) {
      const std::optional<attribute> own = party.get(name, taken.player);
      numbers.push_back(!own && name == "rating" ? taken.rating.value_or(0)
                                                 : std::get<double>(own.value()));
    }
  }
  return numbers;
}

double sum_of(const number_list& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

double mean_of(const number_list& numbers) {
  return sum_of(numbers) / static_cast<double>(numbers.size());
}

/// One for each team that has players.
number_list by_team(const party_list& parties,
                    const std::function<double(const party_list&)>& figure) {
  std::set<std::size_t> teams;
  for (const seated_party& party : parties) teams.insert(party.team);
  number_list figures;
  figures.reserve(teams.size());
  for (const std::size_t team : teams) figures.push_back(figure(in_team(parties, team)));
  return figures;
}

double span_of(const number_list& numbers) {
  return std::ranges::max(numbers) - std::ranges::min(numbers);
}

double furthest_from(double middle, const number_list& numbers) {
  return std::max(std::ranges::max(numbers) - middle, middle - std::ranges::min(numbers));
}

std::optional<double> figure_among(const mode_rules& mode, const team_figure& figure,
                                   party_list parties) {
  if (figure.kind == figure_kind::constant) return figure.constant;
  std::erase_if(parties, [&](const seated_party& party) {
    return !figure.team.empty() && mode.teams[party.team].name != figure.team;
  });
  if (figure.kind == figure_kind::count) return humans_of(parties);
  const number_list numbers = players_numbers(parties, figure.attribute);
  if (figure.kind == figure_kind::sum) return sum_of(numbers);
  if (numbers.empty()) return std::nullopt;
  if (figure.kind == figure_kind::mean) return mean_of(numbers);
  return figure.kind == figure_kind::min ? std::ranges::min(numbers) : std::ranges::max(numbers);
}

bool is_true(relation is, double left, double right) {
  if (std::abs(left - right) <= rounding) {
    return is == relation::at_most || is == relation::equal || is == relation::at_least;
  }
  if (is == relation::equal || is == relation::unequal) return is == relation::unequal;
  return (left < right) == (is == relation::less || is == relation::at_most);
}

/// How often a player brings their team a further value.
double mixed_values(const party_list& parties, const std::string& name) {
  std::vector<std::pair<std::size_t, std::optional<attribute>>> seen;
  std::set<std::size_t> teams;
  for (const seated_party& party : parties) {
    teams.insert(party.team);
    for (const auto& own : party.get_all(name)) {
      if (std::ranges::count(seen, std::pair{party.team, own}) == 0)
        seen.emplace_back(party.team, own);
    }
  }
  return static_cast<double>(seen.size() - teams.size());
}

/// How often a player brings their team a value that another has.
double values_in_two_teams(const party_list& parties, const std::string& name) {
  std::map<scalar, std::set<std::size_t>> teams_with;
  for (const seated_party& party : parties) {
    for (const auto& own : party.get_all(name)) {
      for (const scalar& value : values_of(own)) teams_with[value].insert(party.team);
    }
  }
  std::size_t further = 0;
  for (const auto& [value, teams] : teams_with) further += teams.size() - 1;
  return static_cast<double>(further);
}

}  // namespace

void party_audit::check_between_teams(const party_list& parties, const party_list& before) {
  const auto limit = [&](std::string_view rule, double allowed, const auto& measure) {
    expect(measure(parties) <=
               std::max<double>(allowed, before.empty() ? 0 : measure(before)) + rounding,
           rule);
  };
  const auto unless_lapsed = [&](const std::optional<lapse>& lapses) {
    return has_lapsed(lapses) ? HUGE_VAL : 0;
  };

  if (mode_.max_party_gap) {
    limit("max_party_gap", bound_now(*mode_.max_party_gap, oldest_), [](const party_list& all) {
      return span_of(by_team(all, [](const party_list& team) {
        return std::ranges::max(team, {}, &seated_party::size).size();
      }));
    });
  }
  if (mode_.max_team_gap) {
    limit("max_team_gap", bound_now(*mode_.max_team_gap, oldest_), [&](const party_list& all) {
      return span_of(by_team(all, [&](const party_list& team) {
        double total = 0;
        for (const seated_party& party : team) total += rating_of(party) * party.size();
        return total / humans_of(team);
      }));
    });
  }
  for (const auto& named : mode_.team_distance) {
    const auto mean = [&](const party_list& some) {
      return mean_of(players_numbers(some, named.first));
    };
    limit("team_distance", bound_now(named.second, oldest_),
          [&](const party_list& all) { return furthest_from(mean(all), by_team(all, mean)); });
  }
  for (const auto& named : mode_.player_distance) {
    limit("player_distance", bound_now(named.second, oldest_), [&](const party_list& all) {
      const number_list numbers = players_numbers(all, named.first);
      return furthest_from(mean_of(numbers), numbers);
    });
  }
  for (const named_rule& rule : mode_.team_same) {
    limit("team_same", unless_lapsed(rule.lapses),
          [&](const party_list& all) { return mixed_values(all, rule.attribute); });
  }
  for (const named_rule& rule : mode_.team_distinct) {
    limit("team_distinct", unless_lapsed(rule.lapses),
          [&](const party_list& all) { return values_in_two_teams(all, rule.attribute); });
  }
  for (const comparison_rule& rule : mode_.compare) {
    const double allowed =
        rule.within ? bound_now(*rule.within, oldest_) : unless_lapsed(rule.lapses);
    limit("compare", allowed, [&](const party_list& all) -> double {
      const std::optional<double> left = figure_among(mode_, rule.left, all);
      const std::optional<double> right = figure_among(mode_, rule.right, all);
      if (!left || !right || (!rule.within && is_true(rule.is, *left, *right))) return 0;
      return std::abs(*left - *right) + (rule.within ? 0 : 1);
    });
  }
}

}  // namespace greenroom::checking
