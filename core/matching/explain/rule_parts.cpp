#include "core/matching/explain/rule_parts.hpp"

#include <algorithm>

namespace greenroom {
namespace {

/// The mode without the condition at `place`, or without all the others.
mode_rules lifted_from(mode_rules mode, const condition_list& conditions, std::size_t place,
                       bool lifts_it) {
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const bool is_it = conditions[i].demand == conditions[place].demand;
    if (is_it == lifts_it && conditions[i].lift) conditions[i].lift(mode);
  }
  return mode;
}

}  // namespace

rule_part::rule_part(const mode_rules& mode, const hard_rule& rule, const condition_list& of_rule,
                     std::size_t place)
    : rule_{rule},
      asks_{of_rule[place]},
      alone_{lifted_from(mode, of_rule, place, false)},
      lifted_mode_{lifted_from(mode, of_rule, place, true)},
      lifted_rules_{lifted_mode_, asks_.lift ? nullptr : &rule} {}

cluster_time rule_part::allows_alone_from(const entrant& ticket, const match_ages& ages) const {
  if (rule_.allows_alone_from == nullptr || !ticket.details().waits_to_play) return always;
  return rule_.allows_alone_from(alone_, ticket, ages.with(ticket.since));
}

cluster_time rule_part::allows_from(candidate a, candidate b, match_ages ages) const {
  if (rule_.add_to_key != nullptr) {
    std::string ours;
    std::string theirs;
    rule_.add_to_key(alone_, *a.ticket, ours);
    rule_.add_to_key(alone_, *b.ticket, theirs);
    if (ours != theirs) return never;
  }
  ages = ages.with(a.ticket->since).with(b.ticket->since);
  return std::max({allows_alone_from(*a.ticket, ages), allows_alone_from(*b.ticket, ages),
                   rule_.allows_from != nullptr ? rule_.allows_from(alone_, a, b, ages) : always});
}

cluster_time rule_part::allows_from(const team_split& match, cluster_time now) const {
  const candidate_list tickets = match.tickets();
  const match_ages ages = ages_of(tickets);
  if (rule_.is_kept_by_the_draft) {
    return asks_.bound ? next_widening(*asks_.bound, bound_since(ages), now)
                       : lapsed_from(asks_.lapses, ages);
  }
  cluster_time from =
      rule_.allows_group_from != nullptr ? rule_.allows_group_from(alone_, tickets, ages) : always;
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    from = std::max(from, allows_alone_from(*tickets[i].ticket, ages));
    for (const candidate& other : candidates{tickets}.first(i)) {
      from = std::max(from, allows_from(tickets[i], other, ages));
    }
  }
  if (rule_.judge_teams == nullptr) return from;
  const match_teams teams{{match.teams.begin(), match.teams.end()}};
  team_verdict verdict{teams, now};
  rule_.judge_teams(alone_, verdict);
  return std::max(from, verdict.allowed_from());
}

std::optional<double> rule_part::measure_of(const team_split& match, cluster_time now) const {
  if (rule_.judge_teams == nullptr || !asks_.bound) return std::nullopt;
  const match_teams teams{{match.teams.begin(), match.teams.end()}};
  team_verdict verdict{teams, now};
  rule_.judge_teams(alone_, verdict);
  if (verdict.strain() == 0) return std::nullopt;
  return verdict.strain() + width_after(*asks_.bound, now - bound_since(ages_of(match.tickets())));
}

std::deque<rule_part> parts_of(const mode_rules& mode) {
  std::deque<rule_part> parts;
  for (const hard_rule* rule : all_hard_rules()) {
    if (rule->add_conditions == nullptr) continue;
    condition_list of_rule;
    rule->add_conditions(mode, of_rule);
    for (std::size_t place = 0; place < of_rule.size(); ++place)
      parts.emplace_back(mode, *rule, of_rule, place);
  }
  return parts;
}

}  // namespace greenroom
