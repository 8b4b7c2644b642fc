#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include <fmt/format.h>

#include "actors/cluster/stored_ledger.hpp"
#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "node/journal/open_journal.hpp"
#include "playing.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/secured_etcd.hpp"
#include "tests/processes/test_postgres.hpp"
#include "tools/local/local_etcd.hpp"

namespace greenroom {
namespace {

constexpr const char* elo_duels = "[modes.duel]\nstrategy = 'oldest_first'\nratings = 'elo'\n";

/// Ana and Ben have played, Cal and Dee are playing, Eve waits, and the rules have been changed.
struct cluster_to_back_up : test_cluster {
  explicit cluster_to_back_up(std::string journal = {}, std::vector<std::string> flags = {})
      : test_cluster{{elo_duels, 1, std::move(journal), std::move(flags)}} {
    const json rules{{"text", std::string{elo_duels} + "[modes.squad]"}};
    REQUIRE(eventually([&] { return call_once(0, "PUT", "/v1/rules", rules).status == 200; }));
    post(0, "/v1/matches/" + play("ana", "ben") + "/result", {{"ranks", {1, 2}}});
    running = play("cal", "dee");
    post(0, "/v1/tickets", duel_ticket("eve"));
    ratings = get(0, "/v1/ratings/duel").body;
  }

  std::string play(const std::string& one, const std::string& other) const {
    for (const std::string& player : {one, other}) post(0, "/v1/tickets", duel_ticket(player));
    return ended_ticket(*this, 0, "t-" + one).at("match").at("id");
  }

  [[nodiscard]] command_result back_up(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"backup", "--journal", journal_url(), "--out", file});
    return run_greenroom(more);
  }

  [[nodiscard]] command_result restore_to(const std::string& journal,
                                          std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"restore", "--journal", journal, file});
    return run_greenroom(more);
  }

  void check_rules_and_ratings_at(const test_cluster& restored) const {
    CHECK(restored.get(0, "/v1/ratings/duel").body == ratings);
    CHECK(restored.get(0, "/v1/rules").body["version"] == 2);
  }

  std::string file = folder() / "saved";
  std::filesystem::path new_file = folder() / "restored.db";
  std::string new_journal = "sqlite:" + new_file.string();
  std::string running;
  json ratings;
};

void require_success(const command_result& result) {
  INFO(result.errors);
  REQUIRE(result.status == 0);
}

}  // namespace

TEST_CASE("a live cluster moves to a journal of any kind, and nobody who waited is matched again") {
  const bool from_etcd = GENERATE(false, true);
  const bool to_etcd = GENERATE(false, true);
  const local_etcd etcd{current_etcd_program(), {.members = 1}};
  const cluster_to_back_up old{from_etcd ? etcd.journal_url("old") : ""};
  const std::string cursor_before = old.get(0, "/v1/events").body["next"];
  require_success(old.back_up());
  const std::string match_after = old.play("eve", "fay");
  const std::string cursor_after =
      old.get(0, "/v1/events?limit=1&cursor=" + cursor_before).body["next"];

  const std::string journal = to_etcd ? etcd.journal_url("new") : old.new_journal;
  require_success(old.restore_to(journal));
  test_cluster restored{{elo_duels, 2, journal}};

  old.check_rules_and_ratings_at(restored);
  CHECK(restored.get(0, "/v1/keys").body == old.get(0, "/v1/keys").body);
  CHECK(restored.post(1, "/v1/tickets", duel_ticket("eve")).body["reason"]["code"] == "restored");
  CHECK(restored.get(0, "/v1/events?cursor=" + cursor_before).body["events"][0]["type"] ==
        "ticket_expired");
  CHECK(restored.get(0, "/v1/events?cursor=" + cursor_after).status == 410);
  CHECK(restored.post(0, "/v1/matches/" + old.running + "/result", {{"ranks", {1, 2}}}).status ==
        200);
  for (const char* player : {"gus", "hal"}) restored.post(0, "/v1/tickets", duel_ticket(player));
  CHECK(ended_ticket(restored, 0, "t-gus").at("match").at("id") != match_after);
  CHECK(old.get(0, "/v1/cluster").body["nodes"].size() == 1);
}

TEST_CASE(
    "a cluster moves from etcd to PostgreSQL and on from there, and no log has the password") {
  const local_etcd etcd{etcd_program(), {.members = 1}};
  const test_postgres postgres{postgres_root()};
  const cluster_to_back_up old{etcd.journal_url()};
  require_success(old.back_up());
  require_success(old.restore_to(postgres.journal_url("first")));
  require_success(
      run_greenroom({"backup", "--journal", postgres.journal_url("first"), "--out", old.file}));
  require_success(old.restore_to(postgres.journal_url("second")));
  CHECK(old.restore_to(postgres.journal_url("second")).status != 0);

  test_cluster restored{{elo_duels, 2, postgres.journal_url("second")}};
  old.check_rules_and_ratings_at(restored);
  CHECK_THAT(restored.node(0).log(),
             Catch::Contains("schema=second") && !Catch::Contains(postgres.password()));
}

TEST_CASE("backup and restore take etcd's password") {
  const local_etcd etcd{current_etcd_program(), {.members = 1, .flags = {"--bcrypt-cost=4"}}};
  require_password(etcd, "ana", "right");
  const std::vector<std::string> login{"--journal-user=ana", "--journal-password=right"};
  const cluster_to_back_up old{etcd.journal_url("old"), login};

  CHECK_THAT(old.back_up().errors, Catch::Contains("give a user and a password"));
  require_success(old.back_up(login));
  require_success(old.restore_to(etcd.journal_url("new"), login));

  old.check_rules_and_ratings_at(test_cluster{{elo_duels, 1, etcd.journal_url("new"), login}});
}

TEST_CASE("a backup of a journal that is not there fails, and makes no file") {
  const temporary_folder folder;
  const local_etcd etcd{etcd_program(), {.members = 1}};
  for (const std::string& journal :
       {"sqlite:" + (folder / "greenroom.db").string(), etcd.journal_url()}) {
    const command_result result =
        run_greenroom({"backup", "--journal", journal, "--out", folder / "saved"});
    CHECK(result.status == 2);
    CHECK_THAT(result.errors, Catch::Contains("there is no journal at"));
  }
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE_METHOD(cluster_to_back_up, "neither command overwrites a journal") {
  require_success(back_up());
  require_success(back_up());
  CHECK(std::filesystem::status(file).permissions() ==
        (std::filesystem::perms::owner_read | std::filesystem::perms::owner_write));

  CHECK_THAT(restore_to(journal_url()).errors, Catch::Contains("is not empty"));
  require_success(restore_to(new_journal));
  CHECK(restore_to(new_journal).status == 2);
  file = folder() / "journal.db";
  CHECK_THAT(back_up().errors, Catch::Contains("is not a Greenroom backup, and was left"));

  node(0).start();
  CHECK(get(0, "/v1/tickets/t-eve").body["state"] == "waiting");
}

TEST_CASE_METHOD(cluster_to_back_up,
                 "a file that root restores belongs to the owner of its folder") {
  if (geteuid() != 0) {
    WARN("Skipped: only root can give a file away");
    return;
  }
  constexpr uid_t service = 4711;
  const temporary_folder home;
  REQUIRE(chown(home.path().c_str(), service, service) == 0);
  require_success(back_up());

  require_success(restore_to("sqlite:" + (home / "greenroom.db").string()));

  REQUIRE_FALSE(std::filesystem::is_empty(home.path()));
  for (const auto& made : std::filesystem::directory_iterator{home.path()}) {
    struct stat found {};
    REQUIRE(stat(made.path().c_str(), &found) == 0);
    CHECK(found.st_uid == service);
  }
}

TEST_CASE_METHOD(cluster_to_back_up,
                 "a backup that is damaged, truncated or newer is refused by name") {
  require_success(back_up());
  const std::string whole = contents_of(file);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  const std::string newer_body =
      encode(std::tuple{0, std::vector{shared_bytes{seal("", format_version + 1)}}});
  const std::vector<std::pair<std::string, std::string>> files{
      {flipped, "is damaged"},
      {whole + "more", "is damaged"},
      {whole.substr(0, whole.size() - 1), "is truncated"},
      {whole.substr(0, 20), "is truncated"},
      {"", "is truncated"},
      {elo_duels, "is not a Greenroom backup"},
      {"Greenroom backup 2 in another layout\n", "from a newer Greenroom"},
      {fmt::format("Greenroom backup 1 {} {}\n{}", newer_body.size(), checksum(newer_body),
                   newer_body),
       "has format 3, from a newer Greenroom"}};

  for (const auto& [bytes, complaint] : files) {
    std::ofstream{file, std::ios::binary} << bytes;
    const command_result result = restore_to(new_journal);
    CHECK(result.status == 2);
    CHECK_THAT(result.errors, Catch::Contains(file) && Catch::Contains(complaint));
  }
  CHECK_FALSE(exists(new_file));
}

TEST_CASE_METHOD(cluster_to_back_up,
                 "where replay stops at a batch, rules and ratings are recovered from before it") {
  node(0).kill();
  patient_journal log{open_journal({.url = journal_url()})};
  const journal_position head = log.read(1).head;
  // It can be read, but no ledger can apply it: its time is before the last one's.
  const std::string poison = seal_batch({.position = head + 1, .time = cluster_time{-1s}});
  REQUIRE(log.append(head + 1, GENERATE(true, false) ? poison : "damaged"));
  node(0).start();
  REQUIRE(node(0).process().wait(60s) == 1);

  const command_result refused = back_up();
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors,
             Catch::Contains(fmt::format("batch {}", head + 1)) && Catch::Contains("--last-good"));
  CHECK_FALSE(std::filesystem::exists(file));
  require_success(back_up({"--last-good"}));
  require_success(restore_to(new_journal, {"--rules-and-ratings"}));

  const test_cluster restored{{elo_duels, 1, new_journal}};
  check_rules_and_ratings_at(restored);
  CHECK(restored.get(0, "/v1/tickets/t-eve").status == 404);
}

TEST_CASE_METHOD(cluster_to_back_up, "a backup goes round a damaged snapshot, and loses nothing") {
  REQUIRE(node(0).stop() == 0);
  patient_journal log{open_journal({.url = journal_url()})};
  log.save_part(log.manifests().at(0).position, 0, "damaged");

  const command_result saved = back_up();
  require_success(saved);
  CHECK_THAT(saved.errors, Catch::Contains("snapshot") && Catch::Contains("is damaged"));
  require_success(restore_to(new_journal));
  check_rules_and_ratings_at(test_cluster{{elo_duels, 1, new_journal}});
}

TEST_CASE("a node does not take a restore that was cut short for an empty cluster") {
  test_cluster cluster{{.config = duel_config, .nodes = 0}};
  REQUIRE(open_journal({.url = cluster.journal_url()})
              ->append(1, seal_batch({.position = 1, .begins_restore = true})));
  local_server& node = cluster.add_node();

  node.start();

  CHECK(node.process().wait(60s) == 1);
  CHECK_THAT(node.log(1), Catch::Contains("a restore into this journal has not finished"));
}

}  // namespace greenroom
