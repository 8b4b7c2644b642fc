// Players with hidden skills play for a season, through the real ledger and queue.

#include <array>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom {
namespace {

struct season_plan {
  std::string system;
  std::size_t team_size = 1;
  std::size_t rounds = 60;
  double first_side_edge = 0;  ///< In points, for matches whose players' true mean is above
  double edge_above = 0;       ///< this.
};

class season {
public:
  static constexpr std::size_t players = 120;

  explicit season(season_plan plan) : plan_{std::move(plan)} {
    std::normal_distribution spread{1500.0, 250.0};
    for (double& hidden : skills_) hidden = spread(random_);

    const rulebook book = parse_rules(
        fmt::format("[modes.game]\nratings = '{}'\nteam_size = {}\nstrategy = 'oldest_first'\n"
                    "window = {{ start = 100, step = 100, every = '10s', max = 3000 }}",
                    plan_.system, plan_.team_size),
        "rules");
    std::string text = "time,player\n";
    for (std::size_t round = 0; round < plan_.rounds; ++round) {
      for (std::size_t player = 0; player < players; ++player) {
        text += fmt::format("{},{}\n", 600 * round + random_() % 60, player);
      }
    }
    trace arrivals = parse_trace(text, "season");
    fit_to_rules(arrivals, book);
    quality = simulate(book, arrivals, {.on_result = [this](const match_view& it) { note(it); }},
                       {1min, [this](const match_view& it) { return play(it); }})
                  .quality;
  }

  /// Between hidden skills and the ratings after so many games.
  [[nodiscard]] double correlation_after(std::size_t games) const {
    double skill_sum = 0, rating_sum = 0, skill_squares = 0, rating_squares = 0, products = 0;
    for (std::size_t player = 0; player < players; ++player) {
      const double rating = history_[player].at(std::min(games, history_[player].size()) - 1);
      skill_sum += skills_[player];
      rating_sum += rating;
      skill_squares += skills_[player] * skills_[player];
      rating_squares += rating * rating;
      products += skills_[player] * rating;
    }
    return (players * products - skill_sum * rating_sum) /
           std::sqrt((players * skill_squares - skill_sum * skill_sum) *
                     (players * rating_squares - rating_sum * rating_sum));
  }

  std::shared_ptr<const quality_report> quality;

private:
  match_result play(const match_view& match) {
    std::array<double, 2> means{};
    for (std::size_t side = 0; side < 2; ++side) {
      for (const seat& taken : match.players->teams.at(side).seats) {
        const std::string id{match.player_in(taken)};
        means.at(side) += skills_.at(std::stoul(id)) / static_cast<double>(plan_.team_size);
      }
    }
    if ((means[0] + means[1]) / 2 > plan_.edge_above) means[0] += plan_.first_side_edge;
    const double chance = 1 / (1 + std::pow(10, (means[1] - means[0]) / 400));
    return {{std::bernoulli_distribution{chance}(random_) ? 1U : 3U, 2}};
  }

  void note(const match_view& match) {
    for (const rating_change& change : match.ending->ratings) {
      history_.at(std::stoul(change.player)).push_back(change.after);
    }
  }

  season_plan plan_;
  std::mt19937_64 random_{1};
  std::array<double, players> skills_{};
  std::array<std::vector<double>, players> history_;
};

}  // namespace

TEST_CASE("over a season each system's ratings converge on hidden skills, and no side is accused",
          "[season]") {
  const std::string system = GENERATE("elo", "glicko2", "openskill");
  const auto [team_size, enough] = GENERATE(table<std::size_t, double>({{1, 0.93}, {3, 0.7}}));
  const season played{{.system = system, .team_size = team_size, .rounds = 100}};
  const double early = played.correlation_after(5);
  const double middle = played.correlation_after(25);
  const double late = played.correlation_after(100);
  CAPTURE(system, team_size, early, middle, late);
  CHECK(early < middle);
  CHECK(middle < late);
  CHECK(late > enough);
  CHECK(played.quality->queues.at(0).bands.at(0).games >= 1000);
  CHECK(played.quality->warnings.empty());
}

TEST_CASE("a planted edge for one side raises the warning, in the bands that have it", "[season]") {
  const std::string system = GENERATE("elo", "glicko2", "openskill");
  const season played{{.system = system, .first_side_edge = 200, .edge_above = 1600}};
  CAPTURE(system);
  bool high_band_flagged = false;
  for (const band_wins& band : played.quality->queues.at(0).bands) {
    CAPTURE(band.name(), band.games, band.win_rate(0));
    CHECK(band.favoured != 1);
    if (band.to && *band.to <= 1400) CHECK_FALSE(band.favoured);
    high_band_flagged = high_band_flagged || (band.from >= 1600 && band.favoured == 0);
  }
  CHECK(high_band_flagged);
  CHECK(played.quality->warnings.at(0).side == "1");
}

}  // namespace greenroom
