// What takes several rules to settle: the teams' sizes and values, and the rating.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/matching/rules/widening.hpp"
#include "node/config/printed_keys.hpp"
#include "tools/flexmatch/translation.hpp"

namespace greenroom::flexmatch {
namespace {

/// FlexMatch settles for a smaller match after a pass over its pool, which players see as about
/// this.
constexpr duration gathering = 5s;

/// `empty` is how many of `most` seats may stay so.
void set_size(team_rules& sized, int most, const widening& empty) {
  sized.max = static_cast<std::uint16_t>(most);
  sized.min = static_cast<std::uint16_t>(most - widest(empty));
  sized.empty_seats = empty.steps.empty() ? std::nullopt : std::optional{empty};
  sized.after = empty.start == 0      ? 0ms
                : empty.steps.empty() ? gathering
                                      : std::min(gathering, empty.steps.front().after);
}

widening empty_seats_of(const team_rules& sized) {
  return sized.empty_seats.value_or(widening::fixed_at(sized.max - sized.min));
}

void settle_size(translation& out, std::size_t index) {
  const team& given = out.set.teams[index];
  out.part = "team " + toml_key(given.declared);
  if (!given.most.steps.empty())
    out.differ(
        "An expansion changes its maxPlayers, and a team's seats are fixed. The first number "
        "holds.");
  const double most = given.most.start;
  const bool needs_a_player = out.never_empty.contains(index);
  const auto seats_left = [&](double least) {
    return most - std::clamp(least, needs_a_player ? 1.0 : 0.0, most);
  };
  const stepped least = out.only_loosening(given.least, loosens::downwards, "minPlayers");
  if (least.start > most)
    out.differ("Its minPlayers is above its maxPlayers for a time. It is taken to be that.");
  if (needs_a_player && (least.steps.empty() ? least.start : least.steps.back().value) == 0) {
    out.remarks.push_back(fmt::format(
        "A rule takes a figure of {}, which fails while it is empty, so it needs a player.",
        toml_key(given.name)));
  }
  stepped empty{seats_left(least.start), least.steps};
  for (bound_step& step : empty.steps) step.value = seats_left(step.value);
  set_size(out.mode.teams[index], static_cast<int>(most), out.bound_from(empty, "minPlayers"));
}

/// Gives all teams the sizes that each of them can have. False if there is none at some wait.
bool share_one_size(std::vector<team_rules>& teams) {
  const int most = std::ranges::min(teams, {}, &team_rules::max).max;
  widening shared = widening::fixed_at(lifted);
  for (const team_rules& one : teams) {
    widening empty = empty_seats_of(one);
    empty.max = empty.start -= one.max - most;
    for (bound_step& step : empty.steps) step.value -= one.max - most;
    shared = tighter_of(shared, empty);
  }
  if (shared.start < 0) return false;
  for (team_rules& one : teams) set_size(one, most, shared);
  return true;
}

bool compares_two_sizes(const comparison_rule& given) {
  const auto is_a_size = [](const team_figure& figure) {
    return figure.kind == figure_kind::count && !figure.team.empty();
  };
  const bool wants_them_equal =
      given.within ? *given.within == widening{} : given.is == relation::equal;
  return is_a_size(given.left) && is_a_size(given.right) && wants_them_equal && !given.lapses;
}

bool chain_all_sizes(const mode_rules& mode) {
  std::set<std::string> equal{mode.teams.front().name};
  for (std::size_t round = 0; round < mode.compare.size(); ++round) {
    for (const comparison_rule& link : mode.compare) {
      if (!compares_two_sizes(link) ||
          (!equal.contains(link.left.team) && !equal.contains(link.right.team)))
        continue;
      equal.insert({link.left.team, link.right.team});
    }
  }
  return equal.size() == mode.teams.size();
}

void settle_size_gaps(translation& out) {
  mode_rules& mode = out.mode;
  if (mode.teams.size() == 1) return;
  if (chain_all_sizes(mode) && share_one_size(mode.teams)) {
    std::erase_if(mode.compare, compares_two_sizes);
    mode.max_size_gap = player_bound::from_short_form(0);
    if (mode.compare.empty()) out.sources["max_size_gap"] = out.sources["compare"];
  }
  for (const auto& [given, part] : out.size_gaps) {
    out.part = part;
    widening gap = given;
    gap.max = gap.start = std::min<double>(std::floor(gap.start), max_match_players);
    if (gap == widening{}) share_one_size(mode.teams);
    const auto is_as_the_first = [&](const team_rules& one) {
      return one.max == mode.teams[0].max && empty_seats_of(one) == empty_seats_of(mode.teams[0]);
    };
    if (std::ranges::all_of(mode.teams, is_as_the_first)) {
      mode.max_size_gap = {tighter_of(gap, mode.max_size_gap.value_or(player_bound{gap}))};
      out.wrote("max_size_gap");
      continue;
    }
    for (auto one = mode.teams.begin(); one != mode.teams.end(); ++one) {
      for (auto other = one + 1; other != mode.teams.end(); ++other) {
        out.compare({.left = {figure_kind::count, one->name},
                     .right = {figure_kind::count, other->name},
                     .within = gap});
      }
    }
  }
}

/// Whether each team has one value of it, by the rules or for want of a second seat.
bool all_have_one_value(const translation& out, const std::string& attribute) {
  const auto asked = out.teams_with_one_value.find(attribute);
  for (std::size_t index = 0; index < out.mode.teams.size(); ++index) {
    const bool is_asked =
        asked != out.teams_with_one_value.end() && asked->second.value.contains(index);
    if (!is_asked && out.mode.teams[index].max > 1) return false;
  }
  return true;
}

void settle_team_values(translation& out) {
  mode_rules& mode = out.mode;
  for (const auto& [attribute, teams] : out.teams_with_one_value) {
    out.part = teams.part;
    if (all_have_one_value(out, attribute)) {
      out.name("team_same", mode.team_same, attribute);
    } else if (mode.attributes.at(attribute).type != attribute_type::number) {
      out.differ(
          "Only some of the teams must have one value, and team_same holds for all. It is left "
          "out.");
    } else {
      for (const std::size_t index : teams.value) {
        const std::string& name = mode.teams[index].name;
        out.compare({{figure_kind::min, name, attribute},
                     relation::equal,
                     {figure_kind::max, name, attribute}});
      }
    }
  }
  for (const auto& [attribute, apart] : out.values_apart) {
    out.part = apart.part;
    if (apart.value.pairs.size() < mode.teams.size() * (mode.teams.size() - 1) / 2) {
      out.differ(
          "Only some of the teams must differ in a value, and team_distinct holds for all. It is "
          "left out.");
    } else if (apart.value.needs_one_value && !all_have_one_value(out, attribute)) {
      out.differ(
          "No key keeps each player's value apart from a figure of another team. It is left out.");
    } else {
      out.name("team_distinct", mode.team_distinct, attribute);
    }
  }
}

/// A count that every team has by itself is one count, and leaves the teams alike.
void merge_counts_of_teams(mode_rules& mode) {
  for (count_rule shared : std::vector{mode.counts}) {
    shared.team.clear();
    const auto is_it_for_a_team = [&](count_rule other) {
      return !std::exchange(other.team, "").empty() && other == shared;
    };
    const auto is_for_each_already = [&](const count_rule& other) {
      return other.team.empty() && other.per_team && other.lapses == shared.lapses &&
             other.attribute == shared.attribute && other.value == shared.value;
    };
    if (std::ranges::count_if(mode.counts, is_it_for_a_team) < std::ssize(mode.teams) ||
        std::ranges::any_of(mode.counts, is_for_each_already)) {
      continue;
    }
    std::erase_if(mode.counts, is_it_for_a_team);
    mode.counts.push_back(shared);
  }
}

bool has_parties(const mode_rules& mode) {
  return std::ranges::max(mode.teams, {}, &team_rules::max).max > 1;
}

/// Whether no other rule would notice if each player of a party had the party's value.
bool can_share(const translation& out, const translation::batch_distance& batch) {
  const auto measured = out.means_will_do.find(batch.attribute);
  return !has_parties(out.mode) || measured == out.means_will_do.end() ||
         (measured->second && batch.party == party_value::mean);
}

/// The number that the rules care about most. A search goes by it, and balances teams on it.
std::string choose_rating(const translation& out) {
  std::vector<std::string> choices;
  for (const auto& batch : out.batch_distances) {
    if (!can_share(out, batch.value)) choices.push_back(batch.value.attribute);
  }
  choices.push_back(out.set.balanced_attribute);
  for (const auto* bounds : {&out.mode.team_distance, &out.mode.player_distance}) {
    for (const auto& [attribute, bound] : *bounds) choices.push_back(attribute);
  }
  for (const auto& batch : out.batch_distances) choices.push_back(batch.value.attribute);
  for (const auto& [attribute, bound] : out.mode.distance) choices.push_back(attribute);
  for (const comparison_rule& given : out.mode.compare) choices.push_back(given.left.attribute);
  choices.insert(choices.end(), out.set.sorted_by.begin(), out.set.sorted_by.end());
  for (const rule& given : out.set.rules) {
    if (given.type == rule_type::distance_sort) choices.push_back(given.attribute);
  }
  const auto chosen = std::ranges::find_if(choices, [&](const std::string& name) {
    return !name.empty() && out.mode.attributes.at(name).type == attribute_type::number;
  });
  return chosen == choices.end() ? "" : *chosen;
}

void settle_batch_distance(translation& out, const translation::batch_distance& batch) {
  mode_rules& mode = out.mode;
  party_value& shared = mode.attributes.at(batch.attribute).party;
  const party_measure measure =
      batch.party == party_value::max ? party_measure::max : party_measure::mean;
  if (batch.attribute == mode.rating_from && batch.party != party_value::min &&
      shared == party_value::own && (!mode.window || mode.party_rating == measure)) {
    mode.window = tighter_of(batch.bound, mode.window.value_or(batch.bound));
    mode.party_rating = measure;
    return out.wrote("window");
  }
  const bool is_read_otherwise = (shared != party_value::own && shared != batch.party) ||
                                 (mode.window && batch.attribute == mode.rating_from);
  if (has_parties(mode) && (is_read_otherwise || !can_share(out, batch))) {
    out.differ(
        "It takes one value for a party, and another rule needs the players' own. It holds between "
        "every two players.");
  } else if (has_parties(mode)) {
    shared = batch.party;
  }
  out.bound("distance", mode.distance, batch.attribute, batch.bound);
}

}  // namespace

void settle_teams(translation& out) {
  for (std::size_t index = 0; index < out.set.teams.size(); ++index) settle_size(out, index);
  settle_size_gaps(out);
  settle_team_values(out);
  merge_counts_of_teams(out.mode);
}

void settle_rating(translation& out) {
  out.mode.rating_from = choose_rating(out);
  for (const auto& [batch, part] : out.batch_distances) {
    out.part = part;
    settle_batch_distance(out, batch);
  }
  const std::string& balanced = out.set.balanced_attribute;
  if (!balanced.empty() && balanced != out.mode.rating_from) {
    out.remarks.push_back(fmt::format("Teams are balanced on {}, and not on {}.",
                                      toml_key(out.mode.rating_from), toml_key(balanced)));
  }
}

}  // namespace greenroom::flexmatch
