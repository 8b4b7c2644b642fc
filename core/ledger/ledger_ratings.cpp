#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "core/ledger/ledger.hpp"
#include "core/ratings/ratings.hpp"

namespace greenroom {

const skill* ledger::skill_of(std::string_view player, const std::string& mode) const {
  const auto found = ratings_of_.find(player);
  if (found == ratings_of_.end()) return nullptr;
  for (const rating_id id : found->second) {
    if (const rating_record& kept = state_.ratings.at(id); kept.mode == mode) return &kept.is;
  }
  return nullptr;
}

void ledger::store_skill(std::string_view player, const std::string& mode, const skill& is) {
  // A node whose arithmetic differs is found out like any other that differs.
  absorb(std::bit_cast<std::uint64_t>(is.rating));
  auto& ids = ratings_of_[player];
  for (const rating_id id : ids) {
    if (state_.ratings.at(id).mode != mode) continue;
    state_.ratings.edit(id).is = is;
    return;
  }
  ids.push_back(rating_id{state_.ratings.size() + 1});
  state_.ratings.insert(ids.back(), {mode, std::string{player}, is});
}

outcome ledger::run(const import_ratings& asked, incarnation /*sender*/) {
  const auto& modes = state_.rules->book.modes;
  const auto mode = modes.find(asked.mode);
  const auto is_sound = [](const skill& is) {
    return std::isfinite(is.rating + is.deviation + is.volatility) && is.deviation >= 0 &&
           is.volatility >= 0;
  };
  if (mode == modes.end() || mode->second.ratings == rating_system::none ||
      !std::ranges::all_of(asked.players, is_sound, &rated_player::is)) {
    return refuse(refusal::invalid_request);
  }
  if (is_journal_full()) return refuse(refusal::overloaded);
  for (const rated_player& rated : asked.players) store_skill(rated.player, asked.mode, rated.is);
  return {};
}

std::vector<rating_change> ledger::rate_match(const match_record& match,
                                              const match_result& result) {
  const mode_rules* rules = mode_of(match.queue);
  if (rules == nullptr || rules->ratings == rating_system::none) return {};
  const std::string& mode = nodes().queue(match.queue).name.mode;

  std::vector<ranked_team> teams(result.ranks.size());
  std::vector<std::vector<rating_change>> changes(teams.size());
  std::set<std::string_view> entered;
  const auto enter = [&](const seat& taken, std::size_t team, bool is_seated) {
    const std::string_view player = player_in(taken);
    const bool left = std::ranges::count(result.leavers, player) > 0;
    if (!(is_seated || left) || !entered.insert(player).second) return;
    skill is = newcomer(rules->ratings);
    is.rating = taken.rating.value_or(is.rating);
    if (const skill* kept = skill_of(player, mode)) is = *kept;
    teams[team].players.push_back({is, left});
    changes[team].push_back({std::string{player}, is.rating});
  };
  for (std::size_t team = 0; team < teams.size(); ++team) {
    teams[team].rank = result.ranks[team];
    for (const seat& taken : match.players->teams[team].seats) enter(taken, team, true);
  }
  for (const departure& gone : std::views::reverse(match.departed))
    enter(gone.was, gone.team, false);

  const auto has_players = [](const ranked_team& team) { return !team.players.empty(); };
  if (std::ranges::count_if(teams, has_players) < 2) return {};
  rate(rules->ratings, teams);

  std::vector<rating_change> all;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    for (std::size_t index = 0; rating_change & change : changes[team]) {
      const skill& is = teams[team].players[index++].is;
      store_skill(change.player, mode, is);
      change.after = is.rating;
      all.push_back(std::move(change));
    }
  }
  return all;
}

void ledger::add_kept_ratings(ticket_waiting& event, queue_id queue) const {
  const mode_rules* rules = mode_of(queue);
  if (rules == nullptr || rules->ratings == rating_system::none) return;
  const std::string& mode = nodes().queue(queue).name.mode;
  const auto [entry, is_new] = event.kept_ratings.try_emplace(mode);
  if (!is_new) return;
  for (const std::string_view player : event.body.names().players) {
    const skill* kept = skill_of(player, mode);
    entry->second.push_back((kept != nullptr ? *kept : newcomer(rules->ratings)).rating);
  }
}

ratings_view ledger::view_ratings(const std::string& mode, rating_id after,
                                  std::size_t limit) const {
  constexpr std::size_t looks_per_rating = 16;
  ratings_view page;
  std::uint64_t at = number_of(after);
  for (std::size_t looks = 0; at < state_.ratings.size(); ++looks) {
    if (page.players.size() == limit || looks == limit * looks_per_rating) {
      page.next = at;
      break;
    }
    const rating_record& kept = state_.ratings.at(rating_id{++at});
    if (kept.mode == mode) page.players.push_back({kept.player, kept.is});
  }
  return page;
}

}  // namespace greenroom
