#include "playing.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

TEST_CASE("status shows the nodes and the queues, as tables or as JSON") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  cluster.post(0, "/v1/tickets", duel_ticket("ana"));

  const command_result tables =
      run_greenroom({"status"}, {{"GREENROOM_URL", cluster.url(1) + "/"}});
  CHECK(tables.status == 0);
  CHECK_THAT(tables.output, Contains("node-1") && Contains("node-2") && Contains("sequencer"));
  CHECK_THAT(tables.output, Catch::Matches(R"([^]*\nduel +default +node-\d +1\n[^]*)"));

  const std::string without_scheme = "localhost:" + std::to_string(port_of(cluster, 0));
  const command_result raw = run_greenroom({"status", "--url", without_scheme, "--json"});
  CHECK(json::parse(raw.output).at("queues").at(0).at("waiting") == 1);
}

TEST_CASE("explain says, at any node, which rule keeps a ticket waiting, or how it ended") {
  const test_cluster cluster{{.config = duel_config, .nodes = 2}};
  cluster.post(0, "/v1/tickets", duel_ticket("a/na\x1b", 2600));
  cluster.post(0, "/v1/tickets", duel_ticket("ben", 2200));
  for (const std::size_t node : {0, 1}) {
    command_result result;
    CHECK(eventually([&] {
      result = run_greenroom({"explain", "t-a/na\x1b", "--url", cluster.url(node)});
      return result.output.find("1 turned away by window") != std::string::npos;
    }));
    CHECK_THAT(result.output, Contains("Ticket t-a/na? is waiting") && Contains("widens in"));
  }

  cluster.erase(0, "/v1/tickets/t-ben");
  CHECK_THAT(run_greenroom({"explain", "t-ben", "--url", cluster.url(1)}).output,
             Contains("is cancelled") && Contains("Reason: "));
  const command_result unknown = run_greenroom({"explain", "t-cy", "--url", cluster.url(1)});
  CHECK(unknown.status == 1);
  CHECK_THAT(unknown.errors, Contains("404"));
}

TEST_CASE("drain returns once the node's work has moved, and the node takes no more tickets") {
  test_cluster cluster{{.config = duel_config, .nodes = 2}};
  const std::size_t drained = cluster.sequencer();
  const std::size_t other = 1 - drained;
  cluster.post(drained, "/v1/tickets", duel_ticket("ana"));

  const command_result result = run_greenroom({"drain", "--url", cluster.url(drained), "--json"});
  CHECK(result.status == 0);
  CHECK(json::parse(result.output).at("drained") == true);
  const json after = cluster.get(other, "/v1/cluster").body;
  CHECK(after.at("sequencer") == cluster.node(other).name());
  CHECK(after.at("queues").at(0).at("node") == cluster.node(other).name());

  CHECK(cluster.call_once(drained, "GET", "/readyz").status == 503);
  CHECK(cluster.call_once(drained, "GET", "/healthz").status == 200);
  CHECK(cluster.call_once(drained, "POST", "/v1/tickets", duel_ticket("ben")).status == 503);
  cluster.post(other, "/v1/tickets", duel_ticket("ben"));
  CHECK(ended_ticket(cluster, drained, "t-ana").at("state") == "matched");
}

TEST_CASE("an operator's command fails clearly where no node listens") {
  const reserved_port nobody;
  const command_result result =
      run_greenroom({GENERATE("status", "drain"), "--url", nobody.address()});
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, Contains("no answer from http://" + nobody.address()));
}

}  // namespace
}  // namespace greenroom
