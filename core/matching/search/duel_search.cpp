#include <array>
#include <cmath>

#include "core/matching/search/search.hpp"

namespace greenroom {
namespace {

/// How many of the nearest allowed opponents are compared.
constexpr int opponents_compared = 16;

std::optional<team_split> best_duel(match_search& search, candidate lead, candidates opponents) {
  const candidate* best = nullptr;
  double lowest = 0;
  for (const candidate& other : opponents) {
    const double score =
        std::abs(lead.rating() - other.rating()) + preference_cost(search, lead, other);
    const bool is_better = best == nullptr || std::pair{score, other.ticket->serial} <
                                                  std::pair{lowest, best->ticket->serial};
    if (is_better && search.reached(search.worth_making(std::array{lead, other}))) {
      best = &other;
      lowest = score;
    }
  }
  // With an opponent in sight, the wait is by choice, and looking further would not end it.
  if (!opponents.empty()) {
    search.cut_short = false;
    search.holds_out = true;
  }
  if (best == nullptr) return std::nullopt;
  std::optional<team_split> duel{std::in_place};
  duel->teams.emplace_back().push_back(lead);
  duel->teams.emplace_back().push_back(*best);
  return duel;
}

std::optional<team_split> duel_with(match_search& search, const entrant& ticket) {
  const candidate lead{ticket};
  return best_duel(search, lead, find_candidates(search, lead, opponents_compared));
}

std::optional<team_split> duel_after(match_search& search, const entrant& ticket) {
  search.answers_up_to = match_search::every_ticket;
  candidate lead{ticket};
  candidate_list opponents = find_candidates(search, lead, opponents_compared);
  if (search.mode.strategy == match_strategy::oldest_first && !opponents.empty()) {
    const candidate oldest =
        std::ranges::min(opponents, {}, [](candidate other) { return other.ticket->serial; });
    if (oldest.ticket->serial < ticket.serial) {
      opponents = find_candidates(search, oldest, opponents_compared);
      // In a crowd, the oldest ticket may not see the one that found it.
      opponents.push_back(std::exchange(lead, oldest));
    }
  }
  return best_duel(search, lead, opponents);
}

}  // namespace

const match_finder duel_finder{duel_after, duel_with, best_duel};

}  // namespace greenroom
