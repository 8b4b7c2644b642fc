// What is particular to PostgreSQL. contract_test.cpp has what every journal promises.

#include <catch2/catch.hpp>

#include "node/history/open_history.hpp"
#include "node/journal/open_journal.hpp"
#include "node/system/input_error.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/secured_etcd.hpp"
#include "tests/processes/test_postgres.hpp"
#include "tests/support/random_bytes.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

patient_journal journal_in(const test_postgres& server, std::string_view schema = "greenroom") {
  return patient_journal{open_journal({server.journal_url(schema)})};
}

/// The first failure that is not a lost connection.
std::string refusal_of(const std::function<void()>& call) {
  std::string cause;
  std::ignore = eventually([&] {
    try {
      call();
      cause = "none";
    } catch (const journal_error& error) {
      cause = error.what();
    }
    return cause.find("connection") == std::string::npos &&
           cause.find("timed out") == std::string::npos;
  });
  return cause;
}

}  // namespace

TEST_CASE("clusters share a database, and leave a studio's own tables alone") {
  const test_postgres server{postgres_root()};
  server.sql("CREATE SCHEMA shop AUTHORIZATION greenroom CREATE TABLE batches (name text)");
  CHECK(journal_in(server, "eu").append(1, "one"));
  CHECK(journal_in(server, "us").read(1).head == 0);
  CHECK_THAT(refusal_of([&] { (void)open_journal({server.journal_url("shop")})->read(1); }),
             Contains("is not a Greenroom journal"));
  CHECK_THROWS_AS(open_journal({.url = server.journal_url("typo"), .must_exist = true})->read(1),
                  input_error);
  CHECK(server.sql("SELECT FROM pg_tables WHERE schemaname IN ('shop', 'typo')").size() == 1);

  server.sql("CREATE SCHEMA given AUTHORIZATION greenroom");
  server.sql("REVOKE CREATE ON DATABASE studio FROM greenroom");
  CHECK(journal_in(server, "given").append(1, "one"));
  CHECK_THAT(refusal_of([&] { (void)open_journal({server.journal_url("new")})->read(1); }),
             Contains("permission denied"));
  server.sql("UPDATE eu.journal SET layout = 99");
  CHECK_THAT(refusal_of([&] { (void)open_journal({server.journal_url("eu")})->read(1); }),
             Contains("from a newer Greenroom"));
}

TEST_CASE("a studio's tables are not taken for ours, whatever their names") {
  const test_postgres server{postgres_root()};
  server.sql("CREATE SCHEMA shop AUTHORIZATION greenroom CREATE TABLE history (layout bigint)");
  server.sql("CREATE SCHEMA diary AUTHORIZATION greenroom CREATE TABLE journal (layout bigint)");
  for (const char* schema : {"shop", "diary"}) {
    CHECK_THROWS_WITH(open_journal({server.journal_url(schema)})->read(1),
                      Contains("is not a Greenroom journal"));
    CHECK_THROWS_WITH(open_history(server.journal_url(schema), {}).store->position(),
                      Contains("is not a Greenroom history"));
  }
  CHECK(server.sql("SELECT FROM pg_tables WHERE schemaname IN ('shop', 'diary')").size() == 2);

  CHECK(open_history(server.journal_url(), {}).store->position().cluster == 0);
  CHECK(journal_in(server).append(1, "one"));
}

TEST_CASE("while a standby is missing, a journal leaves only one statement at the server") {
  test_postgres server{postgres_root()};
  const std::shared_ptr<journal> log = open_journal({server.journal_url()});
  REQUIRE(patient_journal{log}.append(1, "one"));
  const auto await_standby = [&](const std::string& name) {
    server.sql("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
    server.sql("SELECT pg_reload_conf()");
  };
  await_standby("gone");
  journal_position next = 2;
  REQUIRE(eventually([&] {
    try {
      next += log->append(next, "batch") ? 1 : 0;
      return false;
    } catch (const journal_error&) {
      return true;
    }
  }));
  for (int tries = 0; tries < 20; ++tries)
    CHECK_THROWS_WITH(log->append(next, "batch"), Contains("still waits"));
  CHECK(server.sql("SELECT FROM pg_stat_activity WHERE usename = 'greenroom'").size() == 2);

  await_standby("");
  CHECK(patient_journal{log}.read(1).head == next);
}

TEST_CASE("an append outlives a crash of a server that does not wait for its disk by default") {
  test_postgres server{postgres_root(),
                       {.settings = {"synchronous_commit = off", "wal_writer_delay = 10s"}}};
  server.sql("CHECKPOINT");
  patient_journal log = journal_in(server);
  for (journal_position position = 1; position <= 5; ++position)
    REQUIRE(log.append(position, "batch"));
  server.kill();
  server.start();
  CHECK(journal_in(server).read(1).head == 5);
}

TEST_CASE("a call to a server that hangs ends, and so does one that has to connect first") {
  test_postgres server{postgres_root()};
  const std::shared_ptr<journal> log = open_journal({server.journal_url()});
  REQUIRE(patient_journal{log}.append(1, "one"));
  server.pause();
  CHECK_THROWS_WITH(log->append(2, random_bytes(journal::largest_value, 1)), Contains("timed out"));
  CHECK_THROWS_WITH(log->read(1), Contains("timeout expired") && !Contains(server.password()));
  server.resume();
  CHECK(patient_journal{log}.read(1).batches.at(0) == "one");
}

TEST_CASE("a server's certificate is checked against the authority that is named") {
  const test_certificates own;
  const test_certificates other;
  const test_postgres server{postgres_root(), {.tls = own.files()}};
  CHECK(patient_journal{open_journal({server.journal_url(), {.ca = own.files().ca}})}.append(
      1, "one"));
  CHECK_THROWS_WITH(open_journal({server.journal_url(), {.ca = other.files().ca}})->read(1),
                    Contains("certificate verify failed"));
}

TEST_CASE("a journal follows a failover to a synchronous standby, and back") {
  test_postgres server{postgres_root(),
                       {.has_standby = true, .settings = {"synchronous_commit = local"}}};
  patient_journal log = journal_in(server);
  for (journal_position position = 1; position <= 3; ++position) {
    if (position > 1) server.fail_over();
    REQUIRE(log.append(position, "batch"));
  }
  CHECK(log.read_all(1).size() == 3);
}

TEST_CASE(
    "a failover that loses batches is named to every node, even once others have taken their "
    "place") {
  test_postgres server{postgres_root(), {.has_standby = true}};
  const std::shared_ptr<journal> witness = open_journal({server.journal_url()});
  REQUIRE(patient_journal{witness}.append(1, "kept"));
  server.sql("ALTER SYSTEM SET synchronous_standby_names = ''");
  server.sql("SELECT pg_reload_conf()");
  server.hold_standby_back();
  REQUIRE(patient_journal{witness}.append(2, "lost"));
  server.fail_over();

  const bool is_overwritten = GENERATE(false, true);
  if (is_overwritten) REQUIRE(journal_in(server).append(2, "another"));
  const auto named = Contains("batch 2 was acknowledged, and this server has lost it");
  CHECK_THAT(refusal_of([&] {
               is_overwritten ? (void)witness->append(3, "next") : (void)witness->read(1);
             }),
             named);
  CHECK_THAT(refusal_of([&] { (void)open_journal({server.journal_url()})->read(1); }), named);
  CHECK_THAT(refusal_of([&] { (void)open_journal({server.journal_url()})->append(2, "again"); }),
             named);

  patient_journal for_a_backup{open_journal({.url = server.journal_url(), .must_exist = true})};
  CHECK(for_a_backup.read(1).head == (is_overwritten ? 2 : 1));
}

TEST_CASE("the tables stop growing under steady load, with no help from autovacuum") {
  const test_postgres server{postgres_root(), {.settings = {"autovacuum = off", "fsync = off"}}};
  patient_journal log = journal_in(server);
  journal_position head = 0;
  const auto size_after = [&](int snapshots) {
    for (int round = 0; round < snapshots; ++round) {
      for (unsigned batch = 0; batch < 100; ++batch)
        REQUIRE(log.append(++head, random_bytes(batch % 2 == 0 ? 500 : 9000, batch)));
      log.save_part(head, 0, random_bytes(200'000, 1));
      REQUIRE(log.save_manifest({head, 1}));
      log.trim(head);
    }
    return server
        .sql(
            "SELECT pg_total_relation_size('greenroom.batches') + "
            "pg_total_relation_size('greenroom.parts')")
        .number(0, 0);
  };
  const std::uint64_t early = size_after(5);
  CHECK(size_after(20) < early * 3 / 2);
}

}  // namespace greenroom
