#include "core/matching/teams/draft.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <utility>

#include "core/invariant.hpp"
#include "core/matching/rules/counts.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {

draft::draft(match_search& search, const match_shape& shape, int party_floor, bool ties_all)
    : search_{search},
      shape_{shape},
      party_floor_{party_floor},
      packs_humans_{shape.with_bots && search.mode.bots->humans_together},
      judges_filling_{search.rules.judge_once(team_progress::filling)},
      ties_all_{ties_all || judges_filling_},
      teams_(shape.teams.size()) {
  occupants_.reserve(static_cast<std::size_t>(search.seats.total));
  for (place team = 0; team < teams_.size(); ++team) {
    team_state& state = teams_[team];
    for (std::size_t role = 0; const int seats : search.seats.teams[team].seats) {
      if (seats > 0) state.open |= role_set{1} << role;
      state.free_by_role[role++] = static_cast<std::uint8_t>(seats);
    }
    const int size = state.free = state.untied = search.mode.teams[team].max;
    free_total_ += size;
    for (int blank = shape.teams[team].most; blank < size; ++blank) admit(any_role, team);
  }
}

bool draft::needs_tie(candidate ticket) const {
  const auto counts_it = [&](const count_rule* rule) {
    return rule->per_team && counted_players(*rule, *ticket.ticket) > 0;
  };
  return ties_all_ || ticket.size() > 1 || !ticket.ticket->fill ||
         std::ranges::any_of(search_.counts, counts_it);
}

draft::place_list draft::places_for(candidate ticket) const {
  place_list places;
  if (!needs_tie(ticket)) {
    places.push_back(no_team);
    return places;
  }
  std::bitset<max_match_players> tried_empty;
  for (place team = 0; team < teams_.size(); ++team) {
    const team_state& state = teams_[team];
    if (state.untied < ticket.size() || (!ticket.ticket->fill && !state.tied.empty())) continue;
    if (state.tied.empty()) {
      const std::size_t kind = search_.seats.teams[team].first_alike;
      if (tried_empty[kind]) continue;
      tried_empty[kind] = true;
    }
    places.push_back(team);
  }
  // Packing tightly keeps whole teams for large parties, but where seats stay empty, or every team
  // needs its share of some kind, spreading out is what succeeds.
  const bool spread =
      !packs_humans_ && (shape_.is_loose() || party_floor_ > 1 || !search_.counts.empty());
  std::ranges::sort(places, {}, [&](place team) {
    return std::pair{spread ? -teams_[team].untied : teams_[team].untied, team};
  });
  search_.work += std::ssize(teams_);
  return places;
}

bool draft::add(candidate ticket, place team) {
  if (ticket.size() > free_total_) return false;
  tickets_.push_back(ticket);
  first_occupant_.push_back(occupants_.size());
  if (team != no_team) teams_[team].tied.push_back(ticket);

  bool fits = true;
  for (const offer& player : ticket.offers()) fits = fits && admit(player.roles, team);
  while (fits && !ticket.ticket->fill && teams_[team].untied > 0) fits = admit(any_role, team);
  if (fits && leaves_room() && is_allowed_so_far()) return true;
  remove_last();
  return false;
}

void draft::remove_last() {
  const place team = occupants_[first_occupant_.back()].tie;
  if (team != no_team) teams_[team].tied.pop_back();
  while (occupants_.size() > first_occupant_.back()) {
    stand(occupants_.back());
    if (team != no_team) ++teams_[team].untied;
    occupants_.pop_back();
  }
  tickets_.pop_back();
  first_occupant_.pop_back();
}

bool draft::leaves_room() const {
  const counts_in_force& counts = search_.counts;
  if (counts.empty() && party_floor_ <= 1) return true;
  search_.work += std::ssize(tickets_) * (1 + std::ssize(counts));
  if (!counts.are_kept(nullptr, tickets_, free_total_)) return false;

  int for_parties = 0;
  int for_counts = 0;
  for (place index = 0; index < teams_.size(); ++index) {
    const team_state& team = teams_[index];
    const team_rules& rules = search_.mode.teams[index];
    int needed = 0;
    while (needed <= team.untied && !counts.are_kept(&rules, team.tied, needed)) ++needed;
    const bool lacks_party =
        party_floor_ > 1 && !shape_.with_bots &&
        std::ranges::none_of(team.tied, [&](candidate c) { return c.size() >= party_floor_; });
    const int party = lacks_party ? party_floor_ : 0;
    if (std::max(needed, party) > team.untied) return false;
    for_counts += needed;
    for_parties += party;
  }
  return std::max(for_counts, for_parties) <= free_total_;
}

bool draft::is_allowed_so_far() const {
  if (!judges_filling_) return true;
  match_teams match;
  for (const team_state& team : teams_) match.teams.emplace_back(team.tied);
  search_.work += std::ssize(tickets_);
  return search_.reached(
      search_.rules.judge(match, team_progress::filling, search_.now).allowed_from());
}

int draft::solos_lacking() const {
  int lacking = 0;
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    const auto [least, most] = shape_.teams[team];
    const int movable = teams_[team].untied - teams_[team].free;
    lacking += (least == most && teams_[team].untied == 1 ? 1 : 0) - movable;
  }
  return lacking;
}

team_split draft::split() {
  if (shape_.is_loose()) {
    for (occupant& who : occupants_) {
      if (who.tie == no_team) stand(who);
    }
    for (occupant& who : occupants_) {
      invariant(who.team != no_team || seat(who), "players who had seats find seats again");
    }
  }
  team_split result{.with_bots = shape_.with_bots};
  result.teams.resize(teams_.size());
  for (std::size_t i = 0; i < tickets_.size(); ++i) {
    result.teams[occupants_[first_occupant_[i]].team].push_back(tickets_[i]);
  }
  search_.work += std::ssize(tickets_);
  return result;
}

bool draft::admit(role_set roles, place tie) {
  occupants_.push_back({roles, tie});
  if (tie != no_team) --teams_[tie].untied;
  return seat(occupants_.back());
}

bool draft::seat(occupant& who) {
  if (take_free_seat(who)) return true;
  for (team_state& team : teams_) team.visited = 0;
  return seat_by_moving_others(who);
}

bool draft::seat_by_moving_others(occupant& who) {
  const place end = who.tie == no_team ? teams_.size() : who.tie + 1;
  for (place team = who.tie == no_team ? 0 : who.tie; team < end; ++team) {
    const role_set tried = who.roles & ~teams_[team].visited;
    if (tried == 0) continue;
    teams_[team].visited |= tried;
    for (occupant& other : occupants_) {
      if (other.team != team || (tried >> other.role & 1U) == 0 || &other == &who) continue;
      const std::size_t role = other.role;
      if (take_free_seat(other) || seat_by_moving_others(other)) {
        sit(who, team, role);
        return true;
      }
    }
  }
  return false;
}

/// In the team that is furthest below its least size or, if humans are packed, that has the most.
bool draft::take_free_seat(occupant& who) {
  ++search_.work;
  place best = no_team;
  int most_need = 0;
  const place end = who.tie == no_team ? teams_.size() : who.tie + 1;
  for (place team = who.tie == no_team ? 0 : who.tie; team < end; ++team) {
    if ((teams_[team].open & who.roles) == 0) continue;
    const auto [least, most] = shape_.teams[team];
    const int seated = most - teams_[team].free;
    const int need = packs_humans_ ? seated : least - seated;
    if (best != no_team && need <= most_need) continue;
    best = team;
    most_need = need;
  }
  if (best == no_team) return false;
  sit(who, best, static_cast<std::size_t>(std::countr_zero(teams_[best].open & who.roles)));
  return true;
}

void draft::stand(occupant& who) {
  if (who.team == no_team) return;
  team_state& state = teams_[std::exchange(who.team, no_team)];
  ++state.free_by_role[who.role];
  state.open |= role_set{1} << who.role;
  ++state.free;
  ++free_total_;
}

void draft::sit(occupant& who, place team, std::size_t role) {
  stand(who);
  who.team = team;
  who.role = role;
  team_state& state = teams_[team];
  if (--state.free_by_role[role] == 0) state.open &= ~(role_set{1} << role);
  --state.free;
  --free_total_;
}

}  // namespace greenroom
