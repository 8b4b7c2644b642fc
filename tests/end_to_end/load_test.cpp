#include <csignal>
#include <fstream>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/test_cluster.hpp"
#include "tests/support/outside_data.hpp"

namespace greenroom {
namespace {

constexpr const char* duels_and_halls = R"(
[modes.duel]
strategy = "oldest_first"

[modes.live]
kind = "hall"
size = 5
same = ["play"]
bands = { power = [150000] }
)";

running_command start_load(const test_cluster& cluster, std::vector<std::string> arguments,
                           std::map<std::string, std::string> environment = {}) {
  arguments.insert(arguments.begin(), {greenroom_program(), "load", "--json",
                                       fmt::format("--url={}", fmt::join(cluster.urls(), ","))});
  return running_command{std::move(arguments), std::move(environment)};
}

/// The report of a run that has to lose nothing, and to account for every ticket.
nlohmann::json clean_report(running_command&& load) {
  const command_result result = load.finish();
  INFO(result.output << result.errors);
  REQUIRE(result.status == 0);
  nlohmann::json report = nlohmann::json::parse(result.output);
  CHECK(report["lost"] == 0);
  CHECK(report["double_booked"] == 0);
  int accounted = 0;
  for (const char* end : {"refused", "matched", "cancelled", "expired"}) {
    accounted += report[end].get<int>();
  }
  CHECK(report["sent"] == accounted);
  return report;
}

void wait_for_tickets(const test_cluster& cluster, int count) {
  REQUIRE(
      eventually([&] { return cluster.get(0, "/v1/cluster").body["counts"]["tickets"] > count; }));
}

}  // namespace

TEST_CASE("load sends as many tickets as it is asked to, and leaves none waiting") {
  const test_cluster cluster{{.config = duels_and_halls}};

  nlohmann::json paced =
      clean_report(start_load(cluster, {"--mode=duel", "--rate=100", "--for=1s"}));
  CHECK(paced["sent"] == 100);
  CHECK(paced["seconds"] >= 1);

  nlohmann::json flat_out = clean_report(start_load(cluster, {"--mode=duel", "--tickets=2001"}));
  CHECK(flat_out["acknowledged"] == 2001);
  CHECK(flat_out["cancelled"] >= 1);
  CHECK(flat_out["tickets_per_second"].get<double>() * flat_out["seconds"].get<double>() ==
        Approx(flat_out["matched"].get<double>()).epsilon(0.05));

  nlohmann::json halls =
      clean_report(start_load(cluster, {"--mode=live", "--halls", "--tickets=203"}));
  CHECK(halls["acknowledged"] == 203);
  CHECK(halls["matched"] > 0);
  CHECK(halls["matched"].get<int>() % 5 == 0);

  const nlohmann::json queues = cluster.get(0, "/v1/cluster").body["queues"];
  for (const nlohmann::json& queue : queues) CHECK(queue["waiting"] == 0);
}

TEST_CASE("load plays a trace, and counts a row whose player is still waiting as refused") {
  const test_cluster cluster{{.config = duels_and_halls}};
  const std::filesystem::path trace = cluster.folder() / "trace.csv";
  std::ofstream{trace}
      << "time,player,rating,mode\n"
         "0,ana,1500,blitz\n0,eve,2900,blitz\n5,ben,1510,rapid\n10,eve,2900,blitz\n";

  nlohmann::json report =
      clean_report(start_load(cluster, {"--mode=duel", "--speed=10", "--trace", trace}));

  CHECK(report["sent"] == 4);
  CHECK(report["refusals"] == nlohmann::json{{"player_busy", 1}});
  CHECK(report["seconds"] >= 1);
}

TEST_CASE("the arrivals of real chess players go through three nodes, and none is lost") {
  const auto trace = outside_data("lichess_2023-09_arrivals.csv");
  if (!trace) return;
  const test_cluster cluster{{.config = duels_and_halls}};

  nlohmann::json report =
      clean_report(start_load(cluster, {"--mode=duel", "--speed=10", "--trace", *trace}));

  CHECK(report["sent"] == std::ranges::count(contents_of(*trace), '\n') - 1);
  CHECK(report["matched"] > 0);
}

TEST_CASE("load moves on from a node that dies, and reports after Ctrl-C") {
  test_cluster cluster{{.config = duels_and_halls}};
  running_command load = start_load(cluster, {"--mode=duel", "--rate=200", "--for=1h"});
  wait_for_tickets(cluster, 100);

  cluster.node(1).kill();
  wait_for_tickets(cluster, 400);
  load.process().signal(SIGINT);

  nlohmann::json report = clean_report(std::move(load));
  CHECK(report["acknowledged"] > 400);
}

TEST_CASE("load fails, and counts the tickets as lost, when a cluster forgets them") {
  test_cluster cluster{{.config = "[modes.duel]\nteams = 100\nwindow = false", .nodes = 1}};
  running_command load = start_load(cluster, {"--mode=duel", "--rate=10", "--for=1h"});
  wait_for_tickets(cluster, 10);

  cluster.node(0).kill();
  for (const char* file : {"journal.db", "journal.db-wal", "journal.db-shm"}) {
    std::filesystem::remove(cluster.folder() / file);
  }
  cluster.node(0).start();
  wait_for_tickets(cluster, 0);
  load.process().signal(SIGINT);

  const command_result result = load.finish();
  CHECK(result.status == 1);
  CHECK(nlohmann::json::parse(result.output)["lost"] > 0);
  CHECK_THAT(result.errors, Catch::Contains("the cluster lost"));
}

TEST_CASE("load says why a cluster takes none of its tickets") {
  const std::map<std::string, std::string> secret{{"GREENROOM_SECRET", std::string(32, 's')}};
  const test_cluster cluster{{.config = duels_and_halls, .nodes = 1, .environment = secret}};
  const auto attempt = [&](const std::string& mode, const auto& environment) {
    return start_load(cluster, {"--mode", mode, "--rate=100", "--for=1h"}, environment).finish();
  };

  const command_result unproven = attempt("duel", decltype(secret){});
  CHECK(unproven.status == 1);
  CHECK_THAT(unproven.errors, Catch::Contains("GREENROOM_SECRET"));

  const command_result misspelt = attempt("dule", secret);
  CHECK(misspelt.status == 2);
  CHECK_THAT(misspelt.errors, Catch::Contains("dule") && Catch::Contains("--mode"));
}

TEST_CASE("load fails at once where nothing listens, and names bad usage") {
  const reserved_port nobody;
  const auto [arguments, status, complaint] =
      GENERATE(table<std::vector<std::string>, int, std::string>({
          {{"--mode=duel", "--tickets=1"}, 1, "Connection refused"},
          {{"--mode=duel"}, 2, "say what to send"},
          {{"--tickets=1"}, 2, "--mode"},
          {{"--mode=duel", "--rate=5"}, 2, "--for"},
          {{"--mode=duel", "--rate=5", "--for=5"}, 2, "--for takes a duration"},
          {{"--mode=duel", "--rate=nan", "--for=5s"}, 2, "--rate"},
          {{"--mode=duel", "--tickets=0"}, 2, "--tickets"},
          {{"--mode=duel", "--tickets=1", "--speed=2"}, 2, "--trace"},
          {{"--mode=duel", "--trace=missing.csv"}, 2, "missing.csv"},
          {{"--mode=duel", "--tickets=1", "--url=ftp://127.0.0.1"}, 2, "not a node's address"},
      }));
  std::vector<std::string> words{"load", "--url", nobody.address()};
  words.insert(words.end(), arguments.begin(), arguments.end());

  const command_result result = run_greenroom(words);

  CAPTURE(arguments);
  CHECK(result.status == status);
  CHECK_THAT(result.errors, Catch::Contains(complaint));
}

}  // namespace greenroom
