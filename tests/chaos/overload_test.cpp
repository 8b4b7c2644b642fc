// The overload row of scripts/reliability. It is hidden, so only its tag runs it.

#include <algorithm>
#include <thread>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/processes/programs.hpp"
#include "tests/processes/test_cluster.hpp"

namespace greenroom {
namespace {

constexpr int node_capacity = 4000;
constexpr int quiet_rate = 50;

constexpr const char* overload_rules = R"(retention = "5s"
[modes.duel]
window = false
[modes.quiet]
window = false
)";

// NOLINTNEXTLINE(bugprone-exception-escape): about the special members of nlohmann::json.
struct load_phase {
  nlohmann::json flooded;
  nlohmann::json quiet;
  std::vector<double> memory;  ///< Each second.
  int failed_health_checks = 0;

  [[nodiscard]] double rate() const { return flooded.at("tickets_per_second"); }
};

load_phase run_phase(test_cluster& cluster, const std::string& name, int rate, int seconds) {
  const auto start = [&](const std::string& mode, int a_second) {
    return running_command{{greenroom_program(), "load", "--json", "--no-retry",
                            "--url=" + cluster.url(0), "--mode=" + mode,
                            fmt::format("--rate={}", a_second), fmt::format("--for={}s", seconds)}};
  };
  running_command flooded = start("duel", rate);
  running_command quiet = start("quiet", quiet_rate);

  load_phase seen;
  while (std::ssize(seen.memory) < seconds) {
    std::this_thread::sleep_for(1s);
    seen.memory.push_back(resident_megabytes(cluster.node(0).process()));
    if (cluster.call_once(0, "GET", "/readyz").status != 200) ++seen.failed_health_checks;
  }
  for (auto [load, report] : {std::pair{&flooded, &seen.flooded}, std::pair{&quiet, &seen.quiet}}) {
    const command_result result = load->finish();
    INFO(result.errors);
    REQUIRE(result.status == 0);
    *report = nlohmann::json::parse(result.output);
  }
  fmt::print(
      "{:12} {:6} offered, {:6.0f} matched a second, {:.0f} MB; quiet mode: {} refused, replies "
      "{}\n",
      name, rate, seen.rate(), std::ranges::max(seen.memory), seen.quiet.at("refused").dump(),
      seen.quiet.at("reply").dump());
  return seen;
}

}  // namespace

TEST_CASE("at five times its capacity a node keeps 70% of its rate, with flat memory",
          "[.overload]") {
  test_cluster cluster{{.config = overload_rules,
                        .nodes = 1,
                        .flags = {fmt::format("--ticket-rate={}", node_capacity)}}};
  const load_phase best = run_phase(cluster, "at capacity", node_capacity, 10);
  const load_phase flood = run_phase(cluster, "five times", 5 * node_capacity, 40);
  const load_phase after = run_phase(cluster, "afterwards", node_capacity / 2, 10);

  CHECK(flood.rate() >= 0.7 * best.rate());
  CHECK(flood.flooded.at("refused") > flood.flooded.at("acknowledged"));
  CHECK(flood.quiet.at("refused") == 0);
  CHECK(flood.failed_health_checks == 0);
  const auto half_way = flood.memory.begin() + std::ssize(flood.memory) / 2;
  const double first_half = *std::max_element(flood.memory.begin(), half_way);
  const double second_half = *std::max_element(half_way, flood.memory.end());
  fmt::print("In the flood's halves, memory peaked at {:.0f} and {:.0f} MB.\n", first_half,
             second_half);
  CHECK(second_half < 1.25 * first_half);
  CHECK(after.flooded.at("refused") == 0);
}

}  // namespace greenroom
