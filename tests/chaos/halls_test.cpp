// A private hall on real processes under faults. The crowd's public halls play on beside it.

#include <algorithm>
#include <future>
#include <random>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/chaos/harness/faults.hpp"
#include "tests/chaos/harness/stories.hpp"

namespace greenroom {
namespace {

using nlohmann::json;

/// Friends who act one at a time, at any node, so that what their hall must look like is always
/// known. Each step throws if the cluster says otherwise.
class private_circle {
public:
  private_circle(const test_cluster& nodes, std::uint64_t seed) : nodes_{nodes}, random_{seed} {
    json opener = ticket_of("friend-0");
    opener.update({{"mode", "live"}, {"private", true}});
    hall_ = insist("POST", "/v1/tickets", opener).at("hall");
    path_ = "/v1/halls/" + hall_.at("id").get<std::string>();
  }

  void step() {
    const std::string player = fmt::format("friend-{}", random_() % circle);
    json& members = hall_.at("members");
    const auto seat = std::find_if(members.begin(), members.end(),
                                   [&](const json& member) { return member.at("id") == player; });
    if (seat == members.end() || seat->at("state") == "playing") {
      json ticket = ticket_of(player);
      ticket["code"] = hall_.at("code");
      twice("/v1/tickets", ticket);
      json& member = seat == members.end() ? members.emplace_back() : *seat;
      member["id"] = player;
      member["idol"] = "idol of " + player;
      member["state"] = "present";
    } else if (members.size() > 1 && random_() % 2 == 0) {
      twice(path_ + "/remove", removal_of(player));
      members.erase(seat);
      hall_["master"] = members.at(0).at("id");
    } else {
      start();
    }
    const json told = insist("GET", path_);
    hall_["version"] = told.at("version");
    expect(told == hall_, fmt::format("the hall is {}, not {}", told.dump(), hall_.dump()));
  }

  void go_home() {
    for (const json& member : hall_.at("members"))
      twice(path_ + "/remove", removal_of(member.at("id")));
  }

  [[nodiscard]] std::size_t rounds() const { return matches_.size(); }

private:
  static constexpr std::size_t circle = 5;
  static constexpr duration patience_with_a_node = 1s;
  static constexpr int most_tries = 600;

  static void expect(bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error{otherwise};
  }

  json ticket_of(const std::string& player) {
    return {{"id", fmt::format("circle-{}", ++tickets_)},
            {"players", {{{"id", player}, {"idols", {"idol of " + player}}}}}};
  }

  [[nodiscard]] json removal_of(const json& player) const {
    return {{"player_id", player}, {"target_id", player}, {"version", hall_.at("version")}};
  }

  void start() {
    const json match =
        twice(path_ + "/start", {{"player_id", hall_.at("master")}, {"round", hall_.at("round")}});
    std::set<std::string> present;
    for (json& member : hall_.at("members")) {
      if (member.at("state") == "present") present.insert(member.at("id").get<std::string>());
      member["state"] = "playing";
    }
    std::set<std::string> playing;
    for (const json& player : match.at("teams").at(0).at("players")) {
      playing.insert(player.at("id").get<std::string>());
    }
    expect(playing == present, "a round is not those who were present: " + match.dump());
    expect(matches_.insert(match.at("id").get<std::string>()).second, "two rounds share a match");
    hall_["round"] = hall_.at("round").get<int>() + 1;
  }

  json twice(const std::string& path, const json& body) {
    json first = insist("POST", path, body);
    expect(insist("POST", path, body).at("id") == first.at("id"), "a repeat differs: " + path);
    return first;
  }

  json insist(const std::string& method, const std::string& path, const json& body = {}) {
    for (int tries = 0; tries < most_tries; ++tries) {
      const api_reply reply = nodes_.call_once(random_() % chaos_cluster::size, method, path, body,
                                               patience_with_a_node);
      if (reply.status / 100 == 2) return reply.body;
      expect(reply.status == 0 || reply.status == 503, path + " was refused: " + reply.body.dump());
      std::this_thread::sleep_for(100ms);
    }
    throw std::runtime_error{"no node answers " + path};
  }

  const test_cluster& nodes_;
  std::mt19937_64 random_;
  json hall_;
  std::string path_;
  std::set<std::string> matches_;
  int tickets_ = 0;
};

}  // namespace

TEST_CASE("a private hall keeps its code, master, members and rounds through faults") {
  const std::uint64_t seed = chaos_seed(2);
  INFO("GREENROOM_SEED=" << seed);
  chaos_cluster cluster{{.with_relays = true, .snapshot_every = 200, .players = {.seed = seed}}};
  fault_injector faults{cluster, seed};
  private_circle friends{cluster.nodes(), seed};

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
