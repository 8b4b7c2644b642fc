#include "tools/simulate/simulation.hpp"

#include <random>
#include <set>

#include <fmt/format.h>
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "node/config/rules_file.hpp"
#include "simulating.hpp"
#include "tests/support/outside_data.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {
namespace {

/// Takes the ratings and the waits from the trace itself, not from the simulation.
void check_duels(trace arrivals) {
  const rulebook book = parse_rules("[modes.duel]", "rules");
  arrivals.send_to("duel");
  fit_to_rules(arrivals, book);
  std::map<std::string, const trace_row*, std::less<>> unmatched;
  for (const trace_row& row : arrivals.rows) unmatched[row.request.id] = &row;

  const auto check = [&](const simulated_match& made) {
    std::map<ticket_serial, checked_ticket> tickets;
    for (const auto& [serial, body] : made.match.tickets) {
      const auto row = unmatched.find(body.id());
      REQUIRE(row != unmatched.end());
      tickets[serial] = {row->second->request, made.time - row->second->time};
      unmatched.erase(row);
    }
    CHECK_THAT(broken_rules(book, "duel", tickets, *made.match.players),
               Catch::Equals(std::vector<std::string>{}));
  };
  const simulation_result summary = simulate(book, arrivals, {.on_match = check});
  const mode_summary& duel = summary.modes.at("duel");
  CHECK(duel.tickets() == arrivals.rows.size());
  CHECK(duel.expired + duel.still_waiting + duel.refused_count() == unmatched.size());
  CHECK(unmatched.size() < arrivals.rows.size() / 10);
  CHECK(summary_as_json(simulate(book, arrivals)) == summary_as_json(summary));
}

}  // namespace

TEST_CASE("every match from lichess's arrivals keeps the window rule") {
  if (const auto file = outside_data("lichess_2023-09_arrivals.csv"))
    check_duels(read_trace(*file));
}

TEST_CASE("every match from generated arrivals like lichess's keeps the window rule") {
  std::mt19937_64 random{1};
  std::normal_distribution rating{1630.0, 390.0};
  std::string text = "time,player,rating\n";
  for (int i = 0; i < 1000; ++i) text += fmt::format("{},p{},{:.0f}\n", i / 16, i, rating(random));
  check_duels(parse_trace(text, "generated"));
}

TEST_CASE("the summary accounts for every row, on the trace's own clock") {
  std::vector<duration> times;
  const simulation_result summary = simulate_text(
      "[modes.duel]\n[modes.other]",
      "time,player,rating,mode,region\n"
      "1000,ana,1500,duel\n1002,ana,1500,duel\n1004,ben,1520,duel\n"
      "1010,cat,1000,duel\n1010,dan,1100,duel\n1011,eve,3000,duel\n1400,fay,1,other,mars\n",
      {.on_match = [&](const simulated_match& made) { times.push_back(made.time); }});
  CHECK(times == std::vector<duration>{1004s, 1030s});

  const auto modes = nlohmann::json::parse(summary_as_json(summary)).at("modes");
  const auto& duel = modes.at("duel");
  CHECK(duel.at("tickets") == 6);
  CHECK(duel.at("matched") == 4);
  CHECK(duel.at("matches") == 2);
  CHECK(duel.at("expired_share") == 0.2);
  CHECK(duel.at("wait") ==
        nlohmann::json{{"mean", 11}, {"p50", 4}, {"p90", 20}, {"p99", 20}, {"max", 20}});
  CHECK(duel.at("rating_gap").at("mean") == 60);
  CHECK(duel.at("refusals").at(0).at("error") == "player_busy");
  CHECK(duel.at("refusals").at(0).at("first_line") == 3);
  CHECK(modes.at("other").at("wait").is_null());
  CHECK_THAT(summary_as_text(summary.modes), Catch::Contains("20.00%") && Catch::Contains("mars"));
}

TEST_CASE("a ticket that waits in several queues ends once, and its lease is taken to be kept") {
  const auto line = [](int time, const char* id, int rating) {
    return fmt::format(R"({{"time": {}, "mode": "a", "also": ["b"], "lease": 1, "players": [)"
                       R"({{"id": "{}", "rating": {}, "latency": {{"eu": 9, "us": 8}}}}]}})"
                       "\n",
                       time, id, rating);
  };
  const simulation_result summary = simulate_text(
      "[modes.a]\nregions = ['eu', 'us']\n[modes.b]\nregions = ['eu', 'us']",
      line(0, "ana", 1500) + line(9, "ben", 1500) + line(9, "cat", 900) + line(400, "dan", 900));
  CHECK(summary.modes.at("a").matches == 1);
  CHECK(summary.modes.at("a").expired == 1);
  CHECK(summary.modes.at("a").still_waiting == 1);
  CHECK_FALSE(summary.modes.contains("b"));
}

TEST_CASE("players accept and servers appear at once, in matches and in halls") {
  const std::string kind = GENERATE("", "kind = 'hall'\nsize = 2\n");
  const simulation_result run =
      simulate_text("[modes.duel]\n" + kind +
                        "ready_check = '10s'\nratings = 'elo'\n"
                        "allocator = { kind = 'webhook', url = 'http://127.0.0.1:1/' }",
                    "time,player\n0,ana\n1,ben\n", {.on_match = [](const simulated_match& made) {
                      CHECK(made.time == 1s);
                      CHECK(made.match.server->id == "simulated");
                    }});
  CHECK(run.modes.at("duel").matches == 1);
  const quality_tally& quality = run.quality->queues.at(0).total;
  CHECK(quality.failed_accept_rate() == 0);
  CHECK(quality.failed_allocation_rate() == 0);
  CHECK(quality.matched == 2);
}

TEST_CASE("a bot's seat is backfilled while its match lasts, and the match counts once") {
  const auto [length, matches] = GENERATE(table<duration, std::size_t>({{10min, 1}, {20s, 2}}));
  const std::string extra = GENERATE(
      "", "ready_check = '5s'\nallocator = { kind = 'webhook', url = 'http://127.0.0.1:1/' }");
  std::set<match_id> ids;
  const simulation_result run =
      simulate_text("[modes.duel]\nbackfill = true\nbots = { after = '10s' }\n" + extra,
                    "time,player,rating\n0,ana,1500\n60,ben,1500\n",
                    {.on_match =
                         [&](const simulated_match& made) {
                           CHECK(made.is_backfill != ids.insert(made.match.id).second);
                         }},
                    game_of_ratings(length));
  CHECK(ids.size() == matches);
  CHECK(run.modes.at("duel").matches == matches);
  CHECK(run.modes.at("duel").waits.size() == 2);
  CHECK(run.quality->queues.at(0).total.results == matches);
}

TEST_CASE("the quality figures count cancels, pings and rematches by region") {
  const simulation_result run = simulate_text(
      "[modes.duel]\nregions = ['eu', 'us']\nstrategy = 'oldest_first'",
      "time,player,rating,latency.eu,cancel_after\n"
      "0,ana,1500,20,5\n1,ben,1500,40\n10,cat,900,30,7.5\n20,ana,1500,20\n20,ben,1500,40\n"
      "30,cat,900,30\n");
  CHECK(run.modes.at("duel").cancelled == 1);
  CHECK(run.modes.at("duel").tickets() == 6);
  const auto eu = nlohmann::json::parse(summary_as_json(run)).at("quality").at("queues").at(0);
  CHECK(eu.at("region") == "eu");
  CHECK(eu.at("total").at("cancel_rate") == 1.0 / 5);
  CHECK(eu.at("total").at("rematch_rate") == 0.5);
  CHECK(eu.at("total").at("ping").at("mean") == 30);
  CHECK(eu.at("total").at("wait").at("max") == 1);
  CHECK(eu.at("total").at("failed_accept_rate").is_null());
}

TEST_CASE("results drawn from ratings follow Elo's odds, even in a mode that soon forgets") {
  std::string text = "time,player,rating\n";
  for (int i = 0; i < 1000; ++i) text += fmt::format("{0},a{0},1700\n{0},b{0},1500\n", i);
  int favourite_won = 0;
  const auto count = [&](const match_view& match) {
    const std::size_t winner = match.ending->result.ranks[0] == 1 ? 0 : 1;
    if (match.players->teams[winner].seats[0].rating == 1700) ++favourite_won;
  };
  const simulation_result run =
      simulate_text("retention = '1s'\n[modes.duel]\nwindow = 200\nstrategy = 'oldest_first'", text,
                    {.on_result = count}, game_of_ratings(1h));
  CHECK(run.quality->queues.at(0).bands.at(0).games == 1000);
  CHECK(favourite_won == Approx(760).margin(50));
}

TEST_CASE("a row that the rules cannot place stops the run, by its line") {
  CHECK_THROWS_WITH(simulate_text("[modes.duel]", "time,player,rating,mode\n0,ana,1,blitz"),
                    Catch::Contains("trace, line 2: there is no mode \"blitz\""));
  CHECK_THROWS_WITH(simulate_text("[modes.a]\n[modes.b]", "time,player,rating\n0,ana,1"),
                    Catch::Contains("--mode"));
  CHECK_THROWS_WITH(simulate_text("[modes.duel]", "time,player,rating\n0,ana,1\n0,ben,"),
                    Catch::Contains("line 3: player \"ben\" has no rating"));
}

}  // namespace greenroom
