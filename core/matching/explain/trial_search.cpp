#include "core/matching/explain/trial_search.hpp"

#include <algorithm>

#include "core/matching/teams/seniors.hpp"

namespace greenroom {

std::optional<team_split> trial_search::find(const mode_rules& mode, const hard_rules& rules,
                                             cluster_time at, cluster_time present_at) {
  constexpr std::size_t most_searched_deep = 12;
  // A search that finds nothing takes all that it is given, and must leave some for the rest.
  const std::int64_t share = budget_ / 8;
  const auto is_still_there = [&](const entrant& other) {
    if (present_at == like_.now || &other == &ticket_) return true;
    const auto [known, is_new] = stays_until_.try_emplace(&other);
    if (is_new) known->second = seen_.stays_until(other);
    return known->second > present_at;
  };
  const match_search::rescue_terms terms{.is_available = is_still_there};
  next_chance_ = never;
  for (const wait_steps::stage& stage : rules.steps().stages(ticket_.since, at)) {
    for (std::size_t option = 0; option < ticket_.option_count() && shares_used_ < budget_;
         ++option) {
      match_search search{mode, like_.seats, rules, like_.waiting, at, &terms};
      const std::int64_t head_start = search.work = match_search::work_budget - share;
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
      search.is_deep = others.size() <= most_searched_deep;
      std::optional<team_split> found = finder_for(like_.seats).among(search, lead, others);
      work_ += search.work - head_start;
      shares_used_ += std::min(search.work - head_start, share);
      was_cut_short_ = was_cut_short_ || (!found && search.cut_short);
      if (found) return found;
      next_chance_ = std::min({next_chance_, search.next_chance, next_turn_of(search, ticket_),
                               rules.steps().next(wait_of::newest, ticket_.since, at)});
    }
  }
  return std::nullopt;
}

std::optional<team_split> trial_search::now() {
  return find(like_.mode, like_.rules, like_.now, like_.now);
}

std::optional<team_split> trial_search::without(const rule_part& part) {
  return find(part.lifted_mode(), part.lifted_rules(), like_.now, like_.now);
}

std::optional<team_split> trial_search::without(const std::vector<const rule_part*>& parts) {
  mode_rules bare = like_.mode;
  for (const rule_part* part : parts) part->asks().lift(bare);
  return find(bare, hard_rules{bare}, like_.now, like_.now);
}

trial_search::later_match trial_search::soonest() {
  constexpr int exact_moments = 16;
  constexpr int further_moments = 16;
  const cluster_time last = ticket_.expires - 1ms;
  // Waiting only ever allows more, so most tickets that will get no match take one search.
  if (last < like_.now || !find(like_.mode, like_.rules, last, like_.now)) return {};

  const duration stride = (last - like_.now) / further_moments + 1ms;
  cluster_time at = like_.now;
  for (int moment = 0; at <= last && shares_used_ < budget_ / 2; ++moment) {
    if (const auto found = find(like_.mode, like_.rules, at, at)) {
      const candidate_list tickets = found->tickets();
      const candidate own = *std::ranges::find(tickets, &ticket_, &candidate::ticket);
      const auto is_in_range = [&](candidate other) {
        return other == own || like_.rules.allow_from(own, other) <= like_.now;
      };
      return {at, found->with_bots, std::ranges::all_of(tickets, is_in_range)};
    }
    at = std::max(next_chance_, at + (moment < exact_moments ? 1ms : stride));
  }
  return {};
}

}  // namespace greenroom
