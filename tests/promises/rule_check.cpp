#include <algorithm>

#include <fmt/format.h>

#include "tests/promises/act_checks.hpp"
#include "tests/promises/checkers.hpp"
#include "tests/promises/hall_checks.hpp"
#include "tests/promises/match_checks.hpp"
#include "tests/promises/party_checks.hpp"
#include "tests/promises/ticket_story.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {
namespace {

/// A match in the terms of the rule checker, and when it can have been made.
struct match_on_trial {
  std::map<ticket_serial, checked_ticket> tickets;
  lineup players;
  moment earliest{};
  moment latest = moment::max();
};

match_on_trial put_on_trial(const history& seen, const std::map<std::string, ticket_story>& stories,
                            const seen_match& match) {
  // For a ticket whose end no client saw. It errs in the cluster's favour.
  constexpr duration longest_wait = 24h;

  match_on_trial trial{.players = {match.region, match.attributes}};
  std::map<std::string, ticket_serial> serials;
  for (const seen_team& team : match.teams) {
    team_lineup& side = trial.players.teams.emplace_back(team_lineup{team.name, team.bots});
    for (const seen_player& player : team.players) {
      const ticket_serial serial =
          serials.emplace(player.ticket, ticket_serial{serials.size() + 1}).first->second;
      const ticket_request& request = seen.requests.at(player.ticket);
      const auto index = std::ranges::find(request.players, player.id, &player_request::id) -
                         request.players.begin();
      side.seats.push_back(
          {serial, static_cast<std::uint16_t>(index), player.rating, player.role, player.idol});

      const ticket_story& story = stories.at(player.ticket);
      const bool saw_match = story.ending != nullptr && story.ending->match == match;
      trial.tickets[serial] = {request, saw_match ? story.ending->waited : longest_wait};
      if (!saw_match) continue;
      trial.earliest = std::max(trial.earliest, story.last_live);
      trial.latest = std::min(trial.latest, story.seen_ended);
    }
  }
  return trial;
}

/// What the match breaks, unless it keeps some rules that may have been in force.
breaches try_under_each_era(const history& seen, const std::string& mode,
                            const match_on_trial& trial) {
  breaches broken;
  for (auto era = seen.rules.begin(); era != seen.rules.end(); ++era) {
    const bool was_over = era + 1 != seen.rules.end() && (era + 1)->confirmed < trial.earliest;
    if (was_over || era->offered > trial.latest) continue;
    broken = broken_rules(era->rules, mode, trial.tickets, trial.players);
    if (broken.empty()) break;
  }
  return broken;
}

}  // namespace

breaches check_no_broken_rule(const history& seen) {
  const auto stories = stories_of(seen);
  std::map<std::string, const seen_match*> matches;
  for (const auto& [id, story] : stories) {
    if (story.ending != nullptr && story.ending->match &&
        !has_backfill(seen, *story.ending->match)) {
      matches[story.ending->match->id] = &*story.ending->match;
    }
  }

  breaches found = check_hall_rules(seen);
  for (const auto check : {check_backfill, check_party_rules, check_bans, check_queue_states}) {
    std::ranges::copy(check(seen), std::back_inserter(found));
  }
  for (const auto& [id, match] : matches) {
    // In a custom game the members choose their sides, which `check_hall_rules` holds them to.
    const auto& modes = seen.rules.back().rules.modes;
    const auto mode = modes.find(match->mode);
    if (mode != modes.end() && mode->second.kind == mode_kind::hall && match->teams.size() > 1)
      continue;
    for (const std::string& rule :
         try_under_each_era(seen, match->mode, put_on_trial(seen, stories, *match))) {
      found.push_back(fmt::format("in match {}, {}", id, rule));
    }
  }
  return found;
}

}  // namespace greenroom
