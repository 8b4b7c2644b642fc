#include "tests/quality/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <random>

namespace greenroom {
namespace {

constexpr double swing_share = 0.8;
constexpr double swing_seconds = to_seconds(swing_period);

class crowd {
public:
  crowd(const workload& load, std::uint64_t seed) : load_{load}, random_{seed} {}

  /// Thinning makes a changing rate from a steady one.
  duration next_time() {
    const double swing = load_.swings ? swing_share : 0;
    do {
      second_ += std::exponential_distribution{load_.per_second * (1 + swing)}(random_);
    } while (!chance((1 + swing * std::sin(2 * std::numbers::pi * second_ / swing_seconds)) /
                     (1 + swing)));
    return from_seconds(second_);
  }

  double rating() {
    if (load_.ratings == rating_shape::broad) return near(1630, 390);
    if (load_.ratings == rating_shape::narrow) return near(1500, 100);
    return near(chance(0.5) ? 1100 : 2000, 150);
  }

  player_request player(double with_rating) {
    return {.id = "p" + std::to_string(++players_), .rating = with_rating};
  }

  /// Friends are rated alike, and have agreed on first choices that fit one team. Solo players want
  /// damage a little more often than teams need it. Half of all players name a second role.
  std::vector<player_request> party_with_roles() {
    static const std::array<std::string, 3> roles{"tank", "damage", "support"};
    constexpr double friends_deviation = 100;
    // Tickets of one to five players. Parties bring 0.423 players for every 0.846 solo ones.
    const std::size_t size = 1 + pick({0.846, 0.085, 0.039, 0.015, 0.015});
    std::array<std::size_t, 5> seats{0, 1, 1, 1, 2};
    std::ranges::shuffle(seats, random_);

    const double level = rating();
    std::vector<player_request> party;
    for (std::size_t i = 0; i < size; ++i) {
      player_request& member =
          party.emplace_back(player(i == 0 ? level : near(level, friends_deviation)));
      const std::size_t first = size > 1 ? seats.at(i) : pick({0.15, 0.67, 0.18});
      member.roles = {roles.at(first)};
      if (chance(0.5)) member.roles.push_back(roles.at((first + 1 + pick({1, 1})) % roles.size()));
    }
    return party;
  }

  std::vector<player_request> party_for(const team_workload& load) {
    const std::size_t size = load.has_parties ? 1 + pick({70, 15, 7, 3, 5}) : 1;
    double level = near(1500, 250);
    if (chance(load.outlier_share)) {
      level = 1500 + (chance(0.5) ? 1 : -1) * std::uniform_int_distribution{700, 1100}(random_);
    }
    std::vector<player_request> party;
    std::map<std::string, int> seats{{"tank", 1}, {"damage", 3}, {"support", 1}};
    while (party.size() < size) {
      const double friend_level = load.friends_differ ? near(1500, 250) : near(level, 100);
      player_request member = player(party.empty() ? level : friend_level);
      if (load.damage_share > 0) {
        member.roles = {chance(load.damage_share) ? "damage"
                        : chance(load.tank_share) ? "tank"
                                                  : "support"};
        if (--seats[member.roles[0]] < 0) continue;
      }
      party.push_back(std::move(member));
    }
    return party;
  }

private:
  bool chance(double share) { return std::bernoulli_distribution{share}(random_); }
  double near(double mean, double deviation) {
    return std::round(std::normal_distribution{mean, deviation}(random_));
  }
  std::size_t pick(std::initializer_list<double> weights) {
    return std::discrete_distribution<std::size_t>{weights}(random_);
  }

  workload load_;
  std::mt19937_64 random_;
  double second_ = 0;
  std::size_t players_ = 0;
};

}  // namespace

trace duel_trace(const workload& load, std::size_t tickets, std::uint64_t seed) {
  crowd people{load, seed};
  trace made{.name = "generated"};
  for (std::size_t line = 1; line <= tickets; ++line) {
    made.rows.push_back({people.next_time(), line, {.players = {people.player(people.rating())}}});
  }
  return made;
}

trace roles_trace(const workload& load, std::size_t tickets, std::uint64_t seed) {
  crowd people{load, seed};
  trace made{.name = "generated"};
  for (std::size_t line = 1; line <= tickets; ++line) {
    made.rows.push_back({people.next_time(), line, {.players = people.party_with_roles()}});
  }
  return made;
}

trace team_trace(const team_workload& load, std::size_t tickets, std::uint64_t seed) {
  crowd people{{.per_second = load.per_second, .swings = load.swings}, seed};
  trace made{.name = "generated"};
  for (std::size_t line = 1; line <= tickets; ++line) {
    made.rows.push_back({people.next_time(), line, {.players = people.party_for(load)}});
  }
  return made;
}

}  // namespace greenroom
