#include <set>

#include "driving.hpp"

namespace greenroom {

TEST_CASE("a search goes on at another node when its own is killed, or hangs") {
  clients_of_a_cluster given{3};
  client::connection ana = given.connect({.check_after = 500ms});
  const awaited<client::match> found;
  bool is_waiting = false;
  const std::string id = ana.find_match(solo("duel", "ana"), found,
                                        {.on_change = [&](const auto&) { is_waiting = true; }});
  given.poll_until([&] { return is_waiting; });

  const std::size_t lost = ana.node();
  GENERATE(true, false) ? given.cluster.node(lost).kill() : given.cluster.node(lost).pause();
  client::connection ben = given.connect({.home = (lost + 1) % 3});
  ben.find_match(solo("duel", "ben"), {});

  CHECK(given.await(found)->seat_of("ana")->ticket_id == id);
  CHECK(ana.node() != lost);
}

TEST_CASE("calls that are open when a node dies are repeated, and none happens twice") {
  constexpr std::size_t players = 400;
  clients_of_a_cluster given{3};
  client::connection backend = given.connect();
  const std::vector<awaited<client::match>> searches(players);
  bool is_killed = false;
  const auto kill_once = [&](const client::ticket&) {
    if (!std::exchange(is_killed, true)) given.cluster.node(backend.node()).kill();
  };

  for (std::size_t i = 0; i < players; ++i) {
    if (i == players / 2) given.poll_until([&] { return is_killed; });
    backend.find_match(solo("duel", std::to_string(i)), searches[i], {.on_change = kill_once});
  }

  std::multiset<std::string> matches;
  for (const auto& search : searches) matches.insert(given.await(search)->id);
  CHECK(std::ranges::all_of(matches, [&](const auto& id) { return matches.count(id) == 2; }));
}

TEST_CASE("Retry-After is waited out, unless the caller would rather know") {
  clients_of_a_cluster given{1, {"--ticket-rate=2"}};
  const bool waits = GENERATE(true, false);
  client::connection backend = given.connect({.waits_when_shed = waits});
  const std::vector<awaited<client::ticket>> calls(6);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    backend.create_ticket(solo("duel", std::to_string(i)), calls[i]);
  }

  std::size_t shed = 0;
  for (const auto& call : calls) {
    const client::reply<client::ticket> reply = given.await(call);
    if (waits) {
      CHECK(reply);
      if (reply.tries.count == 1) continue;
      CHECK(reply.tries.last_sent - reply.tries.asked >= (reply.tries.count - 1) * 1s);
    } else {
      if (reply) continue;
      CHECK(reply.error.retry_after >= 1s);
    }
    ++shed;
  }
  CHECK(shed > 0);
}

TEST_CASE_METHOD(clients_of_a_cluster, "with no node to answer, a call ends and names the node") {
  client::connection backend = connect({.patience = 300ms});
  cluster.node(0).kill();

  const client::error why = create(backend, solo("duel", "ana")).error;

  CHECK(why.code == client::error::unreachable);
  CHECK_THAT(why.message, Catch::Contains("127.0.0.1"));
}

}  // namespace greenroom
