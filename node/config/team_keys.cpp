#include <algorithm>

#include <fmt/format.h>

#include "core/counted.hpp"
#include "core/matching/tickets/seating.hpp"
#include "node/config/value_readers.hpp"

namespace greenroom {
namespace {

/// Stands for the `after` that a range leaves out, until `settle_gathering`.
constexpr duration left_out = duration::min();

/// Sets `min`, and how it falls to that. The team has its `max`, and `most` is what the file gave.
void read_least_size(const setting& least, std::uint16_t lowest, int most, team_rules& team) {
  const int start = (least.is_table() ? least.require("start") : least).players(lowest);
  if (start > most) least.reject("can never make a match: min is above max");
  team.min = static_cast<std::uint16_t>(start);
  if (!least.is_table()) return;
  team.empty_seats = read_falling_size(least, lowest, team.max);
  team.min = static_cast<std::uint16_t>(team.max - team.empty_seats->steps.back().value);
}

void read_size(const setting& size, team_rules& team) {
  if (!size.is_table()) {
    team.min = team.max = size.players(1);
    return;
  }
  const setting* least = size.find("min");
  const setting* most = size.find("max");
  if (const setting* multiple = size.find("multiple_of")) team.multiple_of = multiple->players(1);
  const setting* after = size.find("after");
  team.after = after == nullptr ? left_out : after->span();
  size.reject_unknown_keys();
  if (least == nullptr || most == nullptr) size.reject("needs both min and max");

  // The bounds move inwards to the sizes that the team can really have.
  team.max = most->players(1) - most->players(1) % team.multiple_of;
  read_least_size(*least, 0, most->players(1), team);
  team.min += (team.multiple_of - team.min % team.multiple_of) % team.multiple_of;
  if (team.min > team.max || team.max == 0) {
    size.reject(fmt::format("can never make a match: no size from min to max is a multiple of {}",
                            team.multiple_of));
  }
}

/// A team without a size has as many seats as its roles.
team_rules read_team(const setting* size, const setting* roles) {
  team_rules team;
  if (size != nullptr) read_size(*size, team);
  if (roles == nullptr) return team;

  int seats = 0;
  for (const setting& role : roles->entries()) seats += team.roles[role.key()] = role.players(1);
  if (seats == 0 || seats > max_match_players) {
    roles->reject(fmt::format("must have from 1 to {} seats", max_match_players));
  }
  if (size == nullptr) team.min = team.max = static_cast<std::uint16_t>(seats);
  if (seats != team.max) {
    roles->reject(fmt::format("can never make a match: the roles have {}, and the team {}",
                              counted(seats, "seat"), team.max));
  }
  return team;
}

/// Adds `count` teams. Several of one name are numbered, and so are teams without a name.
void add_teams(const team_rules& team, int count, const setting& source, mode_rules& mode) {
  for (int copy = 1; copy <= count; ++copy) {
    std::string name = team.name;
    if (name.empty()) {
      name = std::to_string(mode.teams.size() + 1);
    } else if (count > 1) {
      name += fmt::format("_{}", copy);
    }
    if (name.size() > longest_setting_name) {
      source.reject(
          fmt::format("a team's name has at most {} bytes, with its number", longest_setting_name));
    }
    if (std::ranges::count(mode.teams, name, &team_rules::name) > 0) {
      source.reject(fmt::format("two teams are named \"{}\"", name));
    }
    mode.teams.push_back(team);
    mode.teams.back().name = std::move(name);
  }
  if (seats_of(mode) > max_match_players) {
    source.reject(fmt::format("a match holds at most {} players, and these teams have {}",
                              max_match_players, seats_of(mode)));
  }
}

void read_named_teams(const setting& list, const setting* size, const setting* roles,
                      mode_rules& mode) {
  for (const setting& entry : list.list()) {
    const setting* name = entry.find("name");
    const setting* own_size = entry.find("size");
    const setting* own_roles = entry.find("roles");
    const setting* count = entry.find("count");
    const setting* allow = entry.find("allow");
    entry.reject_unknown_keys();

    team_rules team = read_team(own_size ? own_size : size, own_roles ? own_roles : roles);
    if (name != nullptr) team.name = name->name();
    if (allow != nullptr) team.allow = read_filters(*allow);
    add_teams(team, count ? count->players(1) : 1, entry, mode);
  }
  if (mode.teams.empty()) list.reject("can never make a match: there is no team");
}

void read_hall_size(const setting& size, team_rules& team) {
  if (!size.is_table()) {
    team.min = team.max = size.players(2);
    return;
  }
  const setting& least = size.require("min");
  team.max = size.require("max").players(2);
  read_least_size(least, 1, team.max, team);
  team.after =
      team.empty_seats && size.find("after") == nullptr ? left_out : size.require("after").span();
  size.reject_unknown_keys();
}

/// Those of a custom game, in which members choose their sides.
void read_hall_teams(const setting& list, mode_rules& mode) {
  for (const setting& entry : list.list()) {
    const setting* name = entry.find("name");
    const std::uint16_t size = entry.require("size").players(1);
    const setting* count = entry.find("count");
    entry.reject_unknown_keys();
    if (name != nullptr && name->name() == spectator_team)
      name->reject("is kept for those who watch; use the key spectators");
    add_teams({.name = name ? name->name() : "", .min = size, .max = size},
              count ? count->players(1) : 1, entry, mode);
  }
  if (mode.teams.size() < 2) list.reject("needs two teams or more; a hall of one team has a size");
}

void read_hall_seats(const setting& table, mode_rules& mode) {
  const setting* size = table.find("size");
  mode.teams.clear();
  if (const setting* teams = table.find("teams")) {
    if (size != nullptr) size->reject("cannot go with teams, each of which has a size");
    read_hall_teams(*teams, mode);
  } else {
    mode.teams = {{.name = "1", .min = mode.hall.size, .max = mode.hall.size}};
    if (size != nullptr) read_hall_size(*size, mode.teams.front());
  }
  mode.hall.size = static_cast<std::uint16_t>(seats_of(mode));
}

bool are_alike_and_numbered(const std::vector<team_rules>& teams) {
  team_rules expected = teams.front();
  expected.allow.clear();
  int number = 0;
  return std::ranges::all_of(teams, [&](const team_rules& team) {
    expected.name = std::to_string(++number);
    return team == expected;
  });
}

}  // namespace

void read_teams(const setting& table, mode_rules& mode) {
  if (mode.kind == mode_kind::hall) return read_hall_seats(table, mode);
  const setting* teams = table.find("teams");
  const setting* size = table.find("team_size");
  const setting* roles = table.find("roles");

  const auto default_count = static_cast<int>(std::exchange(mode.teams, {}).size());
  if (teams != nullptr && teams->is_list()) {
    read_named_teams(*teams, size, roles, mode);
  } else {
    add_teams(read_team(size, roles), teams ? teams->players(1) : default_count,
              size ? *size : table, mode);
  }
  // With two teams, one that plays short spoils the match for everybody.
  mode.fill_required = mode.teams.size() == 2;
  if (seat_kinds_of(mode).size() > max_mode_roles) {
    (roles ? *roles : *teams)
        .reject(fmt::format(
            "a mode has at most {} roles, and each allow of a team counts its roles anew",
            max_mode_roles));
  }
}

void read_spectators(const setting& value, mode_rules& mode) {
  mode.hall.spectators = value.players(0);
  if (mode.hall.size + mode.hall.spectators > max_match_players) {
    value.reject(
        fmt::format("a match holds at most {} players, with its spectators", max_match_players));
  }
}

const team_rules& read_team_name(const setting& value, const mode_rules& mode) {
  const auto found = std::ranges::find(mode.teams, value.name(), &team_rules::name);
  if (found != mode.teams.end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(mode.teams, std::back_inserter(names), &team_rules::name);
  value.reject(fmt::format("there is no such team, only {}", fmt::join(names, ", ")));
}

void settle_gathering(mode_rules& mode) {
  constexpr duration usual_gathering = 10s;
  duration gathering = std::min(usual_gathering, mode.timeout / 2);
  if (mode.bots) gathering = std::min(gathering, mode.bots->after);
  for (team_rules& team : mode.teams) {
    if (team.after != left_out) continue;
    const std::optional<widening>& falls = team.empty_seats;
    const bool starts_below_full = falls ? falls->start > 0 : team.min < team.max;
    team.after = !starts_below_full ? 0ms
                 : falls            ? std::min(gathering, falls->steps.front().after)
                                    : gathering;
  }
}

void print_teams(const mode_rules& mode, printed_keys& out) {
  if (mode.kind == mode_kind::hall && mode.teams.size() == 1)
    return out.push_back({"size", toml_value::size_of(mode.teams.front())});
  if (mode.kind == mode_kind::hall || !are_alike_and_numbered(mode.teams))
    return out.add("teams", mode.teams);
  out.add("teams", mode.teams.size());
  out.push_back({"team_size", toml_value::size_of(mode.teams.front())});
  out.add("roles", mode.teams.front().roles);
}

}  // namespace greenroom
