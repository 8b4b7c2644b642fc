// The figures that a designer chooses by, and how they are shown.

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "simulating.hpp"
#include "tools/simulate/report/dot_labels.hpp"
#include "tools/simulate/report/html.hpp"
#include "tools/simulate/report/mode_charts.hpp"
#include "tools/simulate/report/report_page.hpp"
#include "tools/simulate/study_tables.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

constexpr const char* role_rules =
    "[modes.game]\nstrategy = 'oldest_first'\nteam_size = 2\nroles = { tank = 1, damage = 1 }\n";

nlohmann::json game_in(const study& done) {
  return nlohmann::json::parse(study_as_json(done)).at("modes").at("game");
}

/// Of each five pairs, two are 10 points apart and three are 100. All give up after 20 s.
std::string impatient_pairs() {
  std::string text = "time,player,rating,cancel_after\n";
  for (int i = 0; i < 50; ++i) {
    text += fmt::format("{0},a{0},1500,20\n{0},b{0},{1},20\n", 30 * i, i % 5 < 3 ? 1600 : 1510);
  }
  return text;
}

void check_warns(const study& done, const std::string& words) {
  const auto warning = std::ranges::find_if(
      done.warnings, [&](const std::string& each) { return Contains(words).match(each); });
  CAPTURE(done.warnings, words);
  REQUIRE(warning != done.warnings.end());
  CHECK_THAT(report_page(done), Contains(html_text(*warning)));
  CHECK(nlohmann::json::parse(study_as_json(done)).at("warnings") == done.warnings);
}

}  // namespace

TEST_CASE("a setting that looks best because its players gave up is marked wherever it is shown") {
  const study done = study_of({"[modes.game]\nstrategy = 'oldest_first'\nwindow = 200"},
                              impatient_pairs(), "window=200,20");
  const std::vector<chart_point> curve = sweep_chart(done, "game").lines.at(0).points;
  REQUIRE(curve.at(0).y < curve.at(1).y);
  CHECK(curve[0].caveat == "60% gave up");
  CHECK(curve[1].caveat.empty());
  check_warns(done,
              "fewer players get a match with window at 20 (60% gave up) than with window at 200");
  CHECK_THAT(report_page(done), Contains(">20: 60% gave up</text>"));
  CHECK_THAT(trials_as_text(done), Contains("60% gave up") && Contains("gave up (%)"));
  const auto points = nlohmann::json::parse(study_as_json(done)).at("sweep").at("points");
  CHECK(points.at(0).at("modes").at("game").at("gave_up_share") == 0.6);
}

TEST_CASE("rules that lose players are warned of alone, in a comparison, and if they only wait") {
  const std::string narrow = "[modes.game]\nwindow = 20";
  const std::string wide = "[modes.game]\nstrategy = 'oldest_first'\nwindow = 200";
  check_warns(study_of({narrow}, impatient_pairs()), "only 40 of 100 tickets get a match");
  check_warns(study_of({wide, narrow}, impatient_pairs()), "<rules 1> (60% gave up)");
  check_warns(study_of({wide, narrow}, "time,player,rating\n0,ana,1500\n0,ben,1600"),
              "<rules 1> (2 still waiting)");
  CHECK(study_of({wide}, impatient_pairs()).warnings.empty());
}

TEST_CASE("missing ratings and a key that changes nothing are warned of") {
  const std::string rows =
      "time,party,player,rating\n0,x,ana,1500\n0,x,ben,\n0,,cat,1500\n0,,dan,1500";
  const study done =
      study_of({"[modes.game]\nratings = 'elo'\nteam_size = 2"}, rows, "avoid_rematch=1m,2m");
  check_warns(done, "1 ticket brings no rating");
  check_warns(done, "sweeping avoid_rematch changes nothing");
  CHECK_THAT(report_page(done), Contains(">1m, 2m</text>"));
}

TEST_CASE("waits, and who gave up, are given by role and by size of party") {
  const study done = study_of({role_rules},
                              "time,party,player,rating,roles,cancel_after\n"
                              "0,,bored,1500,damage,3\n4,x,ana,1500,tank\n4,x,ben,1500,damage\n"
                              "10,,cat,1500,damage\n14,,dan,1500,damage|tank\n");
  const nlohmann::json game = game_in(done);
  const nlohmann::json& damage = game.at("by_role").at(0);
  const nlohmann::json& tank = game.at("by_role").at(1);
  CHECK(damage.at("role") == "damage");
  CHECK(damage.at("players") == 4);
  CHECK(damage.at("gave_up_share") == 0.25);
  CHECK(damage.at("wait").at("p50") == 4);
  CHECK(damage.at("first_role_share") == 2.0 / 3);
  CHECK(tank.at("wait").at("mean") == 10);
  CHECK(tank.at("played") == 2);
  CHECK(tank.at("played_wait").at("mean") == 5);
  CHECK(game.at("first_role_share") == 0.75);

  CHECK(game.at("by_party_size").at(0).at("gave_up") == 1);
  CHECK(game.at("by_party_size").at(0).at("wait").at("mean") == 2);
  CHECK(game.at("by_party_size").at(1).at("size") == 2);
  CHECK(game.at("by_party_size").at(1).at("wait").at("mean") == 10);
  CHECK(game.at("party_gap").at("max") == 1);
  CHECK(game.at("uneven_party_share") == 1);
  for (const std::string& shown : {summary_as_text(done.runs[0].result.modes), report_page(done)}) {
    CHECK_THAT(shown, Contains("party size") && Contains("66.7%") && Contains("uneven parties"));
  }
}

TEST_CASE("a hall's figures have first choices of idol, and the seats that bots took") {
  const study done = study_of({"[modes.game]\nkind = 'hall'\nsize = 4\nbots = { after = '30s' }"},
                              "time,player,idols\n0,ana,rin|mio\n1,ben,rin|mio\n2,cat,\n");
  const nlohmann::json game = game_in(done);
  CHECK(game.at("first_idol_share") == 0.5);
  CHECK(game.at("bot_share") == 0.25);
  CHECK(game.at("first_role_share").is_null());
  CHECK(game.at("party_gap").is_null());
  CHECK_THAT(report_page(done), Contains("got first idol") && Contains("seats (%)"));
}

TEST_CASE("a player is plotted at the rating of the role that they played, or else asked for") {
  const study done =
      study_of({role_rules},
               "time,player,rating,ratings.game:damage,ratings.game:tank,roles,cancel_after\n"
               "0,bored,900,100,2500,tank,1\n2,ana,900,100,1510,damage|tank\n"
               "2,ben,1500,,,tank\n2,cat,1500,,,damage\n2,dan,1500,,,damage\n");
  std::multiset<double> plotted;
  for (const mode_record::sample& player : done.runs[0].records.at("game").give_ups) {
    plotted.insert(player.rating.value());
  }
  CHECK(plotted == std::multiset<double>{1500, 1500, 1500, 1510, 2500});
}

TEST_CASE("a player with a kept rating is plotted at it, matched or not") {
  const study done = study_of({"[modes.game]\nratings = 'elo'"},
                              "time,player,cancel_after\n0,ana\n0,ben\n100,ana,1\n200,cat");
  const auto& players = done.runs[0].records.at("game").give_ups;
  REQUIRE(players.size() == 3);
  CHECK(players[0].rating == 1500);
  CHECK(std::abs(players[2].rating.value() - 1500) > 1);
}

TEST_CASE("a stretch of time whose players are still waiting is not plotted as a good one") {
  const study done = study_of({"[modes.game]\nstrategy = 'oldest_first'"},
                              "time,player,rating\n0,ana,1500\n9,ben,1500\n"
                              "90,cat,1500\n90,dan,1500\n90,eve,100\n");
  const std::vector<chart_point> waits = charts_of(done, "game").at(0).lines.back().points;
  REQUIRE(waits.size() == 1);
  CHECK(waits[0].y == 9);
}

TEST_CASE("expiries are grouped by the rule that is blamed, whatever else the sentence holds") {
  const auto [message, cause] = GENERATE(table<std::string, std::string>({
      {"Rated 2,900, it is 600 (or more) outside the rating window (window).", "window"},
      {R"x(Its build is "1.4 (beta)", and the others' differ (same).)x", "same"},
      {"It waited for 2 support players (roles).", "roles"},
      {"Only 3 of 10 players came (in 300 s).", "too few players"},
  }));
  CHECK(cause_of({"timeout", message}) == cause);

  const study done = study_of({"[modes.game]\ntimeout = '9s'"},
                              "time,player,rating\n0,ana,100\n0,ben,2000\n0,cat,4000\n99,dan,1");
  const mode_record& record = done.runs[0].records.at("game");
  CHECK(record.causes.at("window").example == record.first_expired.at(0).why);
  CHECK_THAT(report_page(done), Contains(html_text(record.first_expired.at(0).why) + "</p>"));
}

TEST_CASE("a sweep's points rise, as numbers and as durations") {
  const auto [sweep, sorted] = GENERATE(table<std::string, std::string>({
      {"window=false,100,20,3e2", "20 100 3e2 false "},
      {"timeout=2m,30s,1m30s,1h", "30s 1m30s 2m 1h "},
  }));
  std::string values;
  for (const auto& point : study_of({"[modes.game]"}, "time,player,rating\n0,a,1", sweep).sweep) {
    values += point.value + ' ';
  }
  CHECK(values == sorted);
}

TEST_CASE("a label is nearest to its own dot or has a line to it, and covers nothing") {
  std::mt19937_64 random{GENERATE(range(1U, 20U))};
  std::vector<labelled_dot> dots(8);
  for (labelled_dot& dot : dots) {
    // Most of them crowd into a corner, as the points beyond a curve's knee do.
    const double x = std::uniform_real_distribution{0.0, 1.0}(random);
    dot = {20 + 260 * x * x * x, 20 + 140 * (1 - x) * (1 - x), 26, 13};
  }
  std::vector<plot_box> boxes;
  const auto places = place_labels(dots, {0, 0, 300, 180});
  for (std::size_t i = 0; i < dots.size(); ++i) {
    REQUIRE(places[i]);
    const auto [box, side, needs_leader] = places[i].value();
    const double own = box.distance_to(dots[i].x, dots[i].y);
    for (const labelled_dot& dot : dots) {
      CHECK(box.distance_to(dot.x, dot.y) >= (needs_leader ? 4 : own));
    }
    for (const plot_box& other : boxes) CHECK_FALSE(box.overlaps(other));
    boxes.push_back(box);
  }
}

TEST_CASE("a crowd of dots that all lose players still has every value written") {
  chart_line line;
  for (int i = 0; i < 7; ++i) {
    line.points.push_back(
        {50 + 3.0 * i, 10, "", fmt::format("v{}", i), fmt::format("{}% gave up", 90 - i)});
  }
  line.points.push_back({0, 400, "", "far"});
  const std::string plot = chart_as_html({.lines = {line}});
  for (const chart_point& point : line.points) CHECK_THAT(plot, Contains('>' + point.label));
}

TEST_CASE("of two equal lines, the one beneath is drawn broader") {
  const study done = study_of({"[modes.game]", "[modes.game]\ntimeout = '9m'"}, impatient_pairs());
  check_warns(done, "has the same waits");
  const std::string plot = chart_as_html(charts_of(done, "game").at(0));
  const std::size_t first = plot.find(R"(<g class="run0 under">)");
  const std::size_t second = plot.find(R"(<g class="run1">)");
  CHECK(second != std::string::npos);
  CHECK(first < second);
}

}  // namespace greenroom
