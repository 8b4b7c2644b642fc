#include "core/matching/search/rescue.hpp"

#include <algorithm>
#include <cmath>

namespace greenroom {
namespace {

/// Of each lane of overdue tickets, how many are looked at for each ticket of the match.
constexpr int overdue_surveyed = 32;
/// Past this much work, no further overdue ticket is considered.
constexpr std::int64_t rescue_work = 20'000;
/// The soonest match is sought at no more times than this, for each ticket.
constexpr int moments_tried = 64;

bool has_ticket(candidates tickets, const entrant* ticket) {
  return std::ranges::count(tickets, ticket, &candidate::ticket) > 0;
}

class rescuer {
public:
  rescuer(match_search& search, const team_split& found,
          const std::function<bool(const entrant&)>& has_plan)
      : search_{search}, members_{found.tickets()}, has_plan_{has_plan} {
    for (const candidate& member : members_) {
      if (search.now - member.ticket->since >= overdue_after(search.mode, search.rules)) {
        terms_.first_choices.push_back(member);
      }
    }
  }

  std::optional<planned_match> soonest() {
    const std::int64_t limit = search_.work + rescue_work;
    std::optional<planned_match> best;
    for (const entrant* ticket : passed_over(limit)) {
      const cluster_time before = best ? std::min(best->at, ticket->expires) : ticket->expires;
      if (auto plan = plan_for(*ticket, before - 1ms)) best = std::move(plan);
      if (search_.work > limit + rescue_work || (best && best->at == search_.now)) break;
    }
    return best;
  }

private:
  [[nodiscard]] bool could_meet_in_time(candidate one, candidate other) const {
    ++search_.work;
    return search_.rules.allow_from(one, other) <
           std::min(one.ticket->expires, other.ticket->expires);
  }

  /// The overdue tickets that could play with some of the match, the nearest in rating first.
  [[nodiscard]] std::vector<const entrant*> passed_over(std::int64_t limit) const {
    const double reach = search_.mode.window ? widest(*search_.mode.window) : unreachable;
    candidate_list found;
    for (const candidate& member : members_) {
      for (const auto& [name, of_label] :
           search_.waiting.overdue.quickest_for(*member.ticket).shelves) {
        for (const auto& [kind, of_kind] : of_label->lanes) {
          int left = overdue_surveyed;
          of_kind.walk_from(member.rating(), [&](candidate other) {
            if (std::abs(other.rating() - member.rating()) > reach) return false;
            if (could_meet_in_time(member, other)) found.push_back(other);
            return --left > 0 && search_.work < limit;
          });
        }
      }
    }
    remove_repeats(found);
    const double mean = mean_rating(members_);
    std::ranges::stable_sort(found, {},
                             [&](candidate one) { return std::abs(one.rating() - mean); });

    std::vector<const entrant*> tickets;
    for (const candidate& other : found) {
      const auto suits = [&](candidate kept) { return could_meet_in_time(kept, other); };
      if (!has_ticket(members_, other.ticket) && !has_plan_(*other.ticket) &&
          std::ranges::all_of(terms_.first_choices, suits)) {
        tickets.push_back(other.ticket);
      }
    }
    return tickets;
  }

  /// A match at that time of tickets that last until `present_at`. Without one, `at` moves on to
  /// the next chance.
  std::optional<team_split> match_at(const entrant& ticket, cluster_time& at,
                                     cluster_time present_at) {
    terms_.is_available = [&](const entrant& other) {
      return other.expires > present_at && (&other == &ticket || !has_plan_(other));
    };
    match_search ahead{search_.mode, search_.seats, search_.rules, search_.waiting, at, &terms_};
    std::optional<team_split> found = finder_for(search_.seats).with(ahead, ticket);
    search_.work += ahead.work;
    if (found) {
      const candidate_list tickets = found->tickets();
      const auto is_kept = [&](candidate kept) { return has_ticket(tickets, kept.ticket); };
      if (std::ranges::all_of(terms_.first_choices, is_kept)) return found;
    }
    for (const candidate& member : members_) {
      ahead.reached(search_.rules.steps().next(wait_of::newest, member.ticket->since, at));
    }
    at = ahead.next_chance;
    return std::nullopt;
  }

  std::optional<planned_match> plan_for(const entrant& ticket, cluster_time last) {
    // Waiting only ever allows more, so most tickets that cannot be saved take one search.
    cluster_time at = last;
    if (last < search_.now || !match_at(ticket, at, search_.now)) return std::nullopt;

    const duration step = (last - search_.now) / moments_tried + 1ms;
    for (at = search_.now; at <= last && !search_.over_budget();) {
      const cluster_time tried = at;
      if (std::optional<team_split> found = match_at(ticket, at, tried)) {
        const auto is_taken = [&](candidate one) { return has_ticket(members_, one.ticket); };
        if (std::ranges::none_of(found->tickets(), is_taken)) break;  // It does without them.
        return planned_match{ticket.serial, *std::move(found), tried};
      }
      at = std::max(at, std::min(tried + step, last));
      if (tried == last) break;
    }
    return std::nullopt;
  }

  match_search& search_;
  candidate_list members_;
  const std::function<bool(const entrant&)>& has_plan_;
  match_search::rescue_terms terms_;
};

}  // namespace

duration overdue_after(const mode_rules& mode, const hard_rules& rules) {
  const duration to_widen = rules.steps().to_widen(mode.timeout);
  // Left alone, most tickets find closer players than a rescue would give them. So it comes as late
  // as it can, while a newcomer's bounds still have the time to widen in full.
  const duration tenth = mode.timeout / 10;
  return std::clamp(mode.timeout - to_widen - tenth * 2 / 3, tenth, 6 * tenth);
}

std::optional<planned_match> find_rescue(match_search& search, const team_split& found,
                                         const std::function<bool(const entrant&)>& has_plan) {
  if (search.waiting.overdue.all().lanes.empty()) return std::nullopt;
  // A rescue can pass another ticket over in its turn. Each round saves one more, so they end.
  std::optional<planned_match> best;
  while (auto better = rescuer{search, best ? best->split : found, has_plan}.soonest()) {
    best = std::move(better);
  }
  return best;
}

}  // namespace greenroom
