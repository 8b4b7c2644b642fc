#include "core/matching/explain/headcount.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/matching/explain/blame.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {
namespace {

std::string list_in_words(std::vector<std::string> items) {
  if (items.size() == 1) return items.front();
  const std::string last = std::move(items.back());
  items.pop_back();
  return fmt::format("{} and {}", fmt::join(items, ", "), last);
}

}  // namespace

headcount::headcount(const mode_rules& mode, const seating& seats, const entrant& ticket,
                     cluster_time oldest, cluster_time now)
    : mode_{mode}, seats_{seats}, present_(seats.demands.size()), own_players_{ticket.size()} {
  const bool has_bots = mode.bots && now - oldest >= mode.bots->after;
  for (const seating::demand& wanted : seats.demands) {
    int needed = 0;
    for (std::size_t team = 0; team < mode.teams.size(); ++team) {
      int taken = least_size_of(mode.teams[team], match_ages{oldest, ticket.since}, now) -
                  mode.teams[team].max;
      for (std::size_t role = 0; const int of_role : seats.teams[team].seats) {
        taken += (wanted.roles >> role++ & 1U) != 0 ? of_role : 0;
      }
      needed += std::max(0, taken);
    }
    lacking_.push_back(has_bots ? 0 : needed);
  }
  if (has_bots) lacking_.front() = seats.fewest;
  add(ticket);
}

void headcount::add(const entrant& other) {
  for (std::size_t i = 0; i < lacking_.size(); ++i) {
    int players = 0;
    for (std::size_t player = 0; player < other.player_count; ++player) {
      players += (roles_of(other, player) & seats_.demands[i].roles) != 0 ? 1 : 0;
    }
    present_[i] += players;
    // A party that refuses fill settles a whole team.
    lacking_[i] -= players + (other.fill ? 0 : seats_.largest_team - other.size());
  }
}

role_set headcount::wanted_roles() const {
  role_set wanted = 0;
  int by_role = 0;
  for (std::size_t i = 1; i < lacking_.size(); ++i) {
    if (lacking_[i] <= 0 || !std::has_single_bit(seats_.demands[i].roles)) continue;
    wanted |= seats_.demands[i].roles;
    by_role += lacking_[i];
  }
  if (lacking_.front() > by_role) return seats_.demands.front().roles;
  for (std::size_t i = 1; wanted == 0 && i < lacking_.size(); ++i) {
    if (lacking_[i] > 0) wanted = seats_.demands[i].roles;
  }
  return wanted;
}

bool headcount::could_use(const entrant& other) const {
  const role_set wanted = wanted_roles();
  for (std::size_t player = 0; player < other.player_count; ++player) {
    if (wanted == 0 || (roles_of(other, player) & wanted) != 0) return true;
  }
  return false;
}

bool headcount::lacks_roles() const {
  return is_short() && wanted_roles() != seats_.demands.front().roles;
}

std::string headcount::players_of_kind(int count, role_set roles) const {
  std::vector<std::string_view> names;
  for (std::size_t role = 0; role < seats_.roles.size(); ++role) {
    const std::string_view name = seats_.roles[role];
    if ((roles >> role & 1U) != 0 && !name.empty() && std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  std::string players = players_in_words(count, fmt::to_string(fmt::join(names, " or ")));
  if (seats_.allow_of.empty() || !std::has_single_bit(roles)) return players;
  const std::size_t team = seats_.allow_of[static_cast<std::size_t>(std::countr_zero(roles))];
  return fmt::format("{} whom team {} allows", players, mode_.teams[team].name);
}

void headcount::tell(explanation& told, bool is_over, bool saw_all) const {
  const role_set wanted = wanted_roles();
  std::vector<std::string> missing;
  std::vector<std::string> there;
  int offers = 0;
  for (std::size_t i = 1; i < lacking_.size(); ++i) {
    const role_set roles = seats_.demands[i].roles;
    const bool is_one = std::has_single_bit(roles);
    if (is_one && present_[i] > 0) there.push_back(players_of_kind(present_[i], roles));
    if (is_one) offers += present_[i];
    const bool is_named = is_one || (roles == wanted && missing.empty());
    if (!lacks_roles() || lacking_[i] <= 0 || !is_named) continue;
    missing.push_back(players_of_kind(lacking_[i], roles));
    const std::string& role = seats_.roles[static_cast<std::size_t>(std::countr_zero(roles))];
    told.blamed.push_back({.rule = role.empty() ? "allow" : "roles", .role = is_one ? role : ""});
  }

  if (lacks_roles()) {
    told.say(fmt::format("{} {} ({}).", is_over ? "The ticket lacked" : "Waiting for",
                         list_in_words(missing), told.blamed.back().rule));
  } else {
    const std::string more = players_in_words(lacking_.front(), "more");
    told.say(is_over
                 ? fmt::format("There were too few players in range: the ticket needed {}.", more)
                 : fmt::format("Waiting for {}.", more));
  }
  if (present_.front() == own_players_) return;
  const bool is_by_role = seats_.allow_of.empty() && !there.empty();
  const bool overlap = is_by_role && offers > present_.front();
  told.say(fmt::format(
      "{}, {} {} in range{}.", saw_all ? "With its own" : "Of the nearest tickets alone",
      is_by_role && !overlap ? list_in_words(there) : players_in_words(present_.front()),
      is_over ? "were" : "are", overlap ? ", who can stand for " + list_in_words(there) : ""));
}

role_set roles_of(const entrant& ticket, std::size_t player) {
  role_set roles = 0;
  for (std::size_t option = 0; option < ticket.option_count(); ++option) {
    roles |= candidate{ticket, option}.offers()[player].roles;
  }
  return roles;
}

}  // namespace greenroom
