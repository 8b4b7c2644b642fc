#include "core/matching/explain/trial_search.hpp"

#include <algorithm>

#include "core/matching/teams/seniors.hpp"

namespace greenroom {

std::optional<team_split> trial_search::find(const mode_rules& mode, const hard_rules& rules,
                                             cluster_time at, cluster_time present_at) {
  const match_search::rescue_terms terms{
      .is_available = [&](const entrant& other) { return other.expires > present_at; }};
  next_chance_ = never;
  for (const wait_steps::stage& stage : rules.steps().stages(ticket_.since, at)) {
    for (std::size_t option = 0; option < ticket_.option_count() && !is_exhausted(); ++option) {
      match_search search{mode, like_.seats, rules, like_.waiting, at, &terms};
      search.is_deep = true;
      search.stage = stage;
      search.lead_with(ticket_);
      const candidate lead{ticket_, option};
      candidate_list others;
      for (const candidate& other : field_) {
        const bool is_in_range =
            &rules == &like_.rules || like_.rules.allow_from(lead, other) <= at;
        if (is_in_range && search.may_meet(lead, other)) others.push_back(other);
        search.reached(rules.steps().next(wait_of::newest, other.ticket->since, at));
      }
      std::optional<team_split> found = finder_for(like_.seats).among(search, lead, others);
      work_ += search.work;
      if (found) return found;
      next_chance_ = std::min({next_chance_, search.next_chance, next_turn_of(search, ticket_),
                               rules.steps().next(wait_of::newest, ticket_.since, at)});
    }
  }
  return std::nullopt;
}

std::optional<team_split> trial_search::without(const rule_part& part) {
  return find(part.lifted_mode(), part.lifted_rules(), like_.now, like_.now);
}

trial_search::later_match trial_search::soonest() {
  constexpr int exact_moments = 16;
  constexpr int further_moments = 16;
  const cluster_time last = ticket_.expires - 1ms;
  // Waiting only ever allows more, so most tickets that will get no match take one search.
  if (last < like_.now || !find(like_.mode, like_.rules, last, like_.now)) return {};

  const duration stride = (last - like_.now) / further_moments + 1ms;
  cluster_time at = like_.now;
  for (int moment = 0; at <= last && !is_exhausted(); ++moment) {
    if (const auto found = find(like_.mode, like_.rules, at, at)) return {at, found->with_bots};
    at = std::max(next_chance_, at + (moment < exact_moments ? 1ms : stride));
  }
  return {};
}

}  // namespace greenroom
