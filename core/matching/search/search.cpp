#include "core/matching/search/search.hpp"

#include <cmath>

#include "core/matching/tickets/regions.hpp"

namespace greenroom {
namespace {

/// How many of a lane may be turned away before the rest is left to a deep search.
constexpr int refusals_per_lane = 128;
/// More than any gap in rating.
constexpr double first_choice_credit = 1e15;

}  // namespace

candidate_list team_split::tickets() const {
  candidate_list all;
  for (const team_members& team : teams) {
    for (const candidate& member : team) all.push_back(member);
  }
  return all;
}

bool is_out_of_reach(match_search& search, candidate lead, double rating) {
  const std::optional<widening>& window = search.mode.window;
  const double gap = std::abs(rating - lead.rating());
  if (!window || gap <= window->start) return false;
  const bool goes_by_others =
      search.mode.window_rule == window_sides::either || window->by == wait_of::oldest;
  if (goes_by_others) return includes_from(*window, gap, search.now) == never;
  return !search.reached(includes_from(*window, gap, lead.ticket->since));
}

bool find_candidates_in(match_search& search, const lane& along, candidate lead, int players,
                        candidate_list& found) {
  const std::optional<widening>& window = search.mode.window;
  const double surely_in_reach =
      window ? width_after(*window, search.now - lead.ticket->since) : unreachable;
  int refusals_left = refusals_per_lane;
  bool saw_all = true;
  ++search.work;
  along.walk_from(lead.rating(), [&](candidate other) {
    if (std::abs(other.rating() - lead.rating()) > surely_in_reach &&
        is_out_of_reach(search, lead, other.rating())) {
      return false;
    }
    if (players <= 0 || refusals_left == 0) return saw_all = false;
    if (!search.may_meet(lead, other)) {
      --refusals_left;
      return true;
    }
    // A ticket fills its seats once, in however many role options it comes.
    if (other.ticket->option_count() > 1 &&
        std::ranges::count(found, other.ticket, &candidate::ticket) > 0) {
      --refusals_left;
    } else {
      players -= other.size();
    }
    found.push_back(other);
    return true;
  });
  return saw_all;
}

bool find_candidates(match_search& search, candidate lead, int players, candidate_list& found,
                     absl::FunctionRef<bool(const lane_kind&)> is_wanted) {
  const auto choice = search.waiting.index().quickest_for(*lead.ticket);
  bool saw_all = true;
  for (const auto& [name, of_label] : choice.shelves) {
    for (const auto& [kind, of_kind] : of_label->lanes) {
      if (!is_wanted(kind)) continue;
      saw_all = !search.over_budget() &&
                find_candidates_in(search, of_kind, lead, players, found) && saw_all;
    }
  }
  if (choice.shelves.size() > 1) remove_repeats(found);
  return saw_all;
}

candidate_list find_candidates(match_search& search, candidate lead, int players) {
  candidate_list found;
  if (!find_candidates(search, lead, players + 1, found, [](const lane_kind&) { return true; })) {
    search.cut_short = true;
  }
  return found;
}

void remove_repeats(candidate_list& tickets) {
  std::ranges::sort(tickets, {}, [](candidate one) {
    return std::pair{one.ticket->serial, one.plays->index};
  });
  tickets.erase(std::unique(tickets.begin(), tickets.end()), tickets.end());
}

double preference_cost(const match_search& search, candidate lead, candidate other) {
  const double cost = search.mode.prefer.latency * shared_ping(*lead.ticket, *other.ticket) +
                      search.mode.prefer.party_size * std::abs(lead.size() - other.size()) +
                      concession_cost * other.plays->concessions -
                      credit_for_waiting(search.mode, search.now - other.ticket->since);
  const bool is_first_choice =
      search.rescue != nullptr &&
      std::ranges::count(search.rescue->first_choices, other.ticket, &candidate::ticket) > 0;
  return is_first_choice ? cost - first_choice_credit : cost;
}

}  // namespace greenroom
