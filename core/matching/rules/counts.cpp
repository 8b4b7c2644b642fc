// A team or a match holds only so many players with some value. Who sits in which team is decided
// later, so `draft` and `balance` keep the counts.

#include "core/matching/rules/counts.hpp"

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

int count_among(const ticket_values& values, const scalar& wanted, int players) {
  if (values.is_by_player()) {
    return static_cast<int>(std::ranges::count_if(
        values.each(), [&](const attribute* own) { return value_list{own}.contains(wanted); }));
  }
  const auto found = static_cast<int>(std::ranges::count(value_list{values.first()}, wanted));
  return std::get_if<std::vector<scalar>>(values.first()) ? found : found * players;
}

int counted_among(const count_rule& rule, candidates tickets) {
  int count = 0;
  for (const candidate& member : tickets) count += counted_players(rule, *member.ticket);
  return count;
}

std::optional<validation_error> validate_counts(const mode_rules& mode,
                                                const ticket_request& request) {
  const auto size = static_cast<int>(request.players.size());
  const int largest_team = std::ranges::max_element(mode.teams, {}, &team_rules::max)->max;
  for (const count_rule& rule : mode.counts) {
    const ticket_values values{request, rule.attribute};
    const auto* list = std::get_if<std::vector<scalar>>(values.first());
    if (!values.is_by_player() && list != nullptr && std::ssize(*list) > size) {
      return values.refuse(0, "has more values than the ticket has players");
    }
    if (may_lapse(mode, rule.lapses) || !rule.team.empty()) continue;
    const int count = count_among(values, rule.value, size);
    const std::string_view scope = rule.per_team ? "team" : "match";
    if (count > rule.max) {
      return values.refuse(
          0, fmt::format("gives {} players a value that a {} allows for at most {}", count, scope,
                         rule.max));
    }
    const int seats = !rule.per_team ? seats_of(mode) : request.fill ? largest_team : size;
    if (count + seats - size < rule.min) {
      return values.refuse(
          0, fmt::format("leaves no room for the {} players with one value that a {} needs",
                         rule.min, scope));
    }
  }
  return std::nullopt;
}

std::string range_in_words(const count_rule& rule) {
  if (rule.min == rule.max) return fmt::format("exactly {}", rule.min);
  if (rule.min == 0) return fmt::format("at most {}", rule.max);
  if (rule.max == max_match_players) return fmt::format("at least {}", rule.min);
  return fmt::format("{} to {}", rule.min, rule.max);
}

void add_count_conditions(const mode_rules& mode, condition_list& all) {
  for (const count_rule& rule : mode.counts) {
    const std::string scope = !rule.per_team      ? "a match"
                              : rule.team.empty() ? "each team"
                                                  : "team " + rule.team;
    all.push_back(
        {.demand = fmt::format("In {}, {} of the players must have the {} {}", scope,
                               range_in_words(rule), rule.attribute, in_words(rule.value)),
         .attribute = rule.attribute,
         .lapses = rule.lapses,
         .lift = lift_entry(&mode_rules::counts, rule)});
  }
}

}  // namespace

int counted_players(const count_rule& rule, const entrant& ticket) {
  return count_among({ticket, rule.attribute}, rule.value, ticket.size());
}

bool may_share_players(const mode_rules& mode, const count_rule& one, const count_rule& other) {
  if (one.attribute != other.attribute || one.value == other.value) return true;
  const auto declared = mode.attributes.find(one.attribute);
  return declared != mode.attributes.end() && declared->second.type == attribute_type::list;
}

counts_in_force::counts_in_force(const mode_rules& mode, const match_ages& ages, cluster_time now)
    : mode_{&mode} {
  for (const count_rule& rule : mode.counts) {
    const cluster_time lapses = lapsed_from(rule.lapses, ages);
    if (lapses <= now) continue;
    rules_.push_back(&rule);
    next_lapse_ = std::min(next_lapse_, lapses);
  }
}

bool counts_in_force::are_kept(const team_rules* team, candidates tickets, int spare) const {
  struct lack {
    const count_rule* rule;
    int players;
  };
  absl::InlinedVector<lack, 4> lacks;  // The greatest for each value.
  for (const count_rule* rule : rules_) {
    if (rule->per_team != (team != nullptr)) continue;
    if (team != nullptr && !rule->team.empty() && rule->team != team->name) continue;
    const int count = counted_among(*rule, tickets);
    if (count > rule->max) return false;
    if (count >= rule->min) continue;
    auto* known = std::ranges::find_if(lacks, [&](const lack& one) {
      return one.rule->attribute == rule->attribute && one.rule->value == rule->value;
    });
    if (known == lacks.end()) known = &lacks.emplace_back(lack{rule, 0});
    known->players = std::max(known->players, rule->min - count);
  }
  return std::ranges::all_of(lacks, [&](const lack& one) {
    int needed = one.players;
    for (const lack& other : lacks) {
      if (!may_share_players(*mode_, *one.rule, *other.rule)) needed += other.players;
    }
    return needed <= spare;
  });
}

extern const hard_rule counts_rule{
    .name = "counts",
    .applies = [](const mode_rules& mode) { return !mode.counts.empty(); },
    .add_conditions = add_count_conditions,
    .validate = validate_counts,
    .add_steps = add_lapses_of<&mode_rules::counts>,
    .is_kept_by_the_draft = true,
};

}  // namespace greenroom
