#include "tools/simulate/summary.hpp"

#include <algorithm>
#include <numeric>

#include "core/quality/match_spread.hpp"

namespace greenroom {
namespace {

/// A party's seats are next to each other.
std::size_t largest_party_in(const team_lineup& team) {
  std::size_t largest = 0;
  for (std::size_t i = 0, size = 0; i < team.seats.size(); ++i) {
    size = i > 0 && team.seats[i].ticket == team.seats[i - 1].ticket ? size + 1 : 1;
    largest = std::max(largest, size);
  }
  return largest;
}

}  // namespace

void fate_tally::add(ticket_fate fate, duration waited) {
  switch (fate) {
    case ticket_fate::matched:
      waits.push_back(to_seconds(waited));
      break;
    case ticket_fate::declined:
      ++declined;
      [[fallthrough]];
    case ticket_fate::gave_up:
      ++cancelled;
      break;
    case ticket_fate::no_answer:
      ++no_answer;
      [[fallthrough]];
    case ticket_fate::expired:
      ++expired;
      break;
    case ticket_fate::still_waiting:
      ++still_waiting;
  }
}

double fate_tally::expired_share() const {
  return expired == 0 ? 0
                      : static_cast<double>(expired) /
                            static_cast<double>(expired + cancelled + waits.size());
}

const std::string& first_role_of(const player_request& player, const mode_rules& mode) {
  static const std::string none;
  for (const std::string& role : player.roles) {
    for (const team_rules& team : mode.teams) {
      if (team.roles.contains(role)) return role;
    }
  }
  return none;
}

void mode_summary::add_match(const lineup& players) {
  ++matches;
  const match_spread spread = spread_of(players);
  if (spread.rating_gap) gaps.push_back(*spread.rating_gap);
  if (spread.team_gap) team_gaps.push_back(*spread.team_gap);

  std::size_t with_people = 0;
  std::size_t least = SIZE_MAX;
  std::size_t most = 0;
  for (const team_lineup& team : players.teams) {
    seats += team.seats.size() + team.bots;
    bot_seats += team.bots;
    if (team.seats.empty()) continue;
    ++with_people;
    const std::size_t largest = largest_party_in(team);
    least = std::min(least, largest);
    most = std::max(most, largest);
  }
  if (with_people > 1) party_gaps.push_back(static_cast<double>(most - least));
}

void mode_summary::add_ticket(const ticket_request& request, const mode_rules& mode,
                              ticket_fate fate, duration waited, std::span<const seat> places) {
  add(fate, waited);
  by_party_size[request.players.size()].add(fate, waited);
  for (const seat& taken : places) {
    const std::vector<std::string>& idols = request.players[taken.player].idols;
    if (!taken.idol.empty()) first_idols.add(taken.idol == idols.at(0));
  }

  const auto has_roles = [](const team_rules& team) { return !team.roles.empty(); };
  if (std::ranges::none_of(mode.teams, has_roles)) return;
  for (const player_request& player : request.players) {
    by_role[first_role_of(player, mode)].asked.add(fate, waited);
  }
  for (const seat& taken : places) {
    const std::string& first = first_role_of(request.players[taken.player], mode);
    if (!first.empty()) by_role[first].first_choices.add(taken.role == first);
    if (!taken.role.empty()) by_role[taken.role].played_waits.push_back(to_seconds(waited));
  }
}

void mode_summary::refuse(std::string_view error, std::size_t line, std::string_view message) {
  auto found = refused.find(error);
  if (found == refused.end()) {
    found = refused.emplace(error, refusals{0, line, std::string{message}}).first;
  }
  ++found->second.count;
}

std::size_t mode_summary::refused_count() const {
  std::size_t count = 0;
  for (const auto& [error, those] : refused) count += those.count;
  return count;
}

std::optional<sample_figures> figures_of(std::vector<double> sample) {
  if (sample.empty()) return std::nullopt;
  std::ranges::sort(sample);
  const auto percentile = [&](std::size_t rank) {
    constexpr std::size_t whole = 100;
    return sample[(sample.size() * rank - 1) / whole];
  };
  const double total = std::accumulate(sample.begin(), sample.end(), 0.0);
  return sample_figures{total / static_cast<double>(sample.size()), percentile(50), percentile(90),
                        percentile(99), sample.back()};
}

}  // namespace greenroom
