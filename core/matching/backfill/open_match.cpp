#include "core/matching/backfill/open_match.hpp"

#include <algorithm>
#include <bit>

#include "core/invariant.hpp"
#include "core/matching/backfill/sitting.hpp"
#include "core/matching/search/lineups.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

/// One who has left a match looks for any other for this long.
constexpr duration wait_before_coming_back = 3s;

std::vector<candidate> joined_by(candidates tickets, candidate newcomer) {
  std::vector<candidate> all;
  all.reserve(tickets.size() + 1);
  all.assign(tickets.begin(), tickets.end());
  all.push_back(newcomer);
  return all;
}

bool share_a_player(const entrant& one, const entrant& other) {
  return std::ranges::any_of(one.players(), [&](const entrant::player& player) {
    return std::ranges::count(other.players(), player.id, &entrant::player::id) > 0;
  });
}

}  // namespace

open_match::open_match(const mode_rules& mode, const seating& seats, const hard_rules& rules,
                       const match_has_room& report)
    : mode_{mode},
      seats_{seats},
      rules_{rules},
      id_{report.match},
      agreement_{agreement_of(mode, report.players.attributes)},
      with_agreement_{candidate{agreement_}} {}

std::unique_ptr<open_match> open_match::read(const mode_rules& mode, const seating& seats,
                                             const hard_rules& rules, const match_has_room& report,
                                             const open_match* earlier) {
  if (!std::ranges::equal(report.players.teams, mode.teams, {}, &team_lineup::name,
                          &team_rules::name)) {
    return nullptr;
  }
  auto match = std::make_unique<open_match>(mode, seats, rules, report);
  if (!match->sit(report, earlier)) return nullptr;
  const std::string key = match->key();
  const auto has_key = [&](const entrant& ticket) { return rules.key_of(ticket) == key; };
  return std::ranges::all_of(match->sitting_, has_key) ? std::move(match) : nullptr;
}

bool open_match::sit(const match_has_room& report, const open_match* earlier) {
  // Candidates point into it.
  sitting_.reserve(report.players.tickets().size());
  for (const team_lineup& reported : report.players.teams) {
    team side{.bots = reported.bots, .role_seats = seats_.teams[teams_.size()].seats};
    for (auto first = reported.seats.begin(); first != reported.seats.end();) {
      const ticket_serial serial = first->ticket;
      const auto last = std::find_if(first, reported.seats.end(),
                                     [&](const seat& taken) { return taken.ticket != serial; });
      const auto given = std::ranges::find(report.tickets, serial, &ticket_waiting::serial);
      invariant(given != report.tickets.end(), "a match's report has the ticket of each seat");
      auto ticket = sitting_ticket(mode_, seats_, teams_.size(), *given, {first, last});
      if (!ticket) return false;
      if (earlier != nullptr) {
        const auto before = std::ranges::find(earlier->sitting_, serial, &entrant::serial);
        if (before != earlier->sitting_.end())
          ticket->since = std::min(ticket->since, before->since);
      }
      const candidate member{sitting_.emplace_back(*std::move(ticket))};
      for (const offer& player : member.offers()) {
        int& left = side.role_seats[static_cast<std::size_t>(std::countr_zero(player.roles))];
        left = std::max(0, left - 1);
      }
      side.members.push_back(member);
      with_agreement_.push_back(member);
      first = last;
    }
    side.sitting = side.members.size();
    teams_.push_back(std::move(side));
  }
  return true;
}

std::string open_match::key() const {
  return everyone().empty() ? rules_.broad_key_of(agreement_)
                            : rules_.key_of(*everyone().front().ticket);
}

std::optional<double> open_match::middle_rating() const {
  if (everyone().empty()) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(everyone(), {}, &candidate::rating);
  return lowest.rating() / 2 + highest.rating() / 2;
}

int open_match::free_seats(std::size_t index) const {
  return std::max(0, bots_for(mode_.teams[index], teams_[index].members));
}

int open_match::size_with(std::size_t index, candidates members) const {
  return std::min<int>(players_in(members) + teams_[index].bots, mode_.teams[index].max);
}

std::vector<vacancy> open_match::vacancies() const {
  std::vector<vacancy> found;
  for (std::size_t index = 0; index < teams_.size(); ++index) {
    const int seats = free_seats(index);
    for (std::size_t role = 0; seats > 0 && role < seats_.roles.size(); ++role) {
      if (teams_[index].role_seats[role] > 0) found.push_back({role, seats});
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool open_match::has_seat_for(match_search& search, candidate ticket, std::size_t index) const {
  if (ticket.size() > free_seats(index)) return false;
  for (const former_seat& left : ticket.ticket->details().left) {
    if (left.match == id_ &&
        (left.team != index || !search.reached(ticket.ticket->since + wait_before_coming_back)))
      return false;
  }
  if (!ticket.ticket->fill) {
    const bool is_alone =
        teams_[index].members.empty() && size_with(index, {&ticket, 1}) == ticket.size();
    if (!is_alone || (mode_.fill_required && ticket.size() < mode_.teams[index].min)) return false;
  }
  return has_roles_for(ticket, teams_[index]) && keeps_counts_with(search, ticket, index) &&
         suits_team_mates(search, ticket, index);
}

bool open_match::has_roles_for(candidate ticket, const team& side) const {
  if (seats_.roles.size() == 1) return true;
  absl::InlinedVector<role_set, max_mode_roles> offered;
  for (const candidate& member : joined_by(side.newcomers(), ticket)) {
    for (const offer& player : member.offers()) offered.push_back(player.roles);
  }
  return can_seat(offered, side.role_seats);
}

match_ages open_match::ages_with(candidate ticket) const {
  return {std::min(ages_of(everyone()).oldest, ticket.ticket->since), ticket.ticket->since};
}

match_teams open_match::as_judged() const {
  match_teams match;
  for (const team& side : teams_) {
    match.teams.emplace_back(side.members);
    match.before.push_back(candidates{side.members}.first(side.sitting));
  }
  return match;
}

bool open_match::suits_team_mates(match_search& search, candidate ticket, std::size_t index) const {
  if (!rules_.judge_once(team_progress::filling)) return true;
  const std::vector<candidate> members = joined_by(teams_[index].members, ticket);
  match_teams match = as_judged();
  match.teams[index] = members;
  search.work += std::ssize(everyone());
  return search.reached(rules_.judge(match, team_progress::filling, search.now).allowed_from());
}

bool open_match::keeps_counts_with(match_search& search, candidate ticket,
                                   std::size_t index) const {
  if (mode_.counts.empty()) return true;
  const counts_in_force counts{mode_, ages_with(ticket), search.now};
  const std::vector<candidate> members = joined_by(teams_[index].members, ticket);
  const int spare_in_team = bots_for(mode_.teams[index], members);
  int spare = spare_in_team;
  for (std::size_t other = 0; other < teams_.size(); ++other) {
    if (other != index) spare += free_seats(other);
  }
  const bool are_kept = counts.are_kept(&mode_.teams[index], members, spare_in_team) &&
                        counts.are_kept(nullptr, joined_by(everyone(), ticket), spare);
  if (!are_kept) search.reached(counts.next_lapse());
  return are_kept;
}

bool open_match::welcomes(match_search& search, candidate ticket) const {
  const entrant::extras& details = ticket.ticket->details();
  const match_ages ages = rules_.steps().go_by_the_match() ? ages_with(ticket) : match_ages{};
  cluster_time from = details.seatable_from;
  if (details.waits_to_play) from = std::max(from, rules_.allow_alone_from(*ticket.ticket, ages));
  for (const candidate& other : everyone()) {
    ++search.work;
    if (share_a_player(*ticket.ticket, *other.ticket)) return false;
    from = std::max(from, rules_.allow_in(id_, ticket, other, ages));
    if (from >= search.next_chance) return false;
  }
  if (rules_.has_group_rules()) {
    from = std::max(from,
                    rules_.allow_group_from(joined_by(with_agreement_, ticket), ages_with(ticket)));
  }
  return search.reached(from);
}

bool open_match::could_take(match_search& search, candidate ticket) const {
  for (std::size_t index = 0; index < teams_.size(); ++index) {
    ++search.work;
    if (has_seat_for(search, ticket, index)) return welcomes(search, ticket);
  }
  return false;
}

void open_match::add(candidate newcomer, std::size_t index) {
  teams_[index].members.push_back(newcomer);
  with_agreement_.push_back(newcomer);
}

void open_match::remove(ticket_serial newcomer) {
  const auto is_it = [&](candidate member) { return member.ticket->serial == newcomer; };
  for (team& side : teams_) std::erase_if(side.members, is_it);
  std::erase_if(with_agreement_, is_it);
}

lineup open_match::line_up_newcomers(const std::string& region) const {
  lineup made{.region = region, .attributes = rules_.agreed(with_agreement_)};
  made.teams.reserve(teams_.size());
  for (std::size_t index = 0; index < teams_.size(); ++index) {
    const candidates added = teams_[index].newcomers();
    made.teams.push_back(
        {.name = mode_.teams[index].name,
         .seats = seats_for_team(mode_, seats_, region, added, teams_[index].role_seats)});
  }
  return made;
}

}  // namespace greenroom
