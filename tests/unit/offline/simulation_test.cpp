#include "node/offline/simulation.hpp"

#include <random>

#include <fmt/format.h>
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "node/config/rules_file.hpp"
#include "tests/support/outside_data.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {
namespace {

simulation_summary simulate_text(const std::string& rules, const std::string& text,
                                 const simulation_hooks& hooks = {}) {
  const rulebook book = parse_rules(rules, "rules");
  trace arrivals = parse_trace(text, "trace");
  fit_to_rules(arrivals, book);
  return simulate(book, arrivals, hooks);
}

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
      const auto row = unmatched.find(body.names().ticket);
      REQUIRE(row != unmatched.end());
      tickets[serial] = {row->second->request, made.time - row->second->time};
      unmatched.erase(row);
    }
    CHECK_THAT(broken_rules(book, "duel", tickets, *made.match.players),
               Catch::Equals(std::vector<std::string>{}));
  };
  const simulation_summary summary = simulate(book, arrivals, {.on_match = check});
  const mode_summary& duel = summary.at("duel");
  CHECK(duel.tickets() == arrivals.rows.size());
  CHECK(duel.expired + duel.refused_count() == unmatched.size());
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
  const simulation_summary summary = simulate_text(
      "[modes.duel]\n[modes.other]",
      "time,player,rating,mode,region\n"
      "1000,ana,1500,duel\n1002,ana,1500,duel\n1004,ben,1520,duel\n"
      "1010,cat,1000,duel\n1010,dan,1100,duel\n1011,eve,3000,duel\n1012,fay,1,other,mars\n",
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
  CHECK_THAT(summary_as_text(summary), Catch::Contains("20.00%") && Catch::Contains("mars"));
}

TEST_CASE("a ticket that waits in several queues ends once, and its lease is taken to be kept") {
  const auto line = [](int time, const char* id, int rating) {
    return fmt::format(R"({{"time": {}, "mode": "a", "also": ["b"], "lease": 1, "players": [)"
                       R"({{"id": "{}", "rating": {}, "latency": {{"eu": 9, "us": 8}}}}]}})"
                       "\n",
                       time, id, rating);
  };
  const simulation_summary summary =
      simulate_text("[modes.a]\nregions = ['eu', 'us']\n[modes.b]\nregions = ['eu', 'us']",
                    line(0, "ana", 1500) + line(9, "ben", 1500) + line(9, "cat", 900));
  CHECK(summary.at("a").matches == 1);
  CHECK(summary.at("a").expired == 1);
  CHECK_FALSE(summary.contains("b"));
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
