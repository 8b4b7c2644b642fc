#include "core/ratings/ratings.hpp"

#include <bit>
#include <cmath>
#include <random>

#include <catch2/catch.hpp>

#include "core/ratings/portable_math.hpp"
#include "core/ratings/systems.hpp"

namespace greenroom {
namespace {

using teams = std::vector<ranked_team>;

teams rated(rating_system system, teams match) {
  rate(system, match);
  return match;
}

ranked_team team_of(std::uint32_t rank, const std::vector<double>& ratings) {
  ranked_team team{rank};
  for (const double rating : ratings) team.players.push_back({{rating}});
  return team;
}

double rating_in(const teams& match, std::size_t team, std::size_t player = 0) {
  return match.at(team).players.at(player).is.rating;
}

rating_system any_system() {
  return GENERATE(rating_system::elo, rating_system::glicko2, rating_system::openskill);
}

}  // namespace

TEST_CASE("a first duel moves each system as its formula says") {
  const teams duel{team_of(1, {1500}), team_of(2, {1500})};
  CHECK(rated(rating_system::elo, duel)[0].players[0].is == skill{1516, 0, 0, 1});

  const skill glicko = rated(rating_system::glicko2, duel)[0].players[0].is;
  CHECK(glicko.rating == Approx(1662.31).margin(0.01));
  CHECK(glicko.deviation == Approx(290.32).margin(0.01));

  const double variance = 500 * 500 + 5 * 5;
  const double c = std::sqrt(2 * (variance + 250 * 250));
  CHECK(rating_in(rated(rating_system::openskill, duel), 0) ==
        Approx(1500 + variance / c / 2).epsilon(1e-12));
}

TEST_CASE("Elo pays by the teams' means, and the same in all against many teams") {
  const teams upset = rated(rating_system::elo, {team_of(1, {1000, 1400}), team_of(2, {1600})});
  CHECK(rating_in(upset, 0, 0) == Approx(1000 + 32 * 10.0 / 11).epsilon(1e-12));
  CHECK(rating_in(upset, 0, 1) == Approx(1400 + 32 * 10.0 / 11).epsilon(1e-12));
  CHECK(rating_in(upset, 1) == Approx(1600 - 32 * 10.0 / 11).epsilon(1e-12));

  const teams race =
      rated(rating_system::elo, {team_of(7, {1500}), team_of(0, {1500}), team_of(3, {1500})});
  CHECK(rating_in(race, 0) == 1484);
  CHECK(rating_in(race, 1) == 1516);
  CHECK(rating_in(race, 2) == 1500);
}

TEST_CASE("a tie moves equals nowhere, and unequals together") {
  const rating_system system = any_system();
  CHECK(rating_in(rated(system, {team_of(1, {1500}), team_of(1, {1500})}), 0) == 1500);
  const teams tie = rated(system, {team_of(1, {1400}), team_of(1, {1600})});
  CHECK(rating_in(tie, 0) > 1400);
  CHECK(rating_in(tie, 1) < 1600);
}

TEST_CASE("among a hundred, each better place earns more, and less than three duels would") {
  const rating_system system = any_system();
  teams royale;
  for (std::uint32_t place = 0; place < 100; ++place) royale.push_back(team_of(place, {1500}));
  rate(system, royale);
  for (std::size_t place = 1; place < 99; ++place) {
    CHECK(rating_in(royale, place) < rating_in(royale, place - 1));
  }
  const double duel = rating_in(rated(system, {team_of(1, {1500}), team_of(2, {1500})}), 0) - 1500;
  CHECK(rating_in(royale, 0) - 1500 < 3 * duel);
  CHECK(1500 - rating_in(royale, 99) < 3 * duel);
}

TEST_CASE("a leaver loses, and the others fare as if they had stayed or never come") {
  const rating_system system = any_system();
  const teams won{team_of(1, {1500, 1500}), team_of(2, {1500, 1500})};
  const teams usual = rated(system, won);

  teams short_handed = won;
  short_handed[0].players[1].left = true;
  teams replaced = won;
  replaced[0].players.insert(replaced[0].players.begin() + 1, {{1500}, true});
  for (const teams& match : {rated(system, short_handed), rated(system, replaced)}) {
    CHECK(match[0].players[0].is == usual[0].players[0].is);
    CHECK(match[0].players[1].is == usual[1].players[0].is);
    CHECK(match[1].players[0].is == usual[1].players[0].is);
  }

  const teams deserted = rated(system, {{1, {{{1500}, true}}}, {2, {{{1500}, true}}}});
  CHECK(rating_in(deserted, 0) < 1500);
  CHECK(rating_in(deserted, 0) == rating_in(deserted, 1));
}

TEST_CASE("without an opponent nobody's skill changes") {
  const teams alone = rated(any_system(), {team_of(1, {1500, 1600}), team_of(2, {})});
  CHECK(alone[0].players[1].is == skill{1600});
}

TEST_CASE("finite skills stay finite, however absurd") {
  const rating_system system = any_system();
  const std::vector<double> sizes{0, 5e-324, 1e-9, 0.06, 350, 1500, 1e9, 0x1p64, 1.7e308};
  std::mt19937_64 random{1};
  const auto size = [&] { return sizes[random() % sizes.size()]; };
  int broken = 0;
  for (int round = 0; round < 3000; ++round) {
    teams match(2 + random() % 3);
    for (ranked_team& team : match) {
      team.rank = random() % 2 == 0 ? UINT32_MAX : random() % 3;
      team.players.resize(1 + random() % 3);
      for (contestant& player : team.players) {
        player = {{random() % 2 == 0 ? size() : -size(), size(), size()}, random() % 4 == 0};
      }
    }
    for (const ranked_team& team : rated(system, rated(system, match))) {
      for (const contestant& player : team.players) {
        const skill& is = player.is;
        if (!std::isfinite(is.rating + is.deviation + is.volatility) || is.games != 2) ++broken;
      }
    }
  }
  CHECK(broken == 0);
}

TEST_CASE("the portable exp and log agree with the library's to the last few bits") {
  double worst = 0;
  for (int step = -20000; step <= 20000; ++step) {
    const double x = step * 0.01499 + 0.001;
    const double power = std::exp(x);
    worst = std::max({worst, std::abs(portable_exp(x) / power - 1),
                      std::abs(portable_log(power) / std::log(power) - 1)});
  }
  CHECK(worst < 1e-15);
}

// A node whose bits differ would stop, so a change here needs a new format version.
TEST_CASE("a long run of matches ends in the same bits on every machine") {
  const auto [system, bits] = GENERATE(
      table<rating_system, std::uint64_t>({{rating_system::elo, 0xd09c4614583c6ab7},
                                           {rating_system::glicko2, 0x8dcb597b5a20da37},
                                           {rating_system::openskill, 0x1ad5506d6b404c12}}));
  teams match{team_of(0, {1300, 1710}), team_of(0, {1500, 1490}), team_of(0, {1820, 1000})};
  std::mt19937_64 random{7};
  std::uint64_t digest = 0;
  for (int round = 0; round < 1000; ++round) {
    for (ranked_team& team : match) team.rank = random() % 3;
    rate(system, match);
    const skill& is = match[0].players[0].is;
    for (const double part : {is.rating, is.deviation, is.volatility}) {
      digest = digest * 31 + std::bit_cast<std::uint64_t>(part);
    }
  }
  CHECK(digest == bits);
}

TEST_CASE("a deviation grows by Glickman's step for each week away, up to a newcomer's") {
  using std::chrono::weeks;
  const skill regular{1800, 50, 0.06, 200};
  CHECK(after_absence(regular, weeks{1} - 1ms) == regular);
  const skill back = after_absence(regular, weeks{52});
  CHECK(back.deviation == Approx(std::sqrt(50 * 50 + 52 * std::pow(0.06 * 173.7178, 2))));
  CHECK(back.rating == regular.rating);
  CHECK(after_absence(regular, weeks{5000}).deviation == 350);
  CHECK(after_absence({1800, 50, 0, 200}, weeks{52}).deviation == Approx(back.deviation));
  CHECK(after_absence({1800}, weeks{52}) == skill{1800});
}

TEST_CASE("sides that the mode makes unequal are compared by their means") {
  const auto gain_of_monster = [](std::uint32_t rank) {
    teams hunt{team_of(rank, {1500}), team_of(3 - rank, {1500, 1500, 1500, 1500})};
    rate(rating_system::openskill, hunt, true);
    return rating_in(hunt, 0) - 1500;
  };
  CHECK(gain_of_monster(1) > 0);
  CHECK(gain_of_monster(1) == Approx(-gain_of_monster(2)));
}

}  // namespace greenroom
