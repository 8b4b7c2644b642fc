// The allocator row of scripts/reliability. It is hidden, so only its tag runs it.

#include <map>
#include <mutex>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/scripted_server.hpp"
#include "tests/processes/solo_ticket.hpp"
#include "tests/processes/test_cluster.hpp"

namespace greenroom {

TEST_CASE("one node commits 200 matches a second from an allocator that takes 2 s",
          "[.allocator]") {
  constexpr int seconds = 30;
  const scripted_server slow{[](scripted_call& call) {
    if (call.stall(2s)) call.reply(200, R"({"host": "192.0.2.7", "ports": {"game": 7777}})");
  }};
  const test_cluster node{{.config = fmt::format(R"([modes.duel]
allocator = {{ kind = "webhook", url = "{}" }})",
                                                 slow.url()),
                           .nodes = 1}};

  const command_result load =
      run_greenroom({"load", "--url", node.url(0), "--mode=duel", "--rate=480",
                     fmt::format("--for={}s", seconds), "--json"});

  REQUIRE(load.status == 0);
  const auto report = nlohmann::json::parse(load.output);
  const double rate = report.at("matched").get<double>() / 2 / seconds;
  fmt::print("{:.0f} matches a second, of 240 offered for {} s, with a mean wait of {:.2f} s.\n",
             rate, seconds, report.at("mean_wait").get<double>());
  CHECK(rate >= 200);
}

TEST_CASE("a server that takes 30 s to start is waited for", "[.allocator]") {
  const bool says_starting = GENERATE(true, false);
  std::mutex mutex;
  std::map<std::string, std::chrono::steady_clock::time_point> first_asked;
  const scripted_server slow{[&](scripted_call& call) {
    const std::scoped_lock held{mutex};
    const auto now = std::chrono::steady_clock::now();
    const auto since = first_asked.try_emplace(call.headers["idempotency-key"], now).first->second;
    if (says_starting && now < since + 30s) return call.reply(202);
    if (says_starting || call.stall(30s)) call.reply(200, R"({"host": "192.0.2.7"})");
  }};
  const test_cluster node{{.config = fmt::format(R"([modes.duel]
window = false
allocator = {{ kind = "webhook", url = "{}", timeout = "{}" }})",
                                                 slow.url(), says_starting ? "5s" : "40s"),
                           .nodes = 1}};

  for (const char* id : {"ana", "ben"}) {
    node.post(0, "/v1/tickets", solo_ticket("duel", id));
  }

  CHECK(eventually([&] { return node.get(0, "/v1/tickets/t-ana").body.at("state") == "matched"; },
                   1min, 250ms));
  const std::scoped_lock held{mutex};
  CHECK(first_asked.size() == 1);
}

}  // namespace greenroom
