#include "tests/promises/match_checks.hpp"

#include <algorithm>
#include <set>

#include "tests/promises/findings.hpp"
#include "tests/promises/ticket_story.hpp"

namespace greenroom {
namespace {

const mode_rules& first_rules_of(const history& seen, const seen_match& match) {
  return seen.rules.front().rules.modes.at(match.mode);
}

/// Every sighting of a committed match, by clients and by servers.
std::vector<match_exchange> match_sightings(const history& seen) {
  std::vector<match_exchange> all =
      seen.studio ? seen.studio->exchanges : std::vector<match_exchange>{};
  for (const exchange_seen& one : seen.exchanges) {
    const auto* ticket = std::get_if<seen_ticket>(&one.answer);
    if (ticket != nullptr && ticket->match)
      all.push_back({{}, one.asked, one.answered, *ticket->match});
  }
  return all;
}

std::set<std::string> tickets_seated_in(const seen_match& match) {
  std::set<std::string> tickets;
  for (const seen_team& team : match.teams) {
    for (const seen_player& player : team.players) tickets.insert(player.ticket);
  }
  return tickets;
}

void check_roster(const history& seen, const seen_match& match, findings& found) {
  const mode_rules& mode = first_rules_of(seen, match);
  std::set<std::string> players;
  std::set<std::string> blocked;
  for (std::size_t index = 0; index < match.teams.size(); ++index) {
    const seen_team& team = match.teams[index];
    found.unless(team.players.size() + team.bots <= mode.teams.at(index).max,
                 "match {} has a player too many", match.id);
    for (const seen_player& player : team.players) {
      found.unless(players.insert(player.id).second, "{} is in match {} twice", player.id,
                   match.id);
      const ticket_request& request = seen.requests.at(player.ticket);
      const auto& blocks =
          std::ranges::find(request.players, player.id, &player_request::id)->blocks;
      blocked.insert(blocks.begin(), blocks.end());
      for (const named_rule& rule : mode.same) {
        const std::string& name = rule.attribute;
        found.unless(request.attributes.at(name) == match.attributes.at(name),
                     "in match {}, {} differs in {}", match.id, player.id, name);
      }
    }
  }
  for (const std::string& player : players) {
    found.unless(!blocked.contains(player), "in match {}, somebody blocks {}", match.id, player);
  }
}

}  // namespace

bool has_backfill(const history& seen, const seen_match& match) {
  if (seen.rules.empty()) return false;
  const auto& modes = seen.rules.front().rules.modes;
  return modes.contains(match.mode) && modes.at(match.mode).backfill;
}

breaches check_feed(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  std::map<std::string, std::vector<std::string>> milestones;
  for (std::uint64_t expected = 1; const seen_event& event : seen.studio->events) {
    found.unless(event.number == expected, "the feed gave event {} for {}", event.number, expected);
    expected = event.number + 1;
    if (event.type == "ticket_matched") {
      milestones[event.ticket].push_back(event.type + " " + event.match);
    } else if (event.type == "ticket_created" || event.type == "ticket_cancelled" ||
               event.type == "ticket_expired") {
      milestones[event.ticket].push_back(event.type);
    }
  }
  for (const auto& [id, story] : stories_of(seen)) {
    if (story.ending == nullptr) continue;
    std::string ending = fmt::format("ticket_{}", to_string(story.ending->state));
    if (story.ending->match) ending += " " + story.ending->match->id;
    found.unless(milestones[id] == std::vector<std::string>{"ticket_created", ending},
                 "the feed tells {} as {}", id, fmt::join(milestones[id], ", "));
  }
  return found.list();
}

breaches check_servers(const history& seen) {
  findings found;
  for (const exchange_seen& one : seen.exchanges) {
    const auto* ticket = std::get_if<seen_ticket>(&one.answer);
    found.unless(ticket == nullptr || !ticket->has_early_address,
                 "{} saw an address before its commit", one.ticket);
  }
  if (!seen.studio) return found.list();

  const auto& allocated_to = seen.studio->allocated_to;
  std::map<std::string, std::string> published;
  for (const match_exchange& one : match_sightings(seen)) {
    const seen_match& match = one.match;
    found.unless(published.emplace(match.id, match.server).first->second == match.server,
                 "match {} has two servers", match.id);
    const auto origin = allocated_to.find(match.server);
    found.unless(first_rules_of(seen, match).allocator_in(match.region) == nullptr
                     ? match.server.empty()
                     : origin != allocated_to.end() && origin->second == match.id,
                 "match {} lacks a server of its own", match.id);
  }

  std::set<std::string> accounted_for;
  for (const seen_event& event : seen.studio->events) {
    if (event.type == "match_started" || event.type == "server_unused")
      accounted_for.insert(event.match);
    const auto match = published.find(event.match);
    found.unless(event.type != "server_unused" || match == published.end() ||
                     (!event.server.empty() && event.server != match->second),
                 "the server of match {} was reported as unused", event.match);
  }
  for (const auto& [server, match] : allocated_to) {
    found.unless(accounted_for.contains(match), "{} was allocated for {}, and never reported",
                 server, match);
  }
  return found.list();
}

breaches check_backfill(const history& seen) {
  findings found;
  std::map<std::string, std::vector<match_exchange>> sightings_of;
  for (match_exchange& one : match_sightings(seen)) {
    if (has_backfill(seen, one.match)) sightings_of[one.match.id].push_back(std::move(one));
  }
  const auto stories = stories_of(seen);
  for (const auto& [id, sightings] : sightings_of) {
    std::map<std::string, std::string> side_of;
    for (const match_exchange& one : sightings) {
      check_roster(seen, one.match, found);
      for (const seen_team& team : one.match.teams) {
        for (const seen_player& player : team.players) {
          found.unless(side_of.emplace(player.id, team.name).first->second == team.name,
                       "in match {}, {} changed sides", id, player.id);
        }
      }
      const std::set<std::string> seated = tickets_seated_in(one.match);
      for (const std::string& ticket : seated) {
        const seen_ticket* ending = stories.at(ticket).ending;
        found.unless(ending == nullptr || (ending->match && ending->match->id == id),
                     "match {} has ticket {}, which ended otherwise", id, ticket);
      }
      if (one.is != match_exchange::kind::stop_backfill && one.is != match_exchange::kind::result)
        continue;
      for (const match_exchange& later : sightings) {
        found.unless(later.asked <= one.answered ||
                         std::ranges::includes(seated, tickets_seated_in(later.match)),
                     "match {} took somebody after it was closed", id);
      }
    }
  }
  return found.list();
}

breaches check_cooldowns(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  const auto stories = stories_of(seen);
  std::map<std::string, std::vector<std::string>> offers_to;
  std::map<std::string, std::string> match_of;
  for (const seen_event& event : seen.studio->events) {
    if (event.type == "ticket_accepting") offers_to[event.ticket].push_back(event.match);
    if (event.type == "ticket_matched") match_of[event.ticket] = event.match;
    if (event.type != "cooldown_started" || !event.by.empty()) continue;
    if (seen.studio->leavers.contains({match_of[event.ticket], event.player})) continue;
    const std::vector<std::string>& offers = offers_to[event.ticket];
    found.unless(!offers.empty(), "{} was penalised without a ready check", event.player);
    // Backfill can offer one match twice, and then an answer may have been to either offer.
    if (offers.empty() || std::ranges::count(offers, offers.back()) > 1 ||
        stories.at(event.ticket).cancel_was_sent)
      continue;
    const auto is_their_yes = [&](const answer_sent& answer) {
      return answer.accept && answer.is_acknowledged && answer.ticket == event.ticket &&
             answer.player == event.player && answer.match == offers.back();
    };
    const seen_ticket* ending = stories.at(event.ticket).ending;
    // To break up a party in a ready check is to decline, whatever one has answered.
    const bool may_have_left = !seen.requests.at(event.ticket).party.empty() && ending != nullptr &&
                               ending->reason == "declined";
    found.unless(may_have_left || std::ranges::none_of(seen.answers, is_their_yes),
                 "{} accepted, and was penalised", event.player);
    found.unless(ending == nullptr || ending->reason == "declined" ||
                     ending->reason == "no_answer" || ending->reason == "lease_expired",
                 "{} was penalised, though {} ended otherwise", event.player, event.ticket);
  }
  return found.list();
}

breaches check_results(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  std::set<std::string> voided;
  for (const seen_event& event : seen.studio->events) {
    if (event.type == "match_voided")
      found.unless(voided.insert(event.match).second, "match {} was voided twice", event.match);
  }
  std::map<std::string, std::vector<std::string>> rated_by;
  for (const match_exchange& one : seen.studio->exchanges) {
    if (one.is != match_exchange::kind::result || voided.contains(one.match.id)) continue;
    found.unless(rated_by.emplace(one.match.id, one.rated).first->second == one.rated,
                 "match {} has two results", one.match.id);
  }
  std::map<std::string, std::uint32_t> expected;
  for (const auto& [match, players] : rated_by) {
    for (const std::string& player : players) ++expected[player];
  }
  for (const auto& [player, games] : seen.studio->games_of) {
    const std::uint32_t results = expected[player];
    found.unless(games == results, "{} was rated {} times for {} results", player, games, results);
  }
  found.unless(expected.size() == seen.studio->games_of.size(), "a rating was lost");
  return found.list();
}

}  // namespace greenroom
