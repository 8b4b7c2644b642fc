// Real nodes on journals that are damaged, newer, gone, closed to them or full.

#include <sys/resource.h>

#include <tuple>

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "node/journal/open_journal.hpp"
#include "node/journal/sqlite_connection.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/secured_etcd.hpp"
#include "tests/processes/solo_ticket.hpp"
#include "tests/processes/test_cluster.hpp"

namespace greenroom {
namespace {

/// One node that holds one ticket.
struct node_with_ticket : test_cluster {
  explicit node_with_ticket(std::string url = {}, std::vector<std::string> flags = {})
      : test_cluster{{"[modes.duel]", 1, std::move(url), std::move(flags)}},
        journal{open_journal({.url = journal_url()})} {
    REQUIRE(post(0, "/v1/tickets", solo_ticket("duel", "ana")).body["state"] == "waiting");
  }

  /// Waits for the node to stop by itself, and returns its last words.
  std::string failure() {
    REQUIRE(node(0).process().wait(60s) == 1);
    return node(0).log(1);
  }

  patient_journal journal;
};

std::string with_a_flipped_bit(std::string bytes) {
  bytes.back() ^= 1;
  return bytes;
}

}  // namespace

TEST_CASE("a node refuses a damaged or newer batch by name, and writes nothing after it") {
  const bool on_etcd = GENERATE(false, true);
  const auto [bytes, complaint] = GENERATE(table<std::string, std::string>({
      {with_a_flipped_bit(seal("commands")), "is damaged"},
      {encode(std::tuple{format_version + 1}), "from a newer Greenroom"},
  }));
  std::optional<local_etcd> etcd;
  if (on_etcd) etcd.emplace(etcd_program(), etcd_plan{.members = 1});
  node_with_ticket cluster{etcd ? etcd->journal_url() : ""};
  cluster.node(0).kill();
  journal_position position = 0;
  REQUIRE(eventually([&, bad = bytes] {
    position = cluster.journal.read(1).head + 1;
    return cluster.journal.append(position, bad);
  }));

  cluster.node(0).start();

  CHECK_THAT(cluster.failure(),
             Catch::Contains(fmt::format("batch {} ", position)) && Catch::Contains(complaint));
  CHECK(cluster.journal.read(1).head == position);
}

TEST_CASE("a node refuses a journal with a batch missing from its middle") {
  node_with_ticket cluster;
  REQUIRE(eventually([&] { return cluster.journal.read(1).head > 3; }));
  cluster.node(0).kill();
  sqlite_connection{cluster.folder() / "journal.db"}.run("DELETE FROM batches WHERE position = 2");

  cluster.node(0).start();

  CHECK_THAT(cluster.failure(), Catch::Contains("batch 2 is missing"));
}

TEST_CASE("a node refuses damaged snapshots by name") {
  node_with_ticket cluster{{}, {"--snapshot-every=3"}};
  REQUIRE(eventually([&] { return cluster.journal.read(1).batches.empty(); }));
  cluster.node(0).kill();
  for (const snapshot_manifest& manifest : cluster.journal.manifests()) {
    const std::string part = cluster.journal.load_part(manifest.position, 0).value();
    cluster.journal.save_part(manifest.position, 0, with_a_flipped_bit(part));
  }

  cluster.node(0).start();

  CHECK_THAT(cluster.failure(), Catch::Contains("snapshot") && Catch::Contains("is damaged"));
}

TEST_CASE("a node stops when its journal is emptied under it") {
  const local_etcd etcd{etcd_program(), {.members = 1}};
  node_with_ticket cluster{etcd.journal_url()};

  etcdctl(etcd, {"del", "--prefix", "/greenroom/"});

  CHECK_THAT(cluster.failure(), Catch::Contains("The journal ends at batch 0"));
  CHECK(cluster.journal.read(1).head == 0);
}

TEST_CASE("a node says that etcd refuses its password, and works with the right one") {
  const test_certificates certificates;
  const tls_files tls = certificates.files();
  const local_etcd etcd{etcd_program(), {.members = 1, .flags = {"--bcrypt-cost=4"}, .tls = tls}};
  require_password(etcd, "ana", "right", tls);
  test_cluster cluster{{.config = "[modes.duel]",
                        .nodes = 0,
                        .journal = etcd.journal_url(),
                        .flags = {"--journal-ca=" + tls.ca, "--journal-cert=" + tls.certificate,
                                  "--journal-key=" + tls.key, "--journal-user=ana"},
                        .environment = {{"GREENROOM_JOURNAL_PASSWORD", "mistyped"}}}};
  local_server& node = cluster.add_node();

  node.start();
  REQUIRE(eventually([&] { return absl::StrContains(node.log(), "Cannot read the journal"); }));
  CHECK_FALSE(node.ready());
  CHECK_THAT(node.log(), Catch::Contains("password") && !Catch::Contains("mistyped"));

  node.spec().environment["GREENROOM_JOURNAL_PASSWORD"] = "right";
  node.start();
  CHECK(cluster.post(0, "/v1/tickets", solo_ticket("duel", "ana")).body["state"] == "waiting");
}

TEST_CASE("a node that could not compact its etcd refuses to start, and says what to grant") {
  const local_etcd etcd{current_etcd_program(), {.members = 1, .flags = {"--bcrypt-cost=4"}}};
  require_password_for_prefix(etcd, "ana", "right", "greenroom");
  test_cluster cluster{{.config = "[modes.duel]",
                        .nodes = 0,
                        .journal = etcd.journal_url(),
                        .flags = {"--journal-user=ana", "--journal-password=right"}}};
  local_server& node = cluster.add_node();

  node.start();

  CHECK(node.process().wait(60s) == 1);
  CHECK_THAT(node.log(1), Catch::Contains("etcdctl user grant-role"));
}

TEST_CASE("at its limit on a file's size a node acknowledges nothing and says why, then goes on") {
  node_with_ticket cluster;
  const auto limit_files_to = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    REQUIRE(prlimit(cluster.node(0).process().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  };

  limit_files_to(file_size(cluster.folder() / "journal.db-wal"));
  REQUIRE(eventually([&] { return !cluster.node(0).ready(); }));
  const api_reply refusal = cluster.call_once(0, "POST", "/v1/tickets", solo_ticket("duel", "ben"));
  CHECK(refusal.status == 503);
  CHECK(refusal.retry_after > 0s);
  CHECK_THAT(cluster.node(0).log(), Catch::Contains("journal.db: disk I/O error"));

  limit_files_to(RLIM_INFINITY);
  cluster.post(0, "/v1/tickets", solo_ticket("duel", "ben"));
  CHECK(eventually([&] { return cluster.get(0, "/v1/tickets/t-ana").body["state"] == "matched"; }));
}

}  // namespace greenroom
