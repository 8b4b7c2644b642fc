#include "core/matching/teams/draft.hpp"

#include <algorithm>

#include "core/invariant.hpp"
#include "core/matching/rules/counts.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

constexpr role_set any_role = ~role_set{0};

}  // namespace

draft::draft(match_search& search, const match_shape& shape, int party_floor)
    : search_{search}, shape_{shape}, party_floor_{party_floor}, roles_{search.seats.roles.size()} {
  for (std::size_t team = 0; team < shape.teams.size(); ++team) {
    const auto& seats = search.seats.teams[team].seats;
    const int size = search.mode.teams[team].max;
    free_.insert(free_.end(), seats.begin(), seats.end());
    teams_.push_back({.free = size, .untied = size});
    free_total_ += size;
    for (int blank = shape.teams[team].most; blank < size; ++blank) admit(any_role, team);
  }
}

bool draft::needs_tie(candidate ticket) const {
  const auto counts_it = [&](const count_rule& rule) {
    return rule.per_team && counted_players(rule, *ticket.ticket) > 0;
  };
  return ticket.size() > 1 || !ticket.ticket->fill ||
         std::ranges::any_of(search_.mode.counts, counts_it);
}

std::vector<std::optional<std::size_t>> draft::places_for(candidate ticket) const {
  if (!needs_tie(ticket)) return {std::nullopt};
  std::vector<std::optional<std::size_t>> places;
  std::vector<bool> tried_empty(teams_.size());
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    const team_state& state = teams_[team];
    if (state.untied < ticket.size() || (!ticket.ticket->fill && !state.tied.empty())) continue;
    if (state.tied.empty()) {
      const std::size_t kind = search_.seats.teams[team].first_alike;
      if (tried_empty[kind]) continue;
      tried_empty[kind] = true;
    }
    places.emplace_back(team);
  }
  // Packing tightly keeps whole teams for large parties, but where seats stay empty, or every team
  // needs its share of some kind, spreading out is what succeeds.
  const bool spread = shape_.is_loose() || party_floor_ > 1 || !search_.mode.counts.empty();
  std::ranges::stable_sort(places, {}, [&](std::optional<std::size_t> team) {
    return spread ? -teams_[*team].untied : teams_[*team].untied;
  });
  search_.work += std::ssize(teams_);
  return places;
}

bool draft::add(candidate ticket, std::optional<std::size_t> team) {
  if (ticket.size() > free_total_) return false;
  tickets_.push_back(ticket);
  first_occupant_.push_back(occupants_.size());
  if (team) teams_[*team].tied.push_back(ticket);

  bool fits = true;
  for (const stance::offer& player : ticket.plays->players)
    fits = fits && admit(player.roles, team);
  while (fits && !ticket.ticket->fill && teams_[*team].untied > 0) fits = admit(any_role, team);
  if (fits && leaves_room()) return true;
  remove_last();
  return false;
}

void draft::remove_last() {
  if (const auto team = occupants_[first_occupant_.back()].tie) teams_[*team].tied.pop_back();
  while (occupants_.size() > first_occupant_.back()) {
    move(occupants_.back(), std::nullopt);
    if (const auto team = occupants_.back().tie) ++teams_[*team].untied;
    occupants_.pop_back();
  }
  tickets_.pop_back();
  first_occupant_.pop_back();
}

bool draft::leaves_room() const {
  const mode_rules& mode = search_.mode;
  if (mode.counts.empty() && party_floor_ <= 1) return true;
  search_.work += std::ssize(tickets_) * (1 + std::ssize(mode.counts));
  if (!keeps_counts(mode, false, tickets_, free_total_)) return false;

  int for_parties = 0;
  int for_counts = 0;
  for (const team_state& team : teams_) {
    int needed = 0;
    while (needed <= team.untied && !keeps_counts(mode, true, team.tied, needed)) ++needed;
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
      if (!who.tie) move(who, std::nullopt);
    }
    for (std::size_t who = 0; who < occupants_.size(); ++who) {
      invariant(occupants_[who].slot || seat(who), "players who had seats find seats again");
    }
  }
  team_split result{.with_bots = shape_.with_bots};
  result.teams.resize(teams_.size());
  for (std::size_t i = 0; i < tickets_.size(); ++i) {
    result.teams[*occupants_[first_occupant_[i]].slot / roles_].push_back(tickets_[i]);
  }
  search_.work += std::ssize(tickets_);
  return result;
}

bool draft::admit(role_set roles, std::optional<std::size_t> tie) {
  occupants_.push_back({roles, tie});
  if (tie) --teams_[*tie].untied;
  return seat(occupants_.size() - 1);
}

bool draft::seat(std::size_t who) {
  visited_.assign(free_.size(), false);
  return seat_by_moving_others(who);
}

bool draft::seat_by_moving_others(std::size_t who) {
  occupant& seeker = occupants_[who];
  if (const auto slot = best_free_slot(seeker)) {
    move(seeker, slot);
    return true;
  }
  for (std::size_t slot = 0; slot < free_.size(); ++slot) {
    const bool suits = (seeker.roles >> slot % roles_ & 1U) != 0 &&
                       seeker.tie.value_or(slot / roles_) == slot / roles_;
    if (!suits || visited_[slot]) continue;
    visited_[slot] = true;
    for (std::size_t other = 0; other < occupants_.size(); ++other) {
      if (occupants_[other].slot == slot && other != who && seat_by_moving_others(other)) {
        move(seeker, slot);
        return true;
      }
    }
  }
  return false;
}

/// In the team that is furthest below its least size.
std::optional<std::size_t> draft::best_free_slot(const occupant& who) const {
  std::optional<std::size_t> best;
  int most_need = 0;
  const std::size_t end = who.tie ? *who.tie + 1 : teams_.size();
  for (std::size_t team = who.tie.value_or(0); team < end; ++team) {
    const int need = shape_.teams[team].least - shape_.teams[team].most + teams_[team].free;
    if (teams_[team].free == 0 || (best && need <= most_need)) continue;
    for (std::size_t role = 0; role < roles_; ++role) {
      if ((who.roles >> role & 1U) == 0 || free_[team * roles_ + role] == 0) continue;
      best = team * roles_ + role;
      most_need = need;
      break;
    }
  }
  ++search_.work;
  return best;
}

void draft::move(occupant& who, std::optional<std::size_t> slot) {
  const auto change_free = [&](std::size_t at, int by) {
    free_[at] += by;
    teams_[at / roles_].free += by;
    free_total_ += by;
  };
  if (who.slot) change_free(*who.slot, 1);
  if (slot) change_free(*slot, -1);
  who.slot = slot;
}

}  // namespace greenroom
