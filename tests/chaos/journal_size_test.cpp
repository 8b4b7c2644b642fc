// Real nodes whose journals could outgrow their stores.

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/journal/sqlite_connection.hpp"
#include "node/net/address.hpp"
#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/secured_etcd.hpp"
#include "tests/processes/solo_ticket.hpp"
#include "tests/processes/test_cluster.hpp"
#include "tests/support/random_bytes.hpp"
#include "tests/support/wire_client.hpp"

namespace greenroom {
namespace {

/// Sends tickets that are too far apart to match, each with `data` that hardly compresses.
class heavy_tickets {
public:
  heavy_tickets(const test_cluster& cluster, std::size_t data_size)
      : socket_{parse_address(cluster.url(0).substr(std::size("http://") - 1)).port,
                socket_client::opcode::binary},
        data_size_{data_size} {}

  static std::string id_of(unsigned number) { return fmt::format("t{:035}", number); }

  /// Waits for the replies to that many, and returns how many were refused for the journal's size.
  int send(int count) {
    for (int each = 0; each < count; ++each) {
      ++sent;
      const nlohmann::json player{{"id", random_text(36, sent)},
                                  {"rating", 1000 * sent},
                                  {"data", random_text(data_size_, sent)}};
      socket_.send({{"id", sent},
                    {"op", "create_ticket"},
                    {"body", {{"id", id_of(sent)}, {"mode", "duel"}, {"players", {player}}}}});
    }
    int refused = 0;
    while (count > 0) {
      const nlohmann::json reply = socket_.receive();
      if (reply.contains("push")) continue;
      --count;
      if (reply.value("/body/details/limit"_json_pointer, "") == "journal") ++refused;
    }
    return refused;
  }

  unsigned sent = 0;

private:
  socket_client socket_;
  std::size_t data_size_;
};

}  // namespace

TEST_CASE("near etcd's quota only new tickets are refused, and the cluster recovers by itself") {
  constexpr unsigned max_ticket_mib = 64;
  const local_etcd etcd{
      GENERATE(etcd_program(), current_etcd_program()),
      {.members = 1, .flags = {fmt::format("--quota-backend-bytes={}", max_ticket_mib << 20)}}};
  test_cluster cluster{
      {.config =
           fmt::format("max_tickets = 312500\nmax_ticket_mib = {}\n[modes.duel]", max_ticket_mib),
       .nodes = 1,
       .journal = etcd.journal_url()}};
  {
    heavy_tickets flood{cluster, 1024};
    int refused = 0;
    while (flood.sent < max_ticket_mib << 10) refused += flood.send(512);
    CHECK(refused > 0);
    CHECK(flood.sent - refused > 10'000);
  }

  CHECK(cluster.get(0, "/v1/tickets/" + heavy_tickets::id_of(1)).body["state"] == "waiting");
  CHECK(cluster.erase(0, "/v1/tickets/" + heavy_tickets::id_of(2)).body["state"] == "cancelled");
  const nlohmann::json other_rules{{"text", "retention = '1s'\n[modes.other]"}};
  CHECK(eventually(
      [&] { return cluster.call_once(0, "PUT", "/v1/rules", other_rules).status == 200; }));
  CHECK(eventually([&] {
    return cluster.get(0, "/v1/cluster").body["journal"]["bytes"] < (max_ticket_mib << 20) / 5;
  }));
  CHECK(cluster.post(0, "/v1/tickets", solo_ticket("other", "ana")).body["state"] == "waiting");
  CHECK_THAT(cluster.node(0).log(), !Catch::Contains("space exceeded"));
}

TEST_CASE("however often a node is killed during a snapshot, at most one is left unfinished") {
  test_cluster cluster{{.config = "[modes.duel]", .nodes = 1, .flags = {"--snapshot-every=1"}}};
  heavy_tickets{cluster, 16'000}.send(1000);
  sqlite_connection file{cluster.folder() / "journal.db"};
  const auto unfinished = [&](std::string_view what) {
    return file
        .run(fmt::format(
            "SELECT {} FROM parts WHERE position NOT IN (SELECT position FROM manifests)", what))
        .number(0);
  };

  for (int kills = 0, tries = 0; kills < 6; ++tries) {
    REQUIRE(tries < 60);
    cluster.node(0).kill();
    const journal_position last = unfinished("max(position)");
    cluster.node(0).start();
    std::ignore = eventually([&] { return unfinished("max(position)") > last; }, 5s, 1ms);
    cluster.node(0).kill();
    if (unfinished("max(position)") > last) ++kills;
    REQUIRE(unfinished("count(DISTINCT position)") <= 1);
  }

  cluster.node(0).start();
  CHECK(cluster.get(0, "/v1/tickets/" + heavy_tickets::id_of(1)).body["state"] == "waiting");
  CHECK(eventually([&] { return unfinished("count(*)") == 0; }));
}

}  // namespace greenroom
