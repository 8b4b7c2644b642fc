#include "tools/simulate/study.hpp"

#include <random>

#include <fmt/format.h>
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "node/config/rules_file.hpp"
#include "node/system/input_error.hpp"
#include "simulating.hpp"
#include "tools/simulate/report/mode_charts.hpp"
#include "tools/simulate/report/report_page.hpp"
#include "tools/simulate/study_tables.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

std::string steady_arrivals(int count) {
  std::mt19937_64 random{1};
  std::normal_distribution rating{1500.0, 350.0};
  std::string text = "time,player,rating\n";
  for (int i = 0; i < count; ++i) text += fmt::format("{},p{},{:.0f}\n", 2 * i, i, rating(random));
  return text;
}

}  // namespace

TEST_CASE("a sweep sets its key in the modes in use, and changes nothing else") {
  const auto rules = [](const std::string& top, const std::string& duel) {
    return parse_rules(
        top + "\n[modes.duel]\n" + duel + "\n[modes.idle]\n[modes.hall]\nkind = 'hall'\nsize = 4",
        "");
  };
  const auto [sweep, top, duel] = GENERATE(table<std::string, std::string, std::string>({
      {"wait_worth = 1, 0.5", "", "wait_worth = 0.5"},
      {"modes.duel.window.step=1,40", "", "window = { step = 40 }"},
      {"modes.duel.window.every=1s,1m30s", "", "window = { every = '90s' }"},
      {"modes.duel.window=100,false", "", "window = false"},
      {"modes.duel.max_latency=50,80", "", "max_latency = 80"},
      {"strategy=adaptive,oldest_first", "", "strategy = 'oldest_first'"},
      {"max_waiting=5,100", "max_waiting = 100", ""},
  }));
  CAPTURE(sweep);
  CHECK(plan_sweep(rules("", ""), {"duel", "hall"}, sweep).steps.at(1).book == rules(top, duel));
}

TEST_CASE("a sweep that makes no sense is refused before anything runs") {
  const auto [sweep, message] = GENERATE(table<std::string, std::string>({
      {"wait_worth", "2 to 32 values"},
      {"wait_worth=1", "2 to 32 values"},
      {"wait_wroth=1,2", "wait_worth"},
      {"wait_worth=1,-2", "--sweep at -2: modes.duel.wait_worth: must be a number"},
      {"window.start=100,400", "--sweep at 400: modes.duel.window: start is above max"},
      {"modes.blitz.timeout=1s,2s", "no key of a mode"},
  }));
  CHECK_THROWS_MATCHES(plan_sweep(parse_rules("[modes.duel]", ""), {"duel"}, sweep), input_error,
                       Catch::Predicate<input_error>([wanted = message](const input_error& error) {
                         return Contains(wanted).match(error.what());
                       }));
}

TEST_CASE("the more a second is worth, the shorter the waits and the wider the gaps") {
  // The last two waits are about a second apart, and in a short trace a few outliers weigh as much.
  const study done = study_of({"[modes.duel]", "[modes.duel]\nwait_worth = 20"},
                              steady_arrivals(8000), "wait_worth=0.25,2.5,20");
  const std::vector<chart_point> curve = sweep_chart(done, "duel").lines.at(0).points;
  REQUIRE(curve.size() == 3);
  for (const std::size_t i : {1, 2}) {
    CHECK(curve[i].x < curve[i - 1].x);
    CHECK(curve[i].y > curve[i - 1].y);
  }

  const auto all = nlohmann::json::parse(study_as_json(done));
  const auto& points = all.at("sweep").at("points");
  const nlohmann::json::json_pointer wait{"/modes/duel/wait"};
  CHECK(points.at(1).at(wait) == all.at(wait));
  CHECK(points.at(2).at(wait) == all.at("compared").at(wait));
  CHECK_THAT(trials_as_text(done), Contains(fmt::format("{:+.2f}", curve[2].x - curve[1].x)));
}

TEST_CASE("the plots show each wait, gap and expiry where it belongs") {
  const study done = study_of({"[modes.duel]\nstrategy = 'oldest_first'\ntimeout = '5s'"},
                              "time,player,rating\n100,ana,1010\n104,ben,1040\n"
                              "190,cat,2010\n190,dan,2020\n180,eve,2990\n");
  using points = std::vector<std::pair<double, double>>;
  std::map<std::string, points> last_lines;
  for (const chart& plot : charts_of(done, "duel")) {
    for (const chart_point& at : plot.lines.back().points)
      last_lines[plot.title].emplace_back(at.x, at.y);
  }
  CHECK(last_lines["Wait over time"] == points{{25, 4}, {75, 0}});
  CHECK(last_lines["Wait by rating"] == points{{1250, 4}, {2250, 0}});
  CHECK(last_lines["Rating gap over time"] == points{{25, 30}, {75, 10}});
  CHECK(last_lines["Rating gap by rating"] == points{{1250, 30}, {2250, 10}});
  CHECK(last_lines["Expired by rating"] == points{{1250, 0}, {2250, 0}, {2750, 100}});
  CHECK_THAT(report_page(done), Contains(">eve</td>") && Contains("too few players"));
}

TEST_CASE("users' text stays text in a report") {
  const std::string mode = "[modes.'<i>m']\nregions = ['<i>r']\n";
  const std::string page = report_page(
      study_of({mode, mode + "same = ['<i>a']"},
               "time,player,rating,<i>a\n0,\"<i>\"\"&'\",100,x\n0,a,1500,x\n0,b,1500,x\n400,c,1,x",
               "timeout=1s,2s"));
  CHECK_THAT(page, !Contains("<i>") && !Contains("<rules") && !Contains("<trace"));
  CHECK_THAT(page, Contains("&lt;i&gt;&quot;&amp;&#39;") && Contains("&lt;i&gt;r"));
}

TEST_CASE("a report's size does not follow the trace's length, nor its extremes") {
  const std::string rules = "[modes.duel]\ntimeout = '20s'";
  const std::size_t usual = report_page(study_of({rules}, steady_arrivals(2000))).size();
  CHECK(report_page(study_of({rules}, steady_arrivals(20000))).size() < usual * 3 / 2);

  const std::string extremes = GENERATE("0,a,1500", "0,a,1e19\n0,b,1e19", "0,a,-1e19\n9e12,b,1e19");
  const std::string page = report_page(study_of({rules}, "time,player,rating\n" + extremes));
  CHECK(page.size() < usual);
  CHECK_THAT(page, !Contains("nan") && !Contains("inf"));
}

}  // namespace greenroom
