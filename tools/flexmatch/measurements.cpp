// Rules of type `distance` and `comparison`.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "node/config/setting.hpp"
#include "tools/flexmatch/translation.hpp"

namespace greenroom::flexmatch {
namespace {

/// Where some of an expression's numbers lie: one figure, or a team's least and greatest.
struct extent {
  team_figure low;
  team_figure high;
};

/// One side of a rule. `max(list)` is below something if all of the list is, but no figure says
/// when it is above.
struct side {
  std::vector<extent> extents;
  bool is_below_if_all_are = true;
  bool is_above_if_all_are = true;

  [[nodiscard]] bool is_each() const { return is_below_if_all_are && is_above_if_all_are; }
  [[nodiscard]] bool is_of_figures() const {
    return is_each() &&
           std::ranges::all_of(extents, [](const extent& one) { return one.low == one.high; });
  }
};

bool is_extreme(function of) {
  return of == function::min || of == function::max;
}

/// Says in one way what can be said in several, and notes what the expression asks of the teams.
term plainly(term given, translation& out) {
  if (given.is_something_else) return given;
  const bool needs_a_player = is_extreme(given.over_players) || given.over_players == function::avg;
  if (needs_a_player && (given.is_by_team || given.teams.size() == 1)) {
    out.never_empty.insert(given.teams.begin(), given.teams.end());
  }
  if (given.of == term::source::attribute && given.over_players != function::count) {
    bool& will_do = out.means_will_do.emplace(given.attribute, true).first->second;
    will_do =
        will_do && (given.over_players == function::avg || given.over_players == function::sum);
  }
  const function sum_of_parts =
      given.over_players == function::count ? function::sum : given.over_players;
  const bool takes_all_at_once = given.over_teams == sum_of_parts &&
                                 sum_of_parts != function::avg && sum_of_parts != function::none;
  if (takes_all_at_once || given.teams.size() == 1) {
    given.is_by_team = false;
    given.over_teams = function::none;
  }
  if (given.over_players == function::count) given.attribute.clear();
  return given;
}

figure_kind kind_for(function of) {
  constexpr std::array kinds{figure_kind::constant, figure_kind::mean, figure_kind::min,
                             figure_kind::max,      figure_kind::sum,  figure_kind::count};
  return kinds.at(static_cast<std::size_t>(of));
}

std::optional<side> side_of(const term& given, const translation& out) {
  if (given.is_something_else || out.type_of(given) != attribute_type::number) return std::nullopt;
  if (given.over_teams != function::none && !is_extreme(given.over_teams)) return std::nullopt;
  const bool is_each_player = given.over_players == function::none;
  const auto extent_in = [&](const std::string& team, bool is_one_player) {
    const auto figure = [&](function of) {
      return team_figure{kind_for(of), team, given.attribute};
    };
    if (!is_each_player) return extent{figure(given.over_players), figure(given.over_players)};
    return is_one_player ? extent{figure(function::avg), figure(function::avg)}
                         : extent{figure(function::min), figure(function::max)};
  };
  if (out.is_everyone(given) && (!given.is_by_team || is_each_player))
    return side{{extent_in("", false)}};
  if (!given.is_by_team && !is_each_player && given.teams.size() > 1) return std::nullopt;

  side found{.is_below_if_all_are = given.over_teams != function::min,
             .is_above_if_all_are = given.over_teams != function::max};
  for (const std::size_t index : given.teams) {
    found.extents.push_back(
        extent_in(out.set.teams[index].name, out.set.teams[index].most.start == 1));
  }
  return found;
}

side constant_side(double value) {
  return {{{{.constant = value}, {.constant = value}}}};
}

/// Adds `like` for each figure of the left against each of the right, by their ends that matter.
bool compare_all(translation& out, const side& left, const side& right, comparison_rule like) {
  const bool holds_below = like.within || like.is <= relation::equal;
  const bool holds_above =
      like.within || like.is == relation::equal || like.is >= relation::at_least;
  if (holds_below && !(left.is_below_if_all_are && right.is_above_if_all_are)) return false;
  if (holds_above && !(left.is_above_if_all_are && right.is_below_if_all_are)) return false;
  if (!holds_below && !holds_above && !(left.is_of_figures() && right.is_of_figures()))
    return false;
  const bool holds_of_itself = like.within || like.is == relation::at_most ||
                               like.is == relation::equal || like.is == relation::at_least;
  const auto add = [&](const team_figure& one, const team_figure& other) {
    like.left = one;
    like.right = other;
    if (one != other || !holds_of_itself) out.compare(like);
  };
  for (const extent& ours : left.extents) {
    for (const extent& theirs : right.extents) {
      if (holds_below) add(ours.high, theirs.low);
      if (holds_above || !holds_below) add(ours.low, theirs.high);
    }
  }
  return true;
}

/// Adds `like` between every two figures of a list.
bool compare_among(translation& out, const term& list, const comparison_rule& like) {
  const std::optional<side> all = side_of(list, out);
  if (!all) return false;
  for (std::size_t one = 0; one < all->extents.size(); ++one) {
    const side later{
        {all->extents.begin() + static_cast<std::ptrdiff_t>(one) + 1, all->extents.end()}};
    if (!compare_all(out, {{all->extents[one]}}, later, like)) return false;
  }
  return true;
}

bool is_of_each_player(const term& given) {
  return !given.is_something_else && given.of == term::source::attribute &&
         given.over_players == function::none;
}

/// The list of which the term is the least or the greatest, with which of them; or else the term.
std::pair<term, function> list_under(term given) {
  function& outermost = given.is_by_team ? given.over_teams : given.over_players;
  const function taken =
      is_extreme(outermost) ? std::exchange(outermost, function::none) : function::none;
  given.text.clear();
  return {given, taken};
}

/// The list, if one side is its least or greatest, and the other the opposite or all of it.
std::optional<term> spread_list(const term& measured, const term& reference) {
  const auto [ours, our_end] = list_under(measured);
  const auto [theirs, their_end] = list_under(reference);
  const bool are_each_players = is_of_each_player(ours) && is_of_each_player(theirs);
  const bool is_one_list = !ours.is_something_else && !theirs.is_something_else &&
                           ours.teams == theirs.teams && ours.attribute == theirs.attribute &&
                           ours.over_players == theirs.over_players &&
                           ours.over_teams == theirs.over_teams &&
                           (are_each_players || ours.is_by_team == theirs.is_by_team);
  return is_one_list && their_end != function::none && our_end != their_end ? std::optional{theirs}
                                                                            : std::nullopt;
}

/// No two numbers of the list are further apart.
bool limit_spread(translation& out, const term& list, const widening& limit) {
  if (list.over_players == function::count && out.is_everyone(list)) {
    out.size_gaps.push_back({limit, out.part});
  } else if (!is_of_each_player(list)) {
    return compare_among(out, list, {.within = limit});
  } else if (out.is_everyone(list)) {
    out.bound("distance", out.mode.distance, list.attribute, limit);
  } else {
    const std::optional<side> players = side_of(list, out);
    return list.teams.size() == 1 && compare_all(out, *players, *players, {.within = limit});
  }
  return true;
}

bool limit_distance_from_mean(translation& out, const term& measured, const term& mean,
                              const widening& limit) {
  const bool is_match_mean = !mean.is_something_else && out.is_everyone(mean) && !mean.is_by_team &&
                             mean.over_players == function::avg;
  if (!is_match_mean || measured.is_something_else || !out.is_everyone(measured) ||
      measured.attribute != mean.attribute)
    return false;
  if (is_of_each_player(measured)) {
    out.bound("player_distance", out.mode.player_distance, mean.attribute, limit);
    return true;
  }
  if (!measured.is_by_team || measured.over_players != function::avg ||
      measured.over_teams != function::none)
    return false;
  out.bound("team_distance", out.mode.team_distance, mean.attribute, limit);
  return true;
}

bool translate_distance(translation& out, const rule& given, const term& measured,
                        const std::optional<term>& reference) {
  if (const stepped* least = given.number("minDistance");
      least != nullptr && (least->start > 0 || !least->steps.empty())) {
    out.differ("Greenroom has no least distance. Its minDistance is left out.");
  }
  const stepped* most = given.number("maxDistance");
  if (most == nullptr) return true;
  const widening limit = out.bound_from(*most, "maxDistance");
  const std::optional<side> left = side_of(measured, out);
  if (!reference) {
    const stepped* number = given.number("referenceValue");
    if (number == nullptr || !left) return false;
    if (!number->steps.empty())
      out.differ("An expansion moves its referenceValue. The first value holds.");
    if (!is_of_each_player(measured) || !limit.steps.empty())
      return compare_all(out, *left, constant_side(number->start), {.within = limit});
    out.allow(measured, {.min = number->start - limit.start, .max = number->start + limit.start});
    return true;
  }
  if (const std::optional<term> list = spread_list(measured, *reference))
    return limit_spread(out, *list, limit);
  if (limit_distance_from_mean(out, measured, *reference, limit) ||
      limit_distance_from_mean(out, *reference, measured, limit))
    return true;
  const std::optional<side> right = side_of(*reference, out);
  return left && right && compare_all(out, *left, *right, {.within = limit});
}

bool is_single_value(const term& given, const translation& out) {
  const attribute_type type = out.type_of(given);
  return is_of_each_player(given) &&
         (type == attribute_type::number || type == attribute_type::string);
}

/// All are equal, or all differ.
bool compare_with_each_other(translation& out, const term& list, relation is) {
  if (!is_of_each_player(list)) {
    const bool are_sizes_equal = is == relation::equal && list.over_players == function::count &&
                                 list.is_by_team && list.over_teams == function::none;
    return are_sizes_equal ? limit_spread(out, list, {}) : compare_among(out, list, {.is = is});
  }
  if (!is_single_value(list, out)) return false;
  const auto has_one_seat = [&](std::size_t index) { return out.set.teams[index].most.start == 1; };
  if (out.is_everyone(list) && !list.is_by_team) {
    const bool is_same = is == relation::equal;
    out.name(is_same ? "same" : "distinct", is_same ? out.mode.same : out.mode.distinct,
             list.attribute);
    return true;
  }
  if (!list.is_by_team && list.teams.size() > 1) return false;
  if (is == relation::unequal) return std::ranges::all_of(list.teams, has_one_seat);
  auto& [teams, part] = out.teams_with_one_value[list.attribute];
  teams.insert(list.teams.begin(), list.teams.end());
  part += (part.empty() ? "" : ", ") + out.part;
  return true;
}

value_filter filter_for(relation is, const scalar& value) {
  if (is == relation::equal) return {.only = {value}};
  if (is == relation::unequal) return {.except = {value}};
  value_filter filter;
  const std::array limits{&filter.below, &filter.max, &filter.max,
                          &filter.min,   &filter.min, &filter.above};
  *limits.at(static_cast<std::size_t>(is)) = std::get<double>(value);
  return filter;
}

bool compare_with_number(translation& out, const term& measured, relation is, stepped number) {
  const std::optional<side> left = side_of(measured, out);
  if (!left) return false;
  if ((is == relation::equal || is == relation::unequal) &&
      !std::exchange(number.steps, {}).empty()) {
    out.differ("An expansion moves its referenceValue. The first value holds.");
  }
  const loosens way = is < relation::equal ? loosens::upwards : loosens::downwards;
  for (const auto& [value, lapses] : out.stages_of(number, way, "referenceValue")) {
    if (is_of_each_player(measured) && !lapses) {
      out.allow(measured, filter_for(is, value));
    } else if (!compare_all(out, *left, constant_side(value), {.is = is, .lapses = lapses})) {
      return false;
    }
  }
  return true;
}

/// The players of some teams against those of others, as in clan against clan.
bool compare_players_across(translation& out, const term& measured, relation is,
                            const term& reference) {
  const bool stands_for_players =
      !reference.is_something_else && reference.teams.size() == 1 &&
      (is_extreme(reference.over_players) || reference.over_players == function::avg);
  if (!is_single_value(measured, out) || measured.attribute != reference.attribute ||
      std::ranges::find_first_of(measured.teams, reference.teams) != measured.teams.end()) {
    return false;
  }
  if (is == relation::equal) {
    const auto may_be_empty = [](const team& one) {
      return one.least.start == 0 || !one.least.steps.empty();
    };
    const bool are_all = measured.teams.size() + reference.teams.size() == out.set.teams.size();
    if (!is_of_each_player(reference) || !are_all ||
        std::ranges::any_of(out.set.teams, may_be_empty))
      return false;
    out.name("same", out.mode.same, measured.attribute);
    return true;
  }
  if (is != relation::unequal || (!is_of_each_player(reference) && !stands_for_players))
    return false;
  auto& [apart, part] = out.values_apart[measured.attribute];
  for (const std::size_t ours : measured.teams) {
    for (const std::size_t theirs : reference.teams) apart.pairs.insert(std::minmax(ours, theirs));
  }
  apart.needs_one_value = apart.needs_one_value || stands_for_players;
  part += (part.empty() ? "" : ", ") + out.part;
  return true;
}

bool translate_comparison(translation& out, const rule& given, const term& measured,
                          const std::optional<term>& reference) {
  if (const stepped* number = given.number("referenceValue"))
    return compare_with_number(out, measured, given.is, *number);
  if (given.strings) {
    if (!is_single_value(measured, out) ||
        (given.is != relation::equal && given.is != relation::unequal))
      return false;
    out.allow(measured, filter_for(given.is, given.strings->front()));
    return true;
  }
  if (!reference) return compare_with_each_other(out, measured, given.is);
  if (const std::optional<term> list = spread_list(measured, *reference);
      list && given.is == relation::equal) {
    return compare_with_each_other(out, *list, relation::equal);
  }
  const std::optional<side> left = side_of(measured, out);
  const std::optional<side> right = side_of(*reference, out);
  return (left && right && compare_all(out, *left, *right, {.is = given.is})) ||
         compare_players_across(out, measured, given.is, *reference);
}

}  // namespace

void translate_measurement(translation& out, const rule& given, const term& measured) {
  const term left = plainly(measured, out);
  const std::optional<term> right =
      given.reference ? std::optional{plainly(*given.reference, out)} : std::nullopt;
  if ((given.type == rule_type::distance ? translate_distance : translate_comparison)(out, given,
                                                                                      left, right))
    return;
  out.differ(fmt::format("No key holds {} against {} in this way. It is left out.",
                         toml_string(measured.text),
                         right ? toml_string(right->text)
                         : given.strings || given.number("referenceValue") ? "a fixed value"
                                                                           : "itself"));
}

}  // namespace greenroom::flexmatch
