// A team's players have one value of an attribute, and no value is in two teams: clan against clan.
// To leave the attribute out is a value of its own for the first, and clashes with nobody.

#include <algorithm>

#include "core/matching/rules/rule.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_team_same(const mode_rules& mode,
                                                   const ticket_request& request) {
  for (const auto& [name, lapses] : mode.team_same) {
    const ticket_values values{request, name};
    if (!may_lapse(mode, lapses) && !values.are_all_equal()) {
      return values.refuse(0, "differs within the party, and must be the same for a whole team");
    }
  }
  return std::nullopt;
}

void add_team_label(const mode_rules& mode, const entrant& ticket, labellings& all) {
  const attribute* value = ticket.find(mode.team_same.front().attribute);
  const label own = value == nullptr ? label_of(nullptr) : std::hash<std::string>{}(encode(*value));
  all.push_back({.own = {own}, .is_teams_own = true});
}

/// How many values the teams have beyond one each.
double values_too_many(team_list teams, const std::string& name) {
  std::size_t excess = 0;
  for (const candidates team : teams) {
    absl::InlinedVector<const attribute*, 2> seen;
    for (const candidate& member : team) {
      const ticket_values values{*member.ticket, name};
      for (const attribute* value : values.each()) {
        const auto is_it = [&](const attribute* known) { return are_equal(known, value); };
        if (std::ranges::none_of(seen, is_it)) seen.push_back(value);
      }
    }
    if (!seen.empty()) excess += seen.size() - 1;
  }
  return static_cast<double>(excess);
}

/// How often a value is in a further team.
double values_shared(team_list teams, const std::string& name) {
  std::vector<std::pair<scalar, std::size_t>> held;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    for (const candidate& member : teams[team]) {
      const ticket_values values{*member.ticket, name};
      for (const attribute* listed : values.each()) {
        for (const scalar& value : value_list{listed}) held.emplace_back(value, team);
      }
    }
  }
  std::ranges::sort(held);
  double shared = 0;
  for (std::size_t i = 1; i < held.size(); ++i) {
    if (held[i].first == held[i - 1].first && held[i].second != held[i - 1].second) ++shared;
  }
  return shared;
}

template <auto Key, auto Breaches>
void judge_values(const mode_rules& mode, team_verdict& verdict) {
  for (const named_rule& rule : mode.*Key) {
    verdict.require(rule.lapses, [&](team_list teams) { return Breaches(teams, rule.attribute); });
  }
}

void add_team_same_conditions(const mode_rules& mode, condition_list& all) {
  add_named_conditions(mode, &mode_rules::team_same, "A team's players must have the same ", all);
}

void add_team_distinct_conditions(const mode_rules& mode, condition_list& all) {
  add_named_conditions(mode, &mode_rules::team_distinct, "No two teams may have the same ", all);
}

}  // namespace

extern const hard_rule team_same_rule{
    .name = "team_same",
    .applies = [](const mode_rules& mode) { return !mode.team_same.empty(); },
    .add_conditions = add_team_same_conditions,
    .validate = validate_team_same,
    .add_labels = add_team_label,
    .add_steps = add_lapses_of<&mode_rules::team_same>,
    .judge_teams = judge_values<&mode_rules::team_same, values_too_many>,
    .judges_once = team_progress::filling,
};

extern const hard_rule team_distinct_rule{
    .name = "team_distinct",
    .applies = [](const mode_rules& mode) { return !mode.team_distinct.empty(); },
    .add_conditions = add_team_distinct_conditions,
    .add_steps = add_lapses_of<&mode_rules::team_distinct>,
    .judge_teams = judge_values<&mode_rules::team_distinct, values_shared>,
    .judges_once = team_progress::filling,
};

}  // namespace greenroom
