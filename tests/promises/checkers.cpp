#include "tests/promises/checkers.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "tests/promises/act_checks.hpp"
#include "tests/promises/explanation_checks.hpp"
#include "tests/promises/findings.hpp"
#include "tests/promises/hall_checks.hpp"
#include "tests/promises/match_checks.hpp"
#include "tests/promises/party_checks.hpp"
#include "tests/promises/ticket_story.hpp"

namespace greenroom {
namespace {

using story_map = std::map<std::string, ticket_story>;

/// Longer than a node holds a request through a takeover, or a failing call to the journal takes.
constexpr moment longest_answer = 5s;

std::string ending_of(const seen_ticket& ticket) {
  return fmt::format("{} {}", to_string(ticket.state),
                     ticket.match ? ticket.match->id : ticket.reason);
}

bool share_a_player(const ticket_request& one, const ticket_request& other) {
  return std::ranges::find_first_of(one.players, other.players, {}, &player_request::id,
                                    &player_request::id) != one.players.end();
}

void check_match_is_whole(const history& seen, const story_map& stories, const seen_match& match,
                          findings& found) {
  std::map<std::string, std::size_t> seats_of_ticket;
  std::set<std::string> players;
  for (const seen_player& player : match.everybody()) {
    ++seats_of_ticket[player.ticket];
    found.unless(players.insert(player.id).second, "{} is in match {} twice", player.id, match.id);
  }
  for (const auto& [id, seats] : seats_of_ticket) {
    const auto request = seen.requests.find(id);
    found.unless(request != seen.requests.end() && request->second.players.size() == seats,
                 "match {} does not have the players of ticket {}", match.id, id);
    const auto story = stories.find(id);
    if (story == stories.end() || story->second.ending == nullptr) continue;
    const seen_ticket& ending = *story->second.ending;
    found.unless(ending.match == match, "match {} has ticket {}, which ended as {}", match.id, id,
                 ending_of(ending));
  }
}

void check_refusal(const history& seen, const story_map& stories, const std::string& id,
                   const ticket_story::error_reply& reply, findings& found) {
  const ticket_story& story = stories.at(id);
  const std::string& error = reply.error->error;
  if (error == "too_late") {
    // Nothing is known of a ticket that no client ever saw.
    found.unless(!story.was_acknowledged() ||
                     (story.ending != nullptr && story.ending->state == ticket_state::matched),
                 "a cancel of {} was too late, but it was not matched", id);
  } else if (error == "unknown_ticket" && reply.in->is == exchange_seen::kind::cancel) {
    found.unless(!story.was_acknowledged(), "{} was unknown to a cancel, yet it existed", id);
  } else if (error == "id_in_use") {
    found.unless(story.cancel_was_sent && !story.was_acknowledged(), "{} was not in use", id);
  } else if (error == "player_busy") {
    const std::string& culprit = reply.error->ticket;
    const auto other = stories.find(culprit);
    // Only the refusal says whom a party's ticket would have had.
    ticket_request wanted = seen.requests.at(id);
    if (!wanted.party.empty()) wanted.players = {{.id = reply.error->player}};
    found.unless(culprit != id && seen.requests.contains(culprit) &&
                     share_a_player(wanted, seen.requests.at(culprit)) &&
                     (other == stories.end() || other->second.seen_ended >= reply.in->asked),
                 "{} was refused because of {}, which did not hold its player", id, culprit);
  }
}

}  // namespace

breaches check_no_lost_ticket(const history& seen) {
  findings found;
  found.add(check_feed(seen));
  for (const auto& [id, story] : stories_of(seen)) {
    if (!story.was_acknowledged()) continue;
    for (const auto& [in, error] : story.errors) {
      found.unless(error->error != "unknown_ticket" || in->asked <= story.acknowledged,
                   "{} was acknowledged, then unknown", id);
    }
    found.unless(story.ending != nullptr, "{} was acknowledged, and never ended", id);
    if (story.ending == nullptr) continue;
    found.unless(story.ending->match || !story.ending->reason.empty(), "{} ended with no reason",
                 id);
    for (const auto& [in, ticket] : story.sightings) {
      found.unless(!has_ended(ticket->state) || ending_of(*ticket) == ending_of(*story.ending),
                   "{} ended twice: {}, and {}", id, ending_of(*story.ending), ending_of(*ticket));
    }
  }
  return found.list();
}

breaches check_no_double_booking(const history& seen) {
  findings found;
  found.add(check_servers(seen));
  found.add(check_one_party_each(seen));
  const story_map stories = stories_of(seen);
  std::map<std::string, std::vector<story_map::const_iterator>> tickets_of_player;
  std::map<std::string, std::string> match_of_ticket;

  for (auto entry = stories.begin(); entry != stories.end(); ++entry) {
    const auto& [id, story] = *entry;
    if (!story.was_acknowledged()) continue;
    for (const player_request& player : seen.requests.at(id).players) {
      for (const auto& other : tickets_of_player[player.id]) {
        found.unless(other->second.last_live <= story.acknowledged ||
                         story.last_live <= other->second.acknowledged,
                     "{} had tickets {} and {} at once", player.id, other->first, id);
      }
      tickets_of_player[player.id].push_back(entry);
    }

    for (const auto& [in, ticket] : story.sightings) {
      if (ticket->state != ticket_state::matched) continue;
      const seen_match& match = ticket->match.value();
      if (has_backfill(seen, match)) continue;
      check_match_is_whole(seen, stories, match, found);
      bool has_this_ticket = false;
      for (const seen_player& player : match.everybody()) {
        has_this_ticket = has_this_ticket || player.ticket == id;
        const std::string& first = match_of_ticket.emplace(player.ticket, match.id).first->second;
        found.unless(first == match.id, "{} is in matches {} and {}", player.ticket, first,
                     match.id);
      }
      found.unless(has_this_ticket, "{} was given match {}, and is not in it", id, match.id);
    }
  }
  return found.list();
}

breaches check_truthful_replies(const history& seen) {
  findings found;
  found.add(check_hall_replies(seen));
  found.add(check_party_replies(seen));
  found.add(check_results(seen));
  found.add(check_acts_are_told(seen));
  found.add(check_explanations(seen));
  const story_map stories = stories_of(seen);
  for (const auto& entry : stories) {
    const std::string& id = entry.first;
    const ticket_story& story = entry.second;
    story.for_each_ordered_pair([&](const seen_ticket& earlier, const seen_ticket& later) {
      found.unless(later.version >= earlier.version, "{} went back from version {} to {}", id,
                   earlier.version, later.version);
    });

    std::map<std::uint32_t, ticket_state> state_at;
    int creations = 0;
    for (const auto& [in, ticket] : story.sightings) {
      creations += ticket->created ? 1 : 0;
      found.unless(state_at.emplace(ticket->version, ticket->state).first->second == ticket->state,
                   "{} had two states at version {}", id, ticket->version);
      found.unless(in->is != exchange_seen::kind::cancel ||
                       (has_ended(ticket->state) && story.ending->state != ticket_state::matched),
                   "a cancel of {} succeeded, but it went on", id);
    }
    found.unless(creations <= 1, "{} was created {} times", id, creations);
    for (const auto& reply : story.errors) check_refusal(seen, stories, id, reply, found);
  }
  return found.list();
}

breaches check_no_lost_place(const history& seen) {
  findings found;
  found.add(check_cooldowns(seen));
  for (const auto& entry : stories_of(seen)) {
    const std::string& id = entry.first;
    const ticket_story& story = entry.second;
    const auto check_order = [&](const seen_ticket& earlier, const seen_ticket& later) {
      found.unless(later.waited >= earlier.waited, "{} had waited {} ms, then {} ms", id,
                   earlier.waited.count(), later.waited.count());
    };
    story.for_each_ordered_pair(check_order);
    if (story.ending == nullptr) continue;
    for (const auto& [in, ticket] : story.sightings) check_order(*ticket, *story.ending);

    if (story.ending->reason != "timeout" && story.ending->reason != "no_capacity") continue;
    const bool waited_it_out = std::ranges::any_of(seen.rules, [&](const rules_era& era) {
      const auto mode = era.rules.modes.find(seen.requests.at(id).mode);
      return mode == era.rules.modes.end() || story.ending->waited >= mode->second.timeout;
    });
    found.unless(waited_it_out, "{} timed out after {} ms", id, story.ending->waited.count());
  }
  return found.list();
}

breaches check_nothing_left_behind(const history& seen) {
  findings found;
  found.unless(!seen.final_counts.empty(), "no node gave its counts");
  for (const auto& [node, counts] : seen.final_counts) {
    for (const auto& [name, count] : counts) {
      found.unless(count == 0, "node {} still has {} {}", node, count, name);
    }
  }
  return found.list();
}

breaches check_matching_goes_on(const history& seen) {
  findings found;
  const story_map stories = stories_of(seen);
  for (const std::string& id : seen.must_match) {
    const auto story = stories.find(id);
    found.unless(story != stories.end() && story->second.ending != nullptr &&
                     story->second.ending->state == ticket_state::matched,
                 "{} had a partner, and was not matched", id);
  }
  for (const exchange_seen& one : seen.exchanges) {
    found.unless(!one.node_was_up || one.answered - one.asked - one.lost_by_clock <= longest_answer,
                 "a running node left a request about {} hanging from {} to {} ms", one.ticket,
                 one.asked / 1ms, one.answered / 1ms);
  }
  return found.list();
}

breaches check_promises(const history& seen) {
  using checker = breaches (*)(const history&);
  constexpr std::array<std::pair<const char*, checker>, 7> promises{{
      {"No lost ticket", check_no_lost_ticket},
      {"No double booking", check_no_double_booking},
      {"No broken rule", check_no_broken_rule},
      {"Truthful replies", check_truthful_replies},
      {"No lost place", check_no_lost_place},
      {"Nothing left behind", check_nothing_left_behind},
      {"Matching goes on", check_matching_goes_on},
  }};
  breaches all;
  for (const auto& [promise, check] : promises) {
    for (const std::string& breach : check(seen)) {
      all.push_back(fmt::format("{}: {}", promise, breach));
    }
  }
  return all;
}

}  // namespace greenroom
