#pragma once

#include <catch2/catch.hpp>
#include <future>
#include <random>
#include <thread>

#include "tests/chaos/harness/faults.hpp"
#include "tests/chaos/harness/stories.hpp"

namespace greenroom {

/// For friends who act one at a time, at any node, so that what the cluster must say is always
/// known. Each step throws if it says otherwise.
class steady_caller {
public:
  steady_caller(const test_cluster& nodes, std::uint64_t seed) : random_{seed}, nodes_{nodes} {}

protected:
  using json = nlohmann::json;

  static void expect(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error{otherwise};
  }

  /// Repeats it while the outcome is unknown. A refusal throws.
  json insist(const std::string& method, const std::string& path, const json& body = {}) {
    constexpr int most_tries = 600;
    for (int tries = 0; tries < most_tries; ++tries) {
      const api_reply reply =
          nodes_.call_once(random_() % chaos_cluster::size, method, path, body, 1s);
      if (reply.status == 0 || reply.status == 503) {
        std::this_thread::sleep_for(100ms);
        continue;
      }
      expect(reply.status / 100 == 2, path + " was refused: " + reply.body.dump());
      return reply.body;
    }
    throw std::runtime_error{"no node answers " + path};
  }

  json twice(const std::string& method, const std::string& path, const json& body) {
    json first = insist(method, path, body);
    expect(insist(method, path, body).at("id") == first.at("id"), "a repeat differs: " + path);
    return first;
  }

  std::mt19937_64 random_;

private:
  const test_cluster& nodes_;
};

/// Has `Friends` take one `step` after another through every kind of fault, and then `go_home`.
template <class Friends>
void play_through_faults(std::uint64_t usual_seed) {
  const std::uint64_t seed = chaos_seed(usual_seed);
  INFO("GREENROOM_SEED=" << seed);
  chaos_cluster cluster{{.with_relays = true, .snapshot_every = 200, .players = {.seed = seed}}};
  fault_injector faults{cluster, seed};
  Friends friends{cluster.nodes(), seed};

  std::packaged_task<void(std::stop_token)> evening{[&](const std::stop_token& stopping) {
    while (!stopping.stop_requested()) friends.step();
    friends.go_home();
  }};
  std::future<void> verdict = evening.get_future();
  std::jthread playing{std::move(evening)};
  faults.inject(faults.kinds());
  playing.request_stop();

  verdict.get();
  CHECK(friends.rounds() > 1);
  expect_promises_kept(cluster);
}

}  // namespace greenroom
