#include "tests/promises/hall_checks.hpp"

#include <algorithm>
#include <set>

#include "tests/promises/findings.hpp"
#include "tests/promises/ticket_story.hpp"

namespace greenroom {
namespace {

/// Whether any ticket of the player's for a private hall lists the idol that they hold.
bool has_listed_in_private(const history& seen, const seen_player& player) {
  return std::ranges::any_of(seen.requests, [&](const auto& entry) {
    const ticket_request& request = entry.second;
    const auto own = std::ranges::find(request.players, player.id, &player_request::id);
    return (request.is_private || !request.code.empty()) && own != request.players.end() &&
           std::ranges::count(own->idols, player.idol) > 0;
  });
}

struct hall_sighting {
  moment asked{};
  moment answered{};
  const seen_hall* hall = nullptr;
};

/// By hall, whether it was asked for or came inside a ticket.
std::map<std::string, std::vector<hall_sighting>> hall_sightings(const history& seen) {
  std::map<std::string, std::vector<hall_sighting>> all;
  for (const exchange_seen& one : seen.exchanges) {
    const auto* ticket = std::get_if<seen_ticket>(&one.answer);
    if (ticket == nullptr || !ticket->hall) continue;
    all[ticket->hall->id].push_back({one.asked, one.answered, &*ticket->hall});
  }
  for (const hall_exchange& one : seen.hall_exchanges) {
    if (const auto* hall = std::get_if<seen_hall>(&one.answer)) {
      all[hall->id].push_back({one.asked, one.answered, hall});
    }
  }
  return all;
}

template <class Test>
bool under_some_rules(const history& seen, const std::string& mode, Test holds) {
  return std::ranges::any_of(seen.rules, [&](const rules_era& era) {
    return era.rules.modes.contains(mode) && holds(era.rules.modes.at(mode));
  });
}

void check_members(const history& seen, const seen_hall& hall, findings& found) {
  std::set<std::string> players;
  std::set<std::string> idols;
  for (const seen_hall::member& member : hall.members) {
    found.unless(players.insert(member.id).second, "{} is in hall {} twice", member.id, hall.id);
    found.unless(member.idol.empty() || idols.insert(member.idol).second, "hall {} has {} twice",
                 hall.id, member.idol);
  }
  const auto has_room = [&](const mode_rules& mode) {
    const auto in = [&](std::string_view team) {
      return std::ranges::count(hall.members, team, &seen_hall::member::team);
    };
    const auto watching = in("spectators");
    return watching <= mode.hall.spectators && std::ssize(players) - watching <= mode.hall.size &&
           std::ranges::all_of(mode.teams,
                               [&](const team_rules& team) { return in(team.name) <= team.max; });
  };
  found.unless(under_some_rules(seen, hall.mode, has_room), "hall {} is overfull", hall.id);
  found.unless(hall.code.empty() || players.contains(hall.master), "hall {} has no master",
               hall.id);
}

void check_hall_match(const history& seen, const std::map<std::string, ticket_story>& stories,
                      const seen_match& match, findings& found) {
  seen_team team{.bots = match.teams.at(0).bots};
  for (const seen_team& side : match.teams)
    team.players.insert(team.players.end(), side.players.begin(), side.players.end());
  bool is_public = true;
  duration oldest{};
  for (const seen_player& player : team.players) {
    const ticket_request& request = seen.requests.at(player.ticket);
    const seen_ticket* ending = stories.at(player.ticket).ending;
    const duration waited = ending != nullptr ? ending->waited : duration::max();
    oldest = std::max(oldest, waited);
    is_public = !request.is_private && request.code.empty();

    const auto& list = std::ranges::find(request.players, player.id, &player_request::id)->idols;
    const auto changed = seen.changed_idols.find(player.id);
    const bool has_changed = changed != seen.changed_idols.end();
    const bool is_listed =
        list.empty() ? player.idol.empty() : std::ranges::count(list, player.idol) > 0;
    const bool may_have_kept = !is_public && (list.empty() || !request.party.empty());
    found.unless(is_listed || (has_changed && changed->second.contains(player.idol)) ||
                     (may_have_kept && has_listed_in_private(seen, player)),
                 "in match {}, {} has an idol that they did not list", match.id, player.id);
    if (!is_public || has_changed || list.empty() || list.front() == player.idol) continue;
    found.unless(std::ranges::count(team.players, list.front(), &seen_player::idol) > 0,
                 "in match {}, {} gave up an idol that nobody has", match.id, player.id);
    const auto was_patient = [&](const mode_rules& mode) {
      return waited >= mode.hall.idol_patience;
    };
    found.unless(request.players.size() > 1 || under_some_rules(seen, match.mode, was_patient),
                 "in match {}, {} gave up an idol before idol_patience", match.id, player.id);
  }

  const auto may_start = [&](const mode_rules& mode) {
    const std::size_t humans = team.players.size();
    if (team.bots == 0) {
      return humans == mode.hall.size ||
             (humans >= mode.teams[0].min && oldest >= mode.teams[0].after);
    }
    return mode.bots && humans >= mode.bots->min_humans && oldest >= mode.bots->after;
  };
  found.unless(!is_public || under_some_rules(seen, match.mode, may_start),
               "match {} started short too soon", match.id);
}

/// A round has the members of the hall as it last stood, where a client saw that.
void check_round(const history& seen, const ticket_story& story, findings& found) {
  const seen_match& match = *story.ending->match;
  for (const auto& [in, ticket] : story.sightings) {
    // Without a server, a ticket is reserved and then matched in one step.
    if (!ticket->hall || ticket->hall->code.empty() || ticket->version + 2 != story.ending->version)
      continue;
    const seen_hall& hall = *ticket->hall;
    const bool needs_ready = !under_some_rules(
        seen, hall.mode, [](const mode_rules& mode) { return !mode.hall.require_ready; });
    found.unless(match.settings == hall.settings, "match {} lacks the settings of its hall",
                 match.id);
    for (const seen_hall::member& member : hall.members) {
      const auto team = std::ranges::find(match.teams, member.team, &seen_team::name);
      const bool watches = team == match.teams.end();
      const std::vector<seen_player>& side = watches ? match.spectators : team->players;
      const auto seat = std::ranges::find(side, member.id, &seen_player::id);
      const bool is_present = member.state == member_state::present;
      found.unless(is_present == (seat != side.end()), "match {} is wrong about {}, who was {}",
                   match.id, member.id, to_string(member.state));
      if (seat == side.end()) continue;
      found.unless(seat->idol == member.idol, "in match {}, {} lost their idol", match.id,
                   member.id);
      found.unless(member.ready || watches || !needs_ready,
                   "match {} began though {} was not ready", match.id, member.id);
      found.unless(!watches || !seat->rating, "in match {}, the spectator {} has a rating",
                   match.id, member.id);
    }
  }
}

/// For one version and the next.
void check_lobby_step(const seen_hall& before, const seen_hall& after, findings& found) {
  for (const seen_hall::member& member : after.members) {
    found.unless(
        !before.locked || std::ranges::count(before.members, member.id, &seen_hall::member::id) > 0,
        "{} came into hall {} while it was locked", member.id, after.id);
    found.unless(before.settings == after.settings || !member.ready,
                 "{} stayed ready for new settings in hall {}", member.id, after.id);
  }
}

void check_bars(const history& seen, const std::map<std::string, ticket_story>& stories,
                findings& found) {
  for (const auto& [id, story] : stories) {
    for (const auto& [in, ticket] : story.sightings) {
      for (const hall_bar& bar : seen.hall_bars) {
        if (!ticket->hall || ticket->hall->id != bar.hall || in->asked <= bar.answered) continue;
        found.unless(
            std::ranges::count(ticket->hall->members, bar.player, &seen_hall::member::id) == 0,
            "{} is in hall {}, which has barred them", bar.player, bar.hall);
      }
    }
  }
}

void check_hall_story(const std::vector<hall_sighting>& sightings, findings& found) {
  for (const hall_sighting& one : sightings) {
    for (const hall_sighting& other : sightings) {
      const seen_hall& a = *one.hall;
      const seen_hall& b = *other.hall;
      found.unless(a.version != b.version || a == b, "hall {} had two states at version {}", a.id,
                   a.version);
      found.unless(one.answered >= other.asked || a.version <= b.version,
                   "hall {} went back from version {} to {}", a.id, a.version, b.version);
      if (a.version >= b.version || b.members.empty()) continue;
      if (a.version + 1 == b.version) check_lobby_step(a, b, found);
      found.unless(!a.members.empty(), "hall {} came back from its end", a.id);
      found.unless(a.code == b.code && a.round <= b.round, "hall {} lost its code or a round",
                   a.id);
    }
  }
}

}  // namespace

breaches check_hall_rules(const history& seen) {
  findings found;
  for (const auto& [id, sightings] : hall_sightings(seen)) {
    for (const hall_sighting& one : sightings) check_members(seen, *one.hall, found);
  }
  const auto stories = stories_of(seen);
  const auto is_hall = [](const mode_rules& mode) { return mode.kind == mode_kind::hall; };
  for (const auto& [id, story] : stories) {
    if (story.ending == nullptr || !story.ending->match) continue;
    const seen_match& match = *story.ending->match;
    if (!under_some_rules(seen, match.mode, is_hall)) continue;
    check_hall_match(seen, stories, match, found);
    check_round(seen, story, found);
  }
  check_bars(seen, stories, found);
  return found.list();
}

breaches check_hall_replies(const history& seen) {
  findings found;
  for (const exchange_seen& one : seen.exchanges) {
    const auto* ticket = std::get_if<seen_ticket>(&one.answer);
    if (ticket == nullptr || !ticket->hall) continue;
    const ticket_request& request = seen.requests.at(one.ticket);
    for (const player_request& player : request.players) {
      const auto seat = std::ranges::find(ticket->hall->members, player.id, &seen_hall::member::id);
      found.unless(seat != ticket->hall->members.end() && seat->state != member_state::playing,
                   "{} is seated in hall {}, which lacks it", one.ticket, ticket->hall->id);
    }
    found.unless(request.is_private || request.code == ticket->hall->code,
                 "{} is seated in hall {}, which is not the one it asked for", one.ticket,
                 ticket->hall->id);
  }
  for (const auto& [id, sightings] : hall_sightings(seen)) check_hall_story(sightings, found);

  std::map<std::pair<std::string, std::uint32_t>, seen_match> match_of_round;
  std::map<std::string, std::pair<std::string, std::uint32_t>> round_of_match;
  for (const hall_exchange& one : seen.hall_exchanges) {
    const auto* match = std::get_if<seen_match>(&one.answer);
    if (match == nullptr) continue;
    const std::pair round{one.hall, one.round};
    found.unless(match_of_round.emplace(round, *match).first->second == *match,
                 "round {} of hall {} is two matches", one.round, one.hall);
    found.unless(round_of_match.emplace(match->id, round).first->second == round,
                 "match {} is two rounds", match->id);
  }
  return found.list();
}

}  // namespace greenroom
