#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/matching/patience.hpp"
#include "core/matching/search.hpp"
#include "core/matching/teams/balance.hpp"
#include "core/matching/teams/selection.hpp"
#include "core/matching/teams/shapes.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

/// A match that is not yet worth making is followed by this many looks for a closer one.
constexpr int tightenings = 3;
constexpr double tightening_share = 0.85;
constexpr duration longest_rest = 2s;
/// However many kinds of ticket wait, a search compares only so many with each other.
constexpr std::size_t largest_field = 1024;

/// Whether the whole pool has the players, and the roles, for the smallest match.
bool could_fill_a_match(const match_search& search) {
  const auto players_for = [&](role_set roles) {
    std::size_t players = 0;
    for (const auto& [kind, tickets] : search.waiting.lanes()) {
      const int each = (kind.roles & roles) != 0 ? kind.size : 0;
      players +=
          tickets.size() * static_cast<std::size_t>(kind.fill ? each : search.seats.largest_team);
    }
    return static_cast<std::int64_t>(players);
  };
  const int fewest = fewest_players(search.mode);
  if (players_for(~role_set{0}) < fewest) return false;
  const int may_stay_empty = seats_of(search.mode) - fewest;
  for (std::size_t role = 0; role < search.seats.roles.size(); ++role) {
    int seats = 0;
    for (const seating::team& team : search.seats.teams) seats += team.seats[role];
    if (players_for(role_set{1} << role) < seats - may_stay_empty) return false;
  }
  return true;
}

/// The middle of the narrowest stretch of ratings that holds the lead and enough players.
double densest_rating_near(candidate lead, std::vector<candidate> field, int players) {
  field.push_back(lead);
  std::ranges::stable_sort(field, {}, &candidate::rating);
  double middle = lead.rating();
  double narrowest = unreachable;
  int held = 0;
  auto end = field.begin();
  for (auto first = field.begin(); first != field.end() && first->rating() <= lead.rating();
       held -= (first++)->size()) {
    while (end != field.end() && held < players) held += (end++)->size();
    if (held < players) break;
    const double last = std::max(lead.rating(), std::prev(end)->rating());
    if (last - first->rating() < narrowest) {
      narrowest = last - first->rating();
      middle = first->rating() + narrowest / 2;
    }
  }
  return middle;
}

/// The lead, then the others from the best to the worst.
std::vector<candidate> ranked_field(const match_search& search, candidate lead,
                                    const std::vector<candidate>& others) {
  const double centre = search.mode.strategy == match_strategy::adaptive
                            ? densest_rating_near(lead, others, seats_of(search.mode))
                            : lead.rating();
  std::vector<std::tuple<double, ticket_serial, std::size_t>> scores;
  for (std::size_t i = 0; i < others.size(); ++i) {
    const candidate other = others[i];
    scores.emplace_back(std::abs(other.rating() - centre) + reluctance(search, lead, other),
                        other.ticket->serial, i);
  }
  std::ranges::sort(scores);
  scores.resize(std::min(scores.size(), largest_field));
  std::vector<candidate> field{lead};
  for (const auto& [score, serial, index] : scores) field.push_back(others[index]);
  return field;
}

std::optional<team_split> match_worth_making(match_search& search, selection& picker,
                                             const match_shape& shape, duration waited) {
  cluster_time soonest = never;
  double widest_spread = unreachable;
  for (int look = 0; look <= tightenings; ++look) {
    std::optional<team_split> found = picker.find(shape, widest_spread);
    if (!found) break;
    const std::vector<candidate> tickets = found->tickets();
    soonest = std::min(soonest, worth_making_from(search.mode, search.waiting.arrivals, tickets));
    if (soonest <= search.now) return found;
    if (search.over_budget()) break;
    widest_spread = spread_of(tickets) * tightening_share;
  }
  if (soonest == never) return std::nullopt;

  // With a match in sight the wait is by choice, and neither looking further nor a wider rule would
  // end it. The match's other tickets look again too, so each can rest longer as it ages.
  search.cut_short = false;
  search.next_chance = std::max(soonest, search.now + std::min(waited / 4, longest_rest));
  return std::nullopt;
}

/// Adds to `seen` the candidates that the ticket may meet.
std::optional<team_split> match_led_by(match_search& search, const entrant& ticket,
                                       std::vector<candidate>& seen) {
  if (!search.reached(ticket.playable_from)) return std::nullopt;
  const int seats = seats_of(search.mode);
  const duration waited = search.now - ticket.since;
  // Who would take a smaller match, or bots, does not hold out for a closer full one.
  const bool takes_any = shapes_after(search.mode, waited, seats).size() > 1;

  for (std::size_t i = 0; i < ticket.stances.size() && (i == 0 || !search.over_budget()); ++i) {
    const candidate lead{ticket, i};
    const std::vector<candidate> others = scout(search, lead, 2 * seats);
    seen.insert(seen.end(), others.begin(), others.end());
    int players = lead.ticket->fill ? lead.size() : search.seats.largest_team;
    for (const candidate& other : others) {
      players += other.ticket->fill ? other.size() : search.seats.largest_team;
    }
    if (players < fewest_players(search.mode)) continue;

    selection picker{search, ranked_field(search, lead, others)};
    const std::vector<match_shape> shapes = shapes_after(search.mode, waited, players);
    for (const match_shape& shape : shapes) {
      // The last shape asks the least.
      if (search.over_budget() && &shape != &shapes.back()) continue;
      auto found = takes_any ? picker.find(shape, unreachable)
                             : match_worth_making(search, picker, shape, waited);
      if (found) return found;
    }
  }
  return std::nullopt;
}

/// The oldest of `seen` and the oldest of its largest parties, among those that `qualifies`.
template <class Predicate>
std::vector<const entrant*> seniors_among(std::vector<candidate> seen, Predicate qualifies) {
  std::erase_if(seen, [&](candidate other) { return !qualifies(*other.ticket); });
  if (seen.empty()) return {};
  const entrant* oldest =
      std::ranges::min(seen, {}, [](candidate other) { return other.ticket->serial; }).ticket;
  const entrant* largest = std::ranges::min(seen, {}, [](candidate other) {
                             return std::pair{-other.size(), other.ticket->serial};
                           }).ticket;
  return oldest == largest ? std::vector{oldest} : std::vector{oldest, largest};
}

}  // namespace

std::optional<team_split> find_teams(match_search& search, const entrant& ticket) {
  if (!could_fill_a_match(search)) return std::nullopt;
  std::vector<candidate> seen;
  std::optional<team_split> found = match_led_by(search, ticket, seen);

  // Older tickets get the first pick of the players that are there: those that a match would pass
  // over, or else a party of four could wait for ever among solo players; and those whose wait
  // allows a smaller match than this ticket's does.
  const std::vector<candidate> members = found ? found->tickets() : std::vector<candidate>{};
  const auto is_passed_over = [&](const entrant& other) {
    return std::ranges::all_of(
               members,
               [&](candidate member) {
                 return member.ticket != &other &&
                        (other.serial < member.ticket->serial || other.size() > member.size());
               }) &&
           other.serial < ticket.serial;
  };
  const cluster_time own_turn = next_shapes_at(search.mode, ticket, search.now);
  const auto allows_more = [&](const entrant& other) {
    return own_turn != never && other.since + (own_turn - ticket.since) <= search.now;
  };
  for (const entrant* senior :
       found ? seniors_among(seen, is_passed_over) : seniors_among(seen, allows_more)) {
    std::vector<candidate> unused;
    if (auto theirs = match_led_by(search, *senior, unused)) {
      found = std::move(theirs);
      break;
    }
  }
  // A cap on the gap has had the teams balanced already.
  if (found) return search.mode.max_team_gap ? found : balance(search, *found);

  // Chances come all the time in a crowd, and the others who wait take theirs too.
  constexpr duration rest_per_seat = 20ms;
  if (search.next_chance != never) {
    search.next_chance =
        std::max(search.next_chance, search.now + rest_per_seat * seats_of(search.mode));
  }
  if (own_turn != never) {
    search.reached(own_turn);
    for (const candidate& other : seen) {
      search.reached(next_shapes_at(search.mode, *other.ticket, search.now));
    }
  }
  return std::nullopt;
}

}  // namespace greenroom
