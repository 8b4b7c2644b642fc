// A figure of one team is held against that of another, of the match, or a number. A team without
// players has no mean, least or greatest, and a comparison that needs one passes.

#include <array>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<double> figure_from(figure_kind kind, const number_summary& numbers) {
  if (kind == figure_kind::sum) return numbers.sum;
  if (numbers.count == 0) return std::nullopt;
  if (kind == figure_kind::mean) return numbers.mean();
  return kind == figure_kind::min ? numbers.lowest : numbers.highest;
}

std::optional<double> figure_of(const mode_rules& mode, const team_figure& figure,
                                team_list teams) {
  if (figure.kind == figure_kind::constant) return figure.constant;
  number_summary numbers;
  int players = 0;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (!figure.team.empty() && figure.team != mode.teams[team].name) continue;
    players += players_in(teams[team]);
    if (figure.kind != figure_kind::count)
      numbers = numbers_of(teams[team], figure.attribute, numbers);
  }
  return figure.kind == figure_kind::count ? players : figure_from(figure.kind, numbers);
}

/// Zero if the comparison holds, and the greater the further it is from that.
double breach_of(const comparison_rule& rule, double left, double right) {
  const double gap = gap_between(left, right);
  if (rule.within) return gap;
  const bool is_less = gap > 0 && left < right;
  const bool is_greater = gap > 0 && left > right;
  const std::array holds{is_less, !is_greater, gap == 0, gap > 0, !is_less, is_greater};
  return holds.at(static_cast<std::size_t>(rule.is)) ? 0 : 1 + gap;
}

void judge_comparisons(const mode_rules& mode, team_verdict& verdict) {
  for (const comparison_rule& rule : mode.compare) {
    const auto breach = [&](team_list teams) {
      const std::optional<double> left = figure_of(mode, rule.left, teams);
      const std::optional<double> right = figure_of(mode, rule.right, teams);
      return left && right ? breach_of(rule, *left, *right) : 0;
    };
    rule.within ? verdict.limit(*rule.within, breach) : verdict.require(rule.lapses, breach);
  }
}

struct figure_range {
  double lowest = -unreachable;
  double highest = unreachable;
};

/// Where the figure can lie in a match with these tickets, whoever else plays.
figure_range range_with(const mode_rules& mode, const team_figure& figure, candidates tickets) {
  if (figure.kind == figure_kind::constant) return {figure.constant, figure.constant};
  figure_range range;
  for (const candidate& member : tickets) {
    const std::optional<std::uint8_t> place = member.ticket->details().only_team;
    const bool is_in_team = place && mode.teams[*place].name == figure.team;
    if (figure.kind == figure_kind::count || (!figure.team.empty() && !is_in_team)) continue;
    const auto own = figure_from(figure.kind, numbers_of({&member, 1}, figure.attribute));
    if (!own) continue;
    if (is_in_team && member.size() == mode.teams[*place].max) return {*own, *own};
    if (figure.kind == figure_kind::min) range.highest = std::min(range.highest, *own);
    if (figure.kind == figure_kind::max) range.lowest = std::max(range.lowest, *own);
  }
  return range;
}

cluster_time could_compare_from(const mode_rules& mode, candidate a, candidate b,
                                const match_ages& ages) {
  cluster_time from = always;
  for (const comparison_rule& rule : mode.compare) {
    const figure_range left = range_with(mode, rule.left, std::array{a, b});
    const figure_range right = range_with(mode, rule.right, std::array{a, b});
    double breach = 0;
    if (left.highest < right.lowest) breach = breach_of(rule, left.highest, right.lowest);
    if (left.lowest > right.highest) breach = breach_of(rule, left.lowest, right.highest);
    if (breach == 0) continue;
    from = std::max(from, rule.within
                              ? includes_from(*rule.within, breach, ages.since(rule.within->by))
                              : lapsed_from(rule.lapses, ages));
  }
  return from;
}

std::optional<validation_error> validate_compared(const mode_rules& mode,
                                                  const ticket_request& request) {
  for (const comparison_rule& rule : mode.compare) {
    for (const team_figure* figure : {&rule.left, &rule.right}) {
      if (figure->attribute.empty()) continue;
      if (auto wrong = require_number(request, figure->attribute)) return wrong;
    }
  }
  return std::nullopt;
}

void add_comparison_steps(const mode_rules& mode, wait_steps& steps) {
  for (const comparison_rule& rule : mode.compare) {
    rule.within ? steps.add(*rule.within, wait_of::oldest) : steps.add(rule.lapses);
  }
}

std::string figure_in_words(const team_figure& figure) {
  if (figure.kind == figure_kind::constant) return fmt::to_string(figure.constant);
  constexpr std::array kinds{"", "number of players", "mean ", "lowest ", "highest ", "total "};
  return fmt::format("the {}{} in {}", kinds.at(static_cast<std::size_t>(figure.kind)),
                     figure.attribute, figure.team.empty() ? "the match" : "team " + figure.team);
}

void add_comparison_conditions(const mode_rules& mode, condition_list& all) {
  constexpr std::array relations{"below", "at most", "equal to", "other than", "at least", "above"};
  for (const comparison_rule& rule : mode.compare) {
    const std::string left = figure_in_words(rule.left);
    const std::string right = figure_in_words(rule.right);
    all.push_back(
        {.demand = rule.within
                       ? fmt::format("The gap between {} and {} may be at most", left, right)
                       : fmt::format("A match needs {} to be {} {}", left,
                                     relations.at(static_cast<std::size_t>(rule.is)), right),
         .attribute = rule.left.attribute.empty() ? rule.right.attribute : rule.left.attribute,
         .bound = rule.within,
         .lapses = rule.within ? std::nullopt : rule.lapses,
         .lift = lift_entry(&mode_rules::compare, rule)});
  }
}

}  // namespace

extern const hard_rule compare_rule{
    .name = "compare",
    .applies = [](const mode_rules& mode) { return !mode.compare.empty(); },
    .add_conditions = add_comparison_conditions,
    .validate = validate_compared,
    .add_steps = add_comparison_steps,
    .allows_from = could_compare_from,
    .judge_teams = judge_comparisons,
    .is_worth_every_deal = true,
};

}  // namespace greenroom
