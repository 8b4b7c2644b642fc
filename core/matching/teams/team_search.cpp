#include <algorithm>
#include <tuple>
#include <utility>

#include "core/matching/search/patience.hpp"
#include "core/matching/search/premades.hpp"
#include "core/matching/search/search.hpp"
#include "core/matching/teams/balance.hpp"
#include "core/matching/teams/neighbourhood.hpp"
#include "core/matching/teams/scarce_roles.hpp"
#include "core/matching/teams/selection.hpp"
#include "core/matching/teams/seniors.hpp"
#include "core/matching/teams/shapes.hpp"
#include "core/matching/teams/team_mates.hpp"

namespace greenroom {
namespace {

/// A match that is not yet worth making is followed by this many looks for a closer one.
constexpr int tightenings = 3;
constexpr double tightening_share = 0.85;
/// Who holds out looks again after this long at the latest, or after as long as they have waited.
constexpr duration longest_first_hold = 4s;
/// The first look is at the nearest players of all kinds, enough for this many matches.
constexpr int matches_at_a_glance = 3;
/// Past this much work, no further older ticket is asked to lead where a younger one found nothing.
constexpr std::int64_t work_on_seniors = 50'000;

/// With a match in sight the wait is by choice, and neither looking further nor a wider rule would
/// end it. The match's other tickets look again too, so each can rest longer as it ages.
void hold_out(match_search& search, cluster_time worth_making, duration waited) {
  constexpr duration longest_least_rest = 2s;
  search.cut_short = false;
  search.holds_out = true;
  search.next_chance =
      std::clamp(worth_making, search.now + std::min(waited / 4, longest_least_rest),
                 search.now + std::max(waited, longest_first_hold));
}

/// A full match that is worth making now.
std::optional<team_split> match_worth_making(match_search& search, const neighbourhood& near,
                                             duration waited) {
  const candidates stretch = near.narrowest_stretch();
  if (stretch.empty()) return std::nullopt;
  // Most searches end here: picking teams is costly, and no teams would be closer than these.
  if (const cluster_time due = search.worth_making(stretch); due > search.now) {
    hold_out(search, due, waited);
    return std::nullopt;
  }

  selection picker{search, near.ranked(search), search.parties_may_wait()};
  const shape_list shapes = shapes_for(search.mode, search.ages, search.now, near.players());
  const double least_spread = spread_of(stretch);
  cluster_time soonest = never;
  double widest_spread = unreachable;
  for (int look = 0; look <= tightenings; ++look) {
    std::optional<team_split> found = picker.find(shapes.front(), widest_spread);
    if (!found) break;
    const candidate_list tickets = found->tickets();
    soonest = std::min(soonest, search.worth_making(tickets));
    if (soonest <= search.now) return found;
    if (search.over_budget() || spread_of(tickets) <= least_spread) break;
    widest_spread = std::max(least_spread, spread_of(tickets) * tightening_share);
  }
  if (soonest != never) hold_out(search, soonest, waited);
  return std::nullopt;
}

std::optional<team_split> match_among(match_search& search, candidate lead, candidates others) {
  const neighbourhood near{search.seats, lead, others};
  const duration waited = search.now - lead.ticket->since;
  // Who would take a smaller match, or bots, does not hold out for a closer full one.
  if (!allows_less(search.mode, search.ages, search.now))
    return match_worth_making(search, near, waited);
  if (near.players() < search.seats.fewest) return std::nullopt;

  selection picker{search, near.ranked(search), false};
  const shape_list shapes = shapes_for(search.mode, search.ages, search.now, near.players());
  for (const match_shape& shape : shapes) {
    // The last shape asks the least.
    if (search.over_budget() && &shape != &shapes.back()) continue;
    if (auto found = picker.find(shape, unreachable)) return found;
  }
  return std::nullopt;
}

/// A party prefers others near its size, which in a crowd may be too rare to be among the nearest.
void add_like_parties(match_search& search, candidate lead, candidate_list& others) {
  const int floor = party_floor_of(search.mode, *lead.ticket, search.now);
  const int other_teams = std::max(1, static_cast<int>(search.mode.teams.size()) - 1);
  candidate_list nearest;
  std::ignore = find_candidates(search, lead, (other_teams - 1) * lead.size() + 1, nearest,
                                [&](const lane_kind& kind) {
                                  return floor > 1 ? kind.size >= floor : kind.size == lead.size();
                                });
  for (const candidate& other : nearest) {
    if (std::ranges::count(others, other) == 0) others.push_back(other);
  }
}

/// Looks at the nearest candidates and, if they are not enough, at the nearest of each kind.
std::optional<team_split> match_with_option(match_search& search, candidate lead,
                                            candidate_list& others) {
  const auto choice = search.waiting.index().quickest_for(*lead.ticket);
  if (choice.players < search.seats.fewest) return std::nullopt;
  if (std::optional<candidate_list> of_teams = find_whole_teams(search, lead)) {
    others = *std::move(of_teams);
    return match_among(search, lead, others);
  }
  const bool was_cut_short = search.cut_short;
  if (choice.shelves.front().first == candidate_index::whole) {
    const bool saw_all = find_candidates_in(search, search.waiting.everyone(), lead,
                                            matches_at_a_glance * search.seats.total, others);
    if (!saw_all && lead.size() > 1) add_like_parties(search, lead, others);
    // Bots, or a smaller match, must not stand in for players of a rare kind who were not seen.
    if (saw_all || !allows_less(search.mode, search.ages, search.now)) {
      const bool held_out = std::exchange(search.holds_out, false);
      std::optional<team_split> found = match_among(search, lead, others);
      const bool settled = saw_all || found || search.holds_out;
      search.holds_out = search.holds_out || held_out;
      if (settled) return found;
    }
  }
  if (search.seats.roles.size() > 1 && !could_fill_roles(search, lead, any_role)) {
    search.cut_short = was_cut_short;
    return std::nullopt;
  }
  others = find_candidates(search, lead, 2 * search.seats.total);
  return match_among(search, lead, others);
}

/// Fills `seen`, which must be empty, with the candidates that the ticket may meet.
std::optional<team_split> match_led_by(match_search& search, const entrant& ticket,
                                       candidate_list& seen) {
  if (!search.reached(ticket.playable_from())) return std::nullopt;
  search.lead_with(ticket);
  std::optional<team_split> found = match_with_option(search, candidate{ticket}, seen);
  for (std::size_t i = 1; !found && i < ticket.option_count() && !search.over_budget(); ++i) {
    candidate_list others;
    found = match_with_option(search, candidate{ticket, i}, others);
    seen.insert(seen.end(), others.begin(), others.end());
  }
  return found;
}

/// Whether the players are there for the smallest match, and those of the scarce roles in reach.
bool has_the_players(match_search& search, const entrant& ticket) {
  const supply& players = search.waiting.players();
  if (!players.covers(search.seats.total - search.seats.fewest)) return false;
  // With an older lead, this ticket may meet others than it can by its own wait.
  if (search.rules.steps().go_by(wait_of::oldest)) return true;
  search.lead_with(ticket);
  const role_set scarce = players.scarce_roles();
  for (std::size_t i = 0; scarce != 0 && i < ticket.option_count(); ++i) {
    if (could_fill_roles(search, candidate{ticket, i}, scarce)) return true;
  }
  return scarce == 0;
}

std::optional<team_split> balanced(match_search& search, std::optional<team_split> found) {
  if (!found) return found;
  // That has been done already, unless the search was deep enough to try every deal.
  if (search.rules.judge_once(team_progress::balanced) && !search.is_deep) return found;
  search.assume(ages_of(found->tickets()));
  return balance(search, *found).value_or(*found);
}

std::optional<team_split> teams_among(match_search& search, candidate lead, candidates others) {
  if (!search.reached(lead.ticket->playable_from())) return std::nullopt;
  search.lead_with(*lead.ticket);
  return balanced(search, match_among(search, lead, others));
}

std::optional<team_split> teams_with(match_search& search, const entrant& ticket) {
  search.reached(next_turn_of(search, ticket));
  if (!has_the_players(search, ticket)) return std::nullopt;
  candidate_list seen;
  return balanced(search, match_led_by(search, ticket, seen));
}

/// A party that waits for its like searches again when it gives in, and no sooner looks further.
void note_party_wait(match_search& search, const entrant& ticket) {
  const cluster_time gives_in = next_party_floor_at(search.mode, ticket, search.now);
  if (gives_in == never) return;
  search.reached(gives_in);
  if (!search.parties_may_wait()) return;
  search.cut_short = false;
  if (search.may_wait()) {
    search.holds_out = true;
  } else {
    search.reached(search.waiting.arrivals.stopped_from());
  }
}

std::optional<team_split> teams_after(match_search& search, const entrant& ticket) {
  if (!has_the_players(search, ticket)) {
    note_party_wait(search, ticket);
    return std::nullopt;
  }
  // From here on older tickets lead too, and the chances are theirs as well.
  search.answers_up_to = match_search::every_ticket;
  candidate_list seen;
  std::optional<team_split> found = match_led_by(search, ticket, seen);

  // Older tickets get the first pick of the players that are there: those that a match would pass
  // over, or else a party of four could wait for ever among solo players; and those whose wait
  // allows more than this ticket's does.
  const cluster_time own_turn = next_turn_of(search, ticket);
  const std::int64_t work_limit = search.work + work_on_seniors;
  for (const entrant* senior :
       found ? passed_over_by(*found, ticket, seen) : past_the_turn_of(search, ticket, seen)) {
    if (!found && search.work > work_limit) break;
    candidate_list unused;
    if (auto theirs = match_led_by(search, *senior, unused)) {
      found = std::move(theirs);
      break;
    }
  }
  if (found) return balanced(search, std::move(found));

  // Chances come all the time in a crowd, and the others who wait take theirs too.
  constexpr duration rest_per_seat = 20ms;
  if (search.next_chance != never) {
    search.next_chance =
        std::max(search.next_chance, search.now + rest_per_seat * search.seats.total);
  }
  if (own_turn != never) {
    search.reached(own_turn);
    for (const candidate& other : seen) {
      search.reached(next_turn_of(search, *other.ticket));
    }
  }
  note_party_wait(search, ticket);
  return std::nullopt;
}

/// Searches among all tickets first, and then among those who have waited for each further step of
/// the rules that go by a match's newest ticket.
template <std::optional<team_split> (*Find)(match_search&, const entrant&)>
std::optional<team_split> at_each_stage(match_search& search, const entrant& ticket) {
  const wait_steps& steps = search.rules.steps();
  if (!steps.go_by(wait_of::newest)) return Find(search, ticket);
  const ticket_serial answers_up_to = search.answers_up_to;
  const auto stages = steps.stages(ticket.since, search.now);
  for (const wait_steps::stage& stage : stages) {
    const cluster_time chance_before = search.next_chance;
    search.stage = stage;
    search.answers_up_to = answers_up_to;
    if (auto found = Find(search, ticket)) return found;
    // Tickets of an earlier stage are younger, and look again for themselves.
    if (&stage != &stages.back() && answers_up_to != match_search::every_ticket) {
      search.next_chance = chance_before;
    }
  }
  return std::nullopt;
}

}  // namespace

const match_finder team_finder{at_each_stage<teams_after>, at_each_stage<teams_with>, teams_among};

}  // namespace greenroom
