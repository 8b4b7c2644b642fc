// `trace`, `ratings`, `simulate` and the quality figures, as a studio uses them together.

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "playing.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

constexpr const char* rated_duels =
    "[modes.duel]\nstrategy = 'oldest_first'\nratings = 'glicko2'\n";

std::string saved_as(const test_cluster& cluster, const char* name, const std::string& text) {
  std::string path = cluster.folder() / name;
  std::ofstream{path, std::ios::binary} << text;
  return path;
}

std::vector<json> json_lines(const std::string& text) {
  std::vector<json> lines;
  for (const auto line : absl::StrSplit(text, '\n', absl::SkipEmpty{})) {
    lines.push_back(json::parse(std::string{line}));
  }
  return lines;
}

void await_output(const running_command& command, const std::string& text) {
  REQUIRE(eventually([&] { return command.output_so_far().find(text) != std::string::npos; }));
}

/// Returns the match's id.
std::string duel_between(const test_cluster& cluster, std::size_t node, const std::string& one,
                         const std::string& other) {
  cluster.post(node, "/v1/tickets", duel_ticket(one));
  cluster.post(node, "/v1/tickets", duel_ticket(other));
  return ended_ticket(cluster, node, "t-" + one).at("match").at("id");
}

TEST_CASE("a trace misses no arrival when its node dies, and simulate and load replay it") {
  test_cluster cluster{
      {.config = std::string{duel_config} + "[modes.hall]\nkind = 'hall'\nsize = 4", .nodes = 2}};
  duel_between(cluster, 0, "ana", "ben");
  running_command recording{
      {greenroom_program(), "trace", "--retained", "--url", cluster.url(0) + "," + cluster.url(1)}};
  await_output(recording, "t-ben");

  cluster.node(0).kill();
  cluster.post(1, "/v1/tickets", duel_ticket("cat", 900));
  cluster.erase(1, "/v1/tickets/t-cat");
  REQUIRE(cluster
              .post(1, "/v1/tickets",
                    {{"id", "t-host"},
                     {"mode", "hall"},
                     {"private", true},
                     {"players", {{{"id", "host"}}}}})
              .status < 300);
  cluster.post(1, "/v1/tickets", duel_ticket("dan", 2500));
  recording.process().signal(SIGINT);
  const command_result recorded = recording.finish();
  CHECK(recorded.status == 0);
  CHECK_THAT(recorded.errors, Contains("Recorded 4 tickets") && Contains("Left out 1"));

  std::vector<std::string> rows;
  for (const json& row : json_lines(recorded.output)) {
    rows.push_back(row.at("id").get<std::string>() + (row.contains("cancel_after") ? " left" : ""));
  }
  CHECK(rows == std::vector<std::string>{"t-ana", "t-ben", "t-cat left", "t-dan"});

  const std::string file = saved_as(cluster, "day.jsonl", recorded.output);
  const std::string report = cluster.folder() / "report.html";
  const command_result simulated = run_greenroom({"simulate", "--config", cluster.config_file(),
                                                  "--trace", file, "--json", "--report", report});
  const json duel = json::parse(simulated.output).at("modes").at("duel");
  CHECK(duel.at("matched") == 2);
  CHECK(duel.at("cancelled") == 1);
  CHECK(duel.at("expired") == 0);
  CHECK(duel.at("still_waiting") == 1);
  CHECK_THAT(contents_of(report), Contains("1 still waiting"));

  cluster.erase(1, "/v1/tickets/t-dan");
  const command_result loaded = run_greenroom({"load", "--url", cluster.url(1), "--mode", "duel",
                                               "--trace", file, "--speed", "1000", "--json"});
  CHECK(loaded.status == 0);
  CHECK(json::parse(loaded.output).at("lost") == 0);
}

/// Answers each ready check that the feed tells of, as the player's name says.
class check_answerer {
public:
  explicit check_answerer(const test_cluster& cluster) : cluster_{cluster} {}

  void catch_up() {
    const json page = cluster_.get(0, "/v1/events?limit=1000" + cursor_).body;
    cursor_ = "&cursor=" + page.at("next").get<std::string>();
    for (const json& event : page.at("events")) {
      if (event.at("type") != "ticket_accepting") continue;
      const std::string id = event.at("ticket").at("id");
      if (id.starts_with("t-silent")) continue;
      cluster_.post(0, "/v1/tickets/" + id + (id.starts_with("t-picky") ? "/decline" : "/accept"),
                    {{"player_id", id.substr(2)}, {"match_id", event.at("match_id")}});
    }
  }

private:
  const test_cluster& cluster_;
  std::string cursor_;
};

/// Whether no two of the tickets are of one group, which their players' numbers tell.
bool are_all_alone(const json& tickets) {
  std::set<std::string> groups;
  return std::all_of(tickets.begin(), tickets.end(), [&](const json& ticket) {
    const std::string id = ticket.at("id");
    return id.starts_with("t-lone") ||
           groups.insert(id.substr(id.find_first_of("0123456789"))).second;
  });
}

TEST_CASE("the replay of a running cluster with ready checks agrees with its live figures") {
  constexpr int groups = 60;
  constexpr int loners = 15;
  const test_cluster cluster{
      {.config = std::string{duel_config} + "ready_check = '3s'", .nodes = 1}};
  const std::string file = cluster.folder() / "day.jsonl";
  running_command recording{
      {greenroom_program(), "trace", "--retained", "--url", cluster.url(0), "--out", file}};
  check_answerer players{cluster};
  const auto join = [&](const char* kind, int number, double rating) {
    REQUIRE(
        cluster.post(0, "/v1/tickets", duel_ticket(kind + std::to_string(number), rating)).status <
        300);
    players.catch_up();
  };
  const auto live_totals = [&] {
    return cluster.get(0, "/v1/quality").body.at("queues").at(0).at("total");
  };

  // Groups are too far apart to meet, so how a loaded machine orders their steps changes no count.
  for (int i = 0; i < groups; ++i) {
    if (i % 3 == 0) join("silent", i, 1000 * i);
    if (i % 3 == 1) join("picky", i, 1000 * i);
    join("keen", i, 1000 * i + 10);
    join("eager", i, 1000 * i + 20);
  }
  for (int i = 0; i < 2 * loners; ++i) join("lone", i, 1000 * (groups + i));
  for (int i = loners; i < 2 * loners; ++i)
    cluster.erase(0, fmt::format("/v1/tickets/t-lone{}", i));
  json waiting;
  REQUIRE(eventually([&] {
    players.catch_up();
    waiting = cluster.get(0, "/v1/tickets?limit=1000").body.at("tickets");
    return are_all_alone(waiting);
  }));
  const json live = live_totals();
  REQUIRE(eventually([&] { return !contents_of(file).empty(); }));
  recording.process().signal(SIGINT);
  REQUIRE(recording.finish().status == 0);

  // The cluster goes on, and one who was left waiting plays after all.
  join("late", 0, 1000 * groups);
  REQUIRE(eventually([&] {
    players.catch_up();
    return cluster.get(0, "/v1/tickets/t-lone0").body.at("state") != "waiting";
  }));

  const json replay = json::parse(
      run_greenroom({"simulate", "--config", cluster.config_file(), "--trace", file, "--json"})
          .output);
  const json& duel = replay.at("modes").at("duel");
  const json& replayed = replay.at("quality").at("queues").at(0).at("total");
  const auto near = [](const json& figure) { return Approx(figure.get<double>()).epsilon(0.05); };
  for (const char* count : {"matched", "cancelled", "expired", "matches"}) {
    CAPTURE(count);
    CHECK(duel.at(count).get<double>() == near(live.at("counts").at(count)));
  }
  for (const char* rate : {"cancel_rate", "expiry_rate", "failed_accept_rate"}) {
    CAPTURE(rate);
    CHECK(live.at(rate) > 0.1);
    CHECK(replayed.at(rate).get<double>() == near(live.at(rate)));
  }
  CHECK(duel.at("still_waiting").get<double>() == near(waiting.size()));
  CHECK(duel.at("gave_up") == loners);
  CHECK(duel.at("no_answer") == duel.at("expired"));
  CHECK(duel.at("refused") == 0);
}

TEST_CASE("a trace whose cursor expires says so, goes on, and fails at the end") {
  const test_cluster cluster{
      {.config = std::string{"retention = '3s'\nhistory = false\n"} + duel_config, .nodes = 1}};
  running_command recording{{greenroom_program(), "trace", "--url", cluster.url(0)}};
  int pairs = 0;
  const auto another_duel_is_recorded = [&] {
    const std::size_t before = recording.output_so_far().size();
    return eventually(
        [&] {
          for (const char* name : {"a", "b"}) {
            cluster.post(0, "/v1/tickets", duel_ticket(name + std::to_string(pairs)));
          }
          ++pairs;
          return recording.output_so_far().size() > before;
        },
        60s, 200ms);
  };
  REQUIRE(another_duel_is_recorded());

  recording.process().signal(SIGSTOP);
  // A call that is under way may still be answered with the first of these.
  cluster.post(0, "/v1/tickets", duel_ticket("seen", 100));
  const std::string cursor = cluster.get(0, "/v1/events?cursor=now").body.at("next");
  cluster.erase(0, "/v1/tickets/t-seen");
  cluster.post(0, "/v1/tickets", duel_ticket("lost", 100));
  cluster.erase(0, "/v1/tickets/t-lost");
  REQUIRE(eventually([&] { return cluster.get(0, "/v1/events?cursor=" + cursor).status == 410; }));
  recording.process().signal(SIGCONT);

  duel_between(cluster, 0, "later", "last");
  await_output(recording, "t-last");
  recording.process().signal(SIGINT);
  const command_result result = recording.finish();
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, Contains("cursor has expired") && Contains("has gaps"));
}

TEST_CASE("a trace ends by itself, and leaves its file alone if no node answers") {
  test_cluster cluster{{.config = duel_config, .nodes = 1}};
  cluster.post(0, "/v1/tickets", duel_ticket("ana"));
  const std::string file = cluster.folder() / "day.jsonl";
  const std::vector<std::string> command{"trace", "--url", cluster.url(0), "--retained",
                                         "--for", "1ms",   "--out",        file};
  CHECK(run_greenroom(command).status == 0);
  cluster.node(0).kill();
  const command_result refused = run_greenroom(command);
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors, Contains("no answer"));
  CHECK(json_lines(contents_of(file)).at(0).at("id") == "t-ana");
}

TEST_CASE("ratings go in from a spreadsheet, and move between modes in both formats unchanged") {
  const test_cluster cluster{{.config = std::string{rated_duels} +
                                        "[modes.csv]\nratings = 'glicko2'\n"
                                        "[modes.jsonl]\nratings = 'glicko2'\n[modes.unrated]",
                              .nodes = 1}};
  const auto ratings = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "ratings");
    return run_greenroom(std::move(arguments), {{"GREENROOM_URL", cluster.url(0)}});
  };
  std::string sheet = "Season 4\r\nPlayer;Rating;RD\r\n'=cmd();1.612,5;80\r\n";
  for (int i = 0; i < 2500; ++i) sheet += fmt::format("p{};{};\r\n", i, 1000 + i);

  const command_result bad =
      ratings({"import", "--mode", "duel", saved_as(cluster, "bad.csv", sheet + "last;high;")});
  CHECK(bad.status == 2);
  CHECK_THAT(bad.errors, Contains("line 2504"));
  CHECK(cluster.get(0, "/v1/players/p0").body.at("ratings").empty());

  const std::string good = saved_as(cluster, "good.csv", sheet);
  CHECK(ratings({"import", "--mode", "unrated", good}).status != 0);
  CHECK_THAT(ratings({"import", "--mode", "duel", good}).output, Contains("Imported 2501"));
  CHECK(cluster.get(0, "/v1/players/=cmd()").body.at("ratings").at("duel").at("rating") == 1612.5);
  cluster.post(0, "/v1/matches/" + duel_between(cluster, 0, "p1", "p2") + "/result",
               {{"ranks", {1, 2}}});

  const std::string exported = ratings({"export", "--mode", "duel"}).output;
  CHECK(std::ranges::count(exported, '\n') == 2502);
  CHECK_THAT(exported, Contains("\n'=cmd(),1612.5,80,") && Contains("\np2499,3499,"));
  for (const std::string format : {"csv", "jsonl"}) {
    const std::string file = cluster.folder() / ("ratings." + format);
    CHECK(ratings({"export", "--mode", "duel", "--out", file}).status == 0);
    CHECK(contents_of(file).starts_with('{') == (format == "jsonl"));
    CHECK(ratings({"import", "--mode", format, file}).status == 0);
    CHECK(ratings({"export", "--mode", format}).output == exported);
  }

  CHECK(ratings({"export", "--mode", "typo", "--out", good}).status != 0);
  CHECK(contents_of(good) == sheet);
}

TEST_CASE("a side that always wins is warned of at every node, and after a restart") {
  test_cluster cluster{{.config = rated_duels, .nodes = 2}};
  for (int i = 0; i < 30; ++i) {
    const std::string match =
        duel_between(cluster, 0, fmt::format("a{}", i), fmt::format("b{}", i));
    cluster.post(0, "/v1/matches/" + match + "/result", {{"ranks", {2, 1}}});
  }
  cluster.node(1).start();
  cluster.node(1).wait_until_ready();
  for (const std::size_t node : {0, 1}) {
    const json quality = cluster.get(node, "/v1/quality").body;
    CHECK(quality.at("queues").at(0).at("total").at("counts").at("results") == 30);
    CHECK(quality.at("warnings").at(1).at("band") == "1400-1599");
  }
  CHECK_THAT(run_greenroom({"status", "--url", cluster.url(1)}).output,
             Contains("side 2 won 100% of the last 30 games"));
}

}  // namespace
}  // namespace greenroom
