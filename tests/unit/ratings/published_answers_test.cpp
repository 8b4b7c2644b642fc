// The rating systems against the answers that their authors published.

#include <cmath>

#include <catch2/catch.hpp>

#include "core/ratings/ratings.hpp"
#include "core/ratings/systems.hpp"

namespace greenroom {
namespace {

/// What every player of a case starts with, and the case's tau.
struct openskill_start {
  double mu = 0;
  double sigma = 0;
  double tau = 0;
};

/// `mu` and `sigma` are those of each of its players afterwards.
struct openskill_team {
  std::size_t players = 0;
  std::uint32_t rank = 0;
  double mu = 0;
  double sigma = 0;
};

struct openskill_case {
  std::string name;
  openskill_start start;
  std::vector<openskill_team> sides;
};

/// The Plackett-Luce cases of the test suites of openskill.js and openskill.py, both under the MIT
/// licence.
std::vector<openskill_case> openskill_cases() {
  constexpr openskill_start from_js{25, 25.0 / 3, 0};
  constexpr openskill_start from_py{20.35125162611535, 8.33148112355601, 25.0 / 300};
  return {
      {"openskill.js: 2p FFA",
       from_js,
       {
           {1, 1, 27.63523138347365, 8.065506316323548},
           {1, 2, 22.36476861652635, 8.065506316323548},
       }},
      {"openskill.js: 3p FFA",
       from_js,
       {
           {1, 1, 27.868876552746237, 8.204837030780652},
           {1, 2, 25.717219138186557, 8.057829747583874},
           {1, 3, 21.413904309067206, 8.057829747583874},
       }},
      {"openskill.js: 4p FFA",
       from_js,
       {
           {1, 1, 27.795084971874736, 8.263160757613477},
           {1, 2, 26.552824984374855, 8.179213704945203},
           {1, 3, 24.68943500312503, 8.083731307186588},
           {1, 4, 20.96265504062538, 8.083731307186588},
       }},
      {"openskill.js: 5p FFA",
       from_js,
       {
           {1, 1, 27.666666666666668, 8.290556877154474},
           {1, 2, 26.833333333333332, 8.240145629781066},
           {1, 3, 25.72222222222222, 8.179996679645559},
           {1, 4, 24.055555555555557, 8.111796013701358},
           {1, 5, 20.72222222222222, 8.111796013701358},
       }},
      {"openskill.js: 3 teams different sized players",
       from_js,
       {
           {3, 1, 25.939870821784513, 8.247641552260456},
           {1, 2, 27.21366020491262, 8.274321317985242},
           {2, 3, 21.84646897330287, 8.213058173195341},
       }},
      {"openskill.py: normal",
       from_py,
       {
           {1, 1, 23.855123082692877, 8.22447878583752},
           {2, 2, 16.84738016953782, 8.179571171464575},
       }},
      {"openskill.py: ranks",
       from_py,
       {
           {1, 2, 22.35555943890167, 8.265434830225024},
           {2, 1, 22.373451456616035, 8.258479912445537},
           {1, 4, 18.311159777900297, 8.219170401234347},
           {2, 3, 18.364835831043397, 8.112716571808326},
       }},
      {"openskill.py: ties",
       from_py,
       {
           {1, 1, 21.63766806988004, 8.310709773172306},
           {2, 2, 19.53956360838512, 8.268148437657915},
           {3, 1, 19.87652320008089, 8.237522411103104},
       }},
  };
}

}  // namespace

// Mark Glickman, "Example of the Glicko-2 system". The paper rounds as it goes, so its answer is
// checked loosely, and the same sum without rounding closely.
TEST_CASE("Glicko-2 reproduces the worked example of its paper") {
  std::vector<ranked_team> match{
      {2, {{{1500, 200, 0.06}}}}, {3, {{{1400, 30}}}}, {1, {{{1550, 100}}}}, {1, {{{1700, 300}}}}};
  const auto [answer, margin] = GENERATE(table<skill, double>({
      {{1464.06, 151.52, 0.05999}, 0.02},
      {{1464.0506705390892, 151.51652412430434, 0.059995984400677826}, 1e-6},
  }));

  rate(rating_system::glicko2, match);

  const skill& after = match[0].players[0].is;
  CHECK(std::abs(after.rating - answer.rating) < margin);
  CHECK(std::abs(after.deviation - answer.deviation) < margin);
  CHECK(std::abs(after.volatility - answer.volatility) < margin / 2000);
}

TEST_CASE("OpenSkill reproduces the answers of openskill.js and openskill.py") {
  const auto [name, start, sides] = GENERATE(from_range(openskill_cases()));
  INFO(name);
  // `rate` adds the usual tau, so a case without one starts that much surer.
  const double tau = points_per_mu * start.tau;
  const double sigma = points_per_mu * start.sigma;
  const skill before{points_per_mu * start.mu,
                     std::sqrt(sigma * sigma + tau * tau - openskill_tau * openskill_tau)};
  std::vector<ranked_team> match;
  match.reserve(sides.size());
  for (const openskill_team& side : sides) {
    match.push_back({side.rank, std::vector<contestant>(side.players, {before})});
  }

  rate(rating_system::openskill, match);

  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const contestant& player : match[side].players) {
      CHECK(std::abs(player.is.rating / points_per_mu - sides[side].mu) < 1e-9);
      CHECK(std::abs(player.is.deviation / points_per_mu - sides[side].sigma) < 1e-9);
    }
  }
}

}  // namespace greenroom
