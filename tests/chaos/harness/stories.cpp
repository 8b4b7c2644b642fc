#include "tests/chaos/harness/stories.hpp"

#include <cstdlib>
#include <thread>
#include <utility>

#include <catch2/catch.hpp>

#include "tests/processes/eventually.hpp"
#include "tests/processes/solo_ticket.hpp"

namespace greenroom {

elder_ticket::elder_ticket(test_cluster& cluster) : cluster_{cluster} {
  REQUIRE(cluster.post(0, "/v1/tickets", solo_ticket("spare", "elder")).body["state"] == "waiting");
  REQUIRE(eventually([&] {
    waited_ = cluster.get(0, "/v1/tickets/t-elder").body["waited"];
    return waited_ >= 1;
  }));
}

void elder_ticket::check_age() {
  for (std::size_t node = 0; node < cluster_.size(); ++node) {
    nlohmann::json ticket = cluster_.get(node, "/v1/tickets/t-elder").body;
    REQUIRE(ticket["state"] == "waiting");
    const double before = std::exchange(waited_, ticket["waited"].get<double>());
    CHECK(waited_ >= before);
  }
}

duration elder_ticket::finish() {
  cluster_.post(0, "/v1/tickets", solo_ticket("spare", "younger"));
  nlohmann::json ticket;
  CHECK(eventually([&] {
    ticket = cluster_.get(0, "/v1/tickets/t-elder").body;
    return ticket["state"] == "matched";
  }));
  CHECK(ticket["waited"].get<double>() >= waited_);
  return from_seconds(ticket["waited"]);
}

void restart_one_by_one(chaos_cluster& cluster, elder_ticket& elder) {
  for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
    cluster.restart_node(node);
    cluster.recover();
    elder.check_age();
  }
}

quorum_outage go_without_quorum(chaos_cluster& cluster, duration length) {
  using std::chrono::duration_cast;
  quorum_outage outage;
  cluster.etcd().member(0).kill();
  cluster.etcd().member(1).kill();
  const auto end = client::clock::now() + length;
  for (std::size_t turn = 0; turn < 2 * chaos_cluster::size || client::clock::now() < end; ++turn) {
    const std::size_t node = turn % chaos_cluster::size;
    const auto asked = client::clock::now();
    const api_reply reply =
        turn % 2 == 0
            ? cluster.nodes().call_once(node, "POST", "/v1/tickets", solo_ticket("spare", "probe"))
            : cluster.nodes().call_once(node, "GET", "/v1/tickets/t-probe");
    outage.refusals.push_back(duration_cast<duration>(client::clock::now() - asked));
    CAPTURE(node, reply.body);
    CHECK(reply.status == 503);
    CHECK(reply.retry_after > 0s);
    std::this_thread::sleep_for(100ms);
  }

  const auto restored = client::clock::now();
  cluster.etcd().member(0).start();
  outage.until_next_match = duration_cast<duration>(cluster.players().next_match() - restored);
  cluster.etcd().member(1).start();
  cluster.recover();
  cluster.nodes().erase(0, "/v1/tickets/t-probe");  // A 503 leaves its outcome unknown.
  return outage;
}

chaos_verdict expect_promises_kept(chaos_cluster& cluster) {
  constexpr std::size_t most_shown = 20;
  chaos_verdict verdict = cluster.judge();
  std::vector<std::string> broken = verdict.breaches;
  broken.resize(std::min(broken.size(), most_shown));
  INFO(verdict.breaches.size() << " breaches in all. A client had to repeat a request for "
                               << to_seconds(verdict.longest_repeat)
                               << " s; one that is kept out past retention finds tickets gone.");
  REQUIRE_THAT(broken, Catch::Equals(std::vector<std::string>{}));
  CHECK(verdict.matched > 0);
  CHECK(verdict.cancelled > 0);
  return verdict;
}

std::uint64_t chaos_seed(std::uint64_t usual) {
  const char* given = std::getenv("GREENROOM_SEED");
  return given != nullptr ? std::stoull(given) : usual;
}

}  // namespace greenroom
