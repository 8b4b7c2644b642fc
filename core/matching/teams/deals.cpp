#include "core/matching/teams/deals.hpp"

#include <array>

#include "core/matching/search/premades.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

/// As many as five solo players against five have.
constexpr std::size_t usual_deals = 126;

struct dealer {
  struct card {
    double weight = 0;
    double strongest = 0;
    int size = 0;
  };

  struct hand {
    double weight = 0;
    double strongest = -unreachable;
    int room = 0;
    int size = 0;
    int largest_party = 0;
    int with_friends = 0;        ///< The players of its parties, but for the first of each.
    const hand* twin = nullptr;  ///< The last earlier team that would do just as well.

    [[nodiscard]] bool empty() const { return room == size; }
  };

  const mode_rules& mode;
  double widest_gap = 0;
  std::span<const card> cards;
  std::span<hand> hands;
  // Of the means of the teams that stay as they are.
  double lowest_fixed = unreachable;
  double highest_fixed = -unreachable;
  std::vector<deal> found;
  std::int64_t work = 0;

  void deal_from(std::size_t next, std::uint32_t teams) {
    if (next == cards.size()) return keep(teams);
    const card& ticket = cards[next];
    for (std::uint32_t team = 0; team < hands.size(); ++team) {
      hand& taker = hands[team];
      if (taker.room < ticket.size || (taker.twin != nullptr && taker.twin->empty())) continue;
      const hand before = taker;
      taker.weight += ticket.weight;
      taker.strongest = std::max(taker.strongest, ticket.strongest);
      taker.room -= ticket.size;
      taker.largest_party = std::max(taker.largest_party, ticket.size);
      taker.with_friends += ticket.size - 1;
      deal_from(next + 1, teams | team << (deal::bits_per_ticket * next));
      taker = before;
    }
  }

  void keep(std::uint32_t teams) {
    ++work;
    double lowest = lowest_fixed;
    double highest = highest_fixed;
    double strongest = 0;
    for (const hand& team : hands) {
      lowest = std::min(lowest, team.weight / team.size);
      highest = std::max(highest, team.weight / team.size);
      strongest += team.strongest;
    }
    if (highest - lowest > widest_gap) return;
    found.push_back({highest - lowest + premade_cost_of_hands(), strongest, {}, teams});
  }

  [[nodiscard]] double premade_cost_of_hands() const {
    if (cards.front().size == 1) return 0;  // The largest comes first.
    int gap = 0;
    for (const auto measure : {&hand::largest_party, &hand::with_friends}) {
      const auto [least, most] = std::ranges::minmax_element(hands, {}, measure);
      gap = std::max(gap, (*most).*measure - (*least).*measure);
    }
    return premade_cost(mode, gap);
  }
};

}  // namespace

std::vector<deal> every_deal(match_search& search, const team_split& match,
                             std::span<const std::size_t> open, candidates movable,
                             double widest_gap) {
  absl::InlinedVector<dealer::card, 16> cards;
  for (const candidate& ticket : movable) {
    cards.push_back({weight_of(ticket), strongest_in(ticket), ticket.size()});
  }
  std::array<dealer::hand, deal::most_teams> hands;
  const auto kind_of = [&](std::size_t i) { return search.seats.teams[open[i]].first_alike; };
  for (std::size_t i = 0; i < open.size(); ++i) {
    dealer::hand& team = hands.at(i);
    team.room = team.size = players_in(match.teams[open[i]]);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (hands[earlier].size == team.size && kind_of(earlier) == kind_of(i)) {
        team.twin = &hands[earlier];
      }
    }
  }

  dealer all{search.mode, widest_gap, cards, {hands.data(), open.size()}};
  for (const team_members& team : match.teams) {
    if (!is_closed(team)) continue;
    all.lowest_fixed = std::min(all.lowest_fixed, team.front().rating());
    all.highest_fixed = std::max(all.highest_fixed, team.front().rating());
  }
  all.found.reserve(usual_deals);
  all.deal_from(0, 0);
  search.work += all.work;
  return std::move(all.found);
}

}  // namespace greenroom
