// Where a trace ends, and what it keeps of ready checks.

#include <array>
#include <map>
#include <random>
#include <tuple>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "simulating.hpp"
#include "tools/simulate/trace_recorder.hpp"

namespace greenroom {
namespace {

constexpr const char* checked_duels =
    "[modes.duel]\nstrategy = 'oldest_first'\nready_check = '10s'\n";
constexpr const char* check_columns = "time,player,rating,ready_check,ready_check_took\n";

struct feed_step {
  double time = 0;
  std::string type;  ///< Without its "ticket_".
  std::string ticket;
  std::string reason;
};

trace recording_of(const std::vector<feed_step>& steps) {
  std::string text;
  trace_recorder recorder{[&](const std::string& line) { text += line; }};
  for (const feed_step& step : steps) {
    recorder.take({{"type", "ticket_" + step.type},
                   {"time", step.time},
                   {"ticket", {{"id", step.ticket}, {"reason", {{"code", step.reason}}}}},
                   {"request", {{"id", step.ticket}, {"players", {{{"id", step.ticket}}}}}}});
  }
  recorder.write_the_rest();
  return parse_trace(text, "recording");
}

}  // namespace

TEST_CASE("a ticket that outlasts the trace is still waiting, in the ledger's figures too") {
  const std::string kind = GENERATE("", "kind = 'hall'\nsize = 2\nsame = ['level']\n");
  const simulation_result run =
      simulate_text("[modes.duel]\ntimeout = '60s'\n" + kind,
                    "time,player,rating,level,cancel_after\n0,early,100,1\n0,bored,900,2,5\n"
                    "70,late,2000,3\n70,restless,3000,4,50\n100,ana,1500,5\n100,ben,1500,5\n");
  const auto duel = nlohmann::json::parse(summary_as_json(run)).at("modes").at("duel");
  CHECK(duel.at("tickets") == 6);
  CHECK(duel.at("still_waiting") == 2);
  CHECK(duel.at("expired_share") == 0.25);
  CHECK(duel.at("gave_up_share") == 0.25);
  CHECK(run.quality->queues.at(0).total.expiry_rate() == 0.25);
  CHECK(run.quality->queues.at(0).total.cancel_rate() == 0.25);
}

TEST_CASE("a replay stops where its recording did") {
  const auto [seen_for, bots] = GENERATE(table<int, std::size_t>({{29, 0}, {30, 1}}));
  const mode_summary duel =
      simulate_text("[modes.duel]\nbots = { after = '30s' }",
                    fmt::format("time,player,rating,seen_for\n100,ana,1500,{}\n", seen_for))
          .modes.at("duel");
  CHECK(duel.bot_seats == bots);
  CHECK(duel.still_waiting == 1 - bots);
}

TEST_CASE("players who were matched in time give up under slower rules, as those who waited did") {
  // Half of all would give up after 10 s, but three in four were matched after 2 s.
  std::string text = "time,player,rating,seen_for,cancel_after\n";
  for (int i = 0; i < 800; ++i) {
    const char* seen = i % 8 == 0 ? "10,10" : "30,";
    text += fmt::format("0,p{},{},{}\n", i, 1000 * i, i % 4 == 0 ? seen : "2,");
  }
  const mode_summary slow = simulate_text("[modes.duel]", text).modes.at("duel");
  CHECK(slow.cancelled == Approx(400).margin(40));
  CHECK(slow.cancelled + slow.still_waiting == 800);
}

TEST_CASE("a recording keeps each ticket's last answer to a ready check") {
  const trace recorded = recording_of({
      {1, "created", "picky"},
      {1, "created", "keen"},
      {1, "created", "silent"},
      {1, "created", "bored"},
      {1, "created", "asked"},
      {1, "created", "gone"},
      {2, "accepting", "picky"},
      {2, "accepting", "keen"},
      {4, "released", "keen"},
      {4, "cancelled", "picky", "declined"},
      {5, "accepting", "silent"},
      {5, "accepting", "bored"},
      {5, "accepting", "gone"},
      {6, "expired", "gone", "lease_expired"},
      {15, "released", "bored"},
      {15, "expired", "silent", "no_answer"},
      {16, "cancelled", "bored", "cancelled"},
      {17, "accepting", "keen"},
      {20, "reserved", "keen"},
      {25, "matched", "keen"},
      {26, "accepting", "asked"},
  });
  using kept = std::tuple<check_answer, std::optional<duration>, std::optional<duration>>;
  std::map<std::string, kept> rows;
  for (const trace_row& row : recorded.rows) {
    rows[row.request.id] = {row.answer, row.check_took, row.cancel_after};
  }
  CHECK(rows.at("picky") == kept{check_answer::declined, 2s, {}});
  CHECK(rows.at("keen") == kept{check_answer::accepted, 3s, {}});
  CHECK(rows.at("silent") == kept{check_answer::no_answer, {}, {}});
  CHECK(rows.at("gone") == kept{check_answer::no_answer, {}, {}});
  CHECK(rows.at("bored") == kept{check_answer::accepted, {}, 15s});
  CHECK(rows.at("asked") == kept{check_answer::pending, {}, {}});
  CHECK(recorded.recorded_until() == 26s);
}

TEST_CASE("a replayed decline, silence or slow accept holds the others up for as long") {
  const std::string extra =
      GENERATE("", "allocator = { kind = 'webhook', url = 'http://127.0.0.1:1/' }");
  const simulation_result run =
      simulate_text(checked_duels + extra, std::string{check_columns} +
                                               "0,picky,1500,declined,2\n0,ana,1500,accepted,3\n"
                                               "1,silent,1500,no_answer\n4,ben,1500,accepted,9\n");
  const mode_summary& duel = run.modes.at("duel");
  CHECK(duel.declined == 1);
  CHECK(duel.no_answer == 1);
  CHECK(duel.matches == 1);
  CHECK(figures_of(duel.waits)->max == 2 + 10 + 3);
  CHECK(run.quality->queues.at(0).total.failed_ready_checks == 2);
}

TEST_CASE("rules without a ready check match everybody, and a short one loses one slow ticket") {
  const std::string rows = std::string{check_columns} +
                           "0,ana,1500,accepted,7\n0,ben,1500,accepted,7\n"
                           "20,cat,1500\n30,dan,900,declined,1\n30,eve,900\n";
  CHECK(simulate_text("[modes.duel]", rows).modes.at("duel").matches == 2);
  const mode_summary hasty =
      simulate_text("[modes.duel]\nready_check = '5s'", rows).modes.at("duel");
  CHECK(hasty.no_answer == 1);
  CHECK(hasty.matches == 1);
}

TEST_CASE("a player who declined and came back is not refused for a cooldown") {
  const mode_summary duel =
      simulate_text(checked_duels,
                    std::string{check_columns} + "0,ana,1500,declined,1\n0,ben,1500\n5,ana,1500\n")
          .modes.at("duel");
  CHECK(duel.refused_count() == 0);
  CHECK(duel.matches == 1);
}

TEST_CASE("nobody gives up during a ready check, nor before a hall lets them") {
  const std::string columns = "time,player,rating,cancel_after,ready_check_took\n";
  CHECK(simulate_text(checked_duels, columns + "0,ana,1500,2,5\n0,ben,1500\n60,cat,1\n")
            .modes.at("duel")
            .matches == 1);
  CHECK(simulate_text("[modes.duel]\nkind = 'hall'\nsize = 4\nmin_stay = '5s'",
                      columns + "0,ana,1500,2\n0,ben,1500\n60,cat,1\n")
            .modes.at("duel")
            .cancelled == 1);
}

TEST_CASE("every row is accounted for when checks fail in teams, halls and backfills") {
  const std::string kind =
      GENERATE("team_size = 3", "kind = 'hall'\nsize = 4\nmin_stay = '4s'\nregions = ['eu', 'us']",
               "team_size = 2\nbackfill = true\nbots = { after = '2s' }");
  std::mt19937_64 random{7};
  constexpr std::array answers{"declined", "no_answer", "", "", "", "", "", ""};
  std::string text =
      "time,player,rating,ready_check,ready_check_took,cancel_after,latency.eu,latency.us\n";
  for (int i = 0; i < 600; ++i) {
    text += fmt::format("{},p{},{},{},{},{},{},{}\n", i, i, 1400 + random() % 200,
                        answers.at(random() % answers.size()), random() % 7, 1 + random() % 90,
                        random() % 99, random() % 99);
  }
  const simulation_result run =
      simulate_text("[modes.game]\nready_check = '6s'\n" + kind, text, {}, game_of_ratings(8s));
  const mode_summary& game = run.modes.at("game");
  quality_tally ledgers;
  for (const queue_quality& queue : run.quality->queues) ledgers += queue.total;
  CHECK(game.tickets() == 600);
  CHECK(game.declined > 20);
  CHECK(game.no_answer > 20);
  CHECK(game.waits.size() == ledgers.matched);
  CHECK(game.cancelled == ledgers.cancelled);
  CHECK(game.expired == ledgers.expired);
}

}  // namespace greenroom
