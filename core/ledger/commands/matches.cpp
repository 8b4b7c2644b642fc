#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "core/ledger/transitions/transitions.hpp"
#include "core/ratings/ratings.hpp"

namespace greenroom {
namespace {

outcome check_has_begun(const ledger_data& db, match_id id) {
  const match_record* match = db.matches.find(id);
  if (match == nullptr || match->fills != match_id{}) return refuse(refusal::unknown_match);
  if (match->state == match_state::forming) return refuse(refusal::match_not_started, id);
  return {};
}

match_result tidied(match_result result) {
  if (result.is_void) return {.is_void = true};
  std::ranges::sort(result.leavers);
  result.leavers.erase(std::unique(result.leavers.begin(), result.leavers.end()),
                       result.leavers.end());
  return result;
}

void store_skill(ledger_data& db, std::string_view player, const std::string& mode,
                 const skill& is) {
  // A node whose arithmetic differs is found out like any other that differs.
  db.add_to_digest(std::bit_cast<std::uint64_t>(is.rating));
  db.ratings.store(player, mode, is);
}

std::vector<rating_change> rate_match(ledger_data& db, const match_record& match,
                                      const match_result& result) {
  const mode_rules* rules = db.mode_of(match.queue);
  if (rules == nullptr || rules->ratings == rating_system::none) return {};
  const std::string& mode = db.nodes.queue(match.queue).name.mode;

  std::vector<ranked_team> teams(result.ranks.size());
  std::vector<std::vector<rating_change>> changes(teams.size());
  std::set<std::string_view> entered;
  const auto enter = [&](const seat& taken, std::size_t team, bool is_seated) {
    const std::string_view player = db.tickets.player_in(taken);
    const bool left = std::ranges::count(result.leavers, player) > 0;
    if (!(is_seated || left) || !entered.insert(player).second) return;
    skill is = newcomer(rules->ratings);
    is.rating = taken.rating.value_or(is.rating);
    if (const skill* kept = db.ratings.skill_of(player, mode)) is = *kept;
    teams[team].players.push_back({is, left});
    changes[team].push_back({std::string{player}, is.rating});
  };
  for (std::size_t team = 0; team < teams.size(); ++team) {
    teams[team].rank = result.ranks[team];
    for (const seat& taken : match.players->teams[team].seats) enter(taken, team, true);
  }
  for (const departure& gone : std::views::reverse(match.departed)) {
    if (gone.team < teams.size()) enter(gone.was, gone.team, false);
  }

  const auto has_players = [](const ranked_team& team) { return !team.players.empty(); };
  if (std::ranges::count_if(teams, has_players) < 2) return {};
  rate(rules->ratings, teams);

  std::vector<rating_change> all;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    for (std::size_t index = 0; rating_change & change : changes[team]) {
      const skill& is = teams[team].players[index++].is;
      store_skill(db, change.player, mode, is);
      change.after = is.rating;
      all.push_back(std::move(change));
    }
  }
  return all;
}

}  // namespace

outcome run(ledger_data& db, const leave_match& asked) {
  if (const outcome verdict = check_has_begun(db, asked.match); verdict.refused) return verdict;
  match_record& match = db.matches.edit(asked.match);
  const auto is_theirs = [&](const seat& taken) {
    return db.tickets.player_in(taken) == asked.player &&
           db.tickets.at(taken.ticket).body.id() == asked.ticket;
  };

  auto remaining = std::make_shared<lineup>(*match.players);
  for (std::size_t team = 0; team <= remaining->teams.size(); ++team) {
    std::vector<seat>& seats =
        team < remaining->teams.size() ? remaining->teams[team].seats : remaining->spectators;
    const auto freed = std::ranges::find_if(seats, is_theirs);
    if (freed == seats.end()) continue;
    if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);

    match.departed.push_back({*freed, static_cast<std::uint16_t>(team)});
    seats.erase(freed);
    match.players = std::move(remaining);
    // The event below needs the match for a whole retention time.
    match.is_closed_in_time = true;
    announce(db, asked.match, event_kind::player_left,
             std::make_shared<event_details>(event_details{asked.player}));
    if (db.backfills.find(asked.match) != nullptr) offer_seats(db, asked.match);
    end_playing(db, asked.match, true, asked.player);
    return {.subject = asked.match};
  }
  if (std::ranges::any_of(match.departed, is_theirs, &departure::was))
    return {.subject = asked.match};
  return refuse(refusal::not_in_match, asked.match);
}

outcome run(ledger_data& db, const set_backfill& asked) {
  if (const outcome verdict = check_has_begun(db, asked.match); verdict.refused) return verdict;
  const backfill_record* backfill = db.backfills.find(asked.match);
  if (asked.open == (backfill != nullptr && backfill->open)) return {.subject = asked.match};
  match_record& match = db.matches.edit(asked.match);
  if (match.state == match_state::closed) return refuse(refusal::match_closed, asked.match);
  if (backfill == nullptr) return refuse(refusal::invalid_request, asked.match);

  ++match.version;
  db.changes.matches.push_back(asked.match);
  if (asked.open) {
    db.backfills.edit(asked.match).open = true;
    offer_seats(db, asked.match);
  } else {
    stop_backfill(db, asked.match);
  }
  return {.subject = asked.match};
}

outcome run(ledger_data& db, const report_result& asked) {
  if (const outcome verdict = check_has_begun(db, asked.match); verdict.refused) return verdict;
  const match_record& match = db.matches.at(asked.match);
  match_result result = tidied(asked.result);
  if (!result.is_void && result.ranks.size() != match.players->teams.size()) {
    return refuse(refusal::wrong_rank_count, asked.match);
  }
  std::set<std::string_view> played;
  match.players->for_each_place(
      [&](const seat& taken, std::size_t /*team*/) { played.insert(db.tickets.player_in(taken)); });
  for (const departure& gone : match.departed) played.insert(db.tickets.player_in(gone.was));
  const auto has_played = [&](const std::string& player) { return played.contains(player); };
  if (!std::ranges::all_of(result.leavers, has_played)) {
    return refuse(refusal::not_in_match, asked.match);
  }
  if (match.ending) {
    if (match.ending->timed_out) return refuse(refusal::match_closed, asked.match);
    if (match.ending->result != result) return refuse(refusal::result_conflict, asked.match);
    return {.subject = asked.match};
  }

  std::vector<rating_change> ratings;
  if (!result.is_void) {
    db.quality.result_came(match.queue, *match.players, result.ranks, db.now());
    ratings = rate_match(db, match, result);
  }
  close_match(db, asked.match, {.result = std::move(result), .ratings = std::move(ratings)});
  return {.subject = asked.match};
}

outcome run(ledger_data& db, const import_ratings& asked) {
  const auto& modes = db.book().modes;
  const auto mode = modes.find(asked.mode);
  const auto is_sound = [](const skill& is) {
    return std::isfinite(is.rating + is.deviation + is.volatility) && is.deviation >= 0 &&
           is.volatility >= 0;
  };
  if (mode == modes.end() || mode->second.ratings == rating_system::none ||
      !std::ranges::all_of(asked.players, is_sound, &rated_player::is)) {
    return refuse(refusal::invalid_request);
  }
  if (db.journal.is_full) return refuse(refusal::overloaded);
  for (const rated_player& rated : asked.players)
    store_skill(db, rated.player, asked.mode, rated.is);
  return {};
}

}  // namespace greenroom
