#include <fstream>
#include <regex>
#include <set>

#include <absl/strings/str_split.h>
#include <catch2/catch.hpp>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/scripted_server.hpp"
#include "tests/processes/solo_ticket.hpp"
#include "tests/processes/test_cluster.hpp"
#include "tests/support/places.hpp"
#include "tools/local/local_etcd.hpp"

namespace greenroom {
namespace {

using Catch::Contains;
using nlohmann::json;

const std::string promtool = source_file("build/tools/usr/bin/promtool");
const std::string example_alerts = source_file("configs/prometheus/alerts.yml");
constexpr const char* plain_duel = "[modes.duel]\nstrategy = 'oldest_first'\n";

json solo(const std::string& player, double rating = 1500, const std::string& mode = "duel") {
  json ticket = solo_ticket(mode, player, rating);
  ticket["players"][0]["latency"] = {{"default", 40}};
  return ticket;
}

std::string hosted_mode(const scripted_server& allocator) {
  return "[modes.hosted]\nstrategy = 'oldest_first'\nallocator = { kind = 'webhook', url = '" +
         allocator.url() + "' }\n";
}

json matched(const test_cluster& cluster, const std::string& ticket) {
  return cluster.get(0, "/v1/tickets/" + ticket + "?after_version=1").body.at("match");
}

std::string scrape(const test_cluster& cluster, std::size_t index) {
  const api_reply reply = cluster.call_once(index, "GET", "/metrics");
  REQUIRE(reply.status == 200);
  return reply.body;
}

std::string scrape_once_it_has(const test_cluster& cluster, std::size_t index,
                               const std::string& line) {
  std::string text;
  CAPTURE(line);
  REQUIRE(eventually([&] {
    return (text = scrape(cluster, index)).find('\n' + line + '\n') != std::string::npos;
  }));
  return text;
}

void check_with_promtool(const std::string& metrics) {
  const temporary_folder folder;
  std::ofstream{folder / "metrics"} << metrics;
  const command_result checked = running_command{
      {"/bin/sh", "-c", R"("$0" check metrics < "$1")", promtool,
       folder / "metrics"}}.finish();
  CAPTURE(checked.output, checked.errors);
  CHECK(checked.status == 0);
}

std::set<std::string> captures_in(const std::string& text, const char* pattern) {
  const std::regex wanted{pattern};
  std::set<std::string> found;
  for (std::sregex_iterator each{text.begin(), text.end(), wanted}; each != std::sregex_iterator{};
       ++each) {
    found.insert(each->str(1));
  }
  return found;
}

TEST_CASE("every node has the cluster's metrics and its own, as documented and as promtool wants") {
  const scripted_server allocator{[](scripted_call& call) { call.reply(503); }};
  const test_cluster cluster{
      {.config = plain_duel + hosted_mode(allocator) + "[modes.checked]\nready_check = '1m'",
       .nodes = 2}};
  for (const char* player : {"zed-1", "zed-2"}) cluster.post(0, "/v1/tickets", solo(player));
  for (const char* player : {"zed-3", "zed-4"})
    cluster.post(0, "/v1/tickets", solo(player, 1500, "hosted"));
  cluster.post(0, "/v1/tickets", solo("zed-5", 1500, "zed-mode"));
  cluster.get(0, "/v1/zed-path");
  matched(cluster, "t-zed-1");

  const std::string starved =
      R"(greenroom_queue_short_of_servers{mode="hosted",region="default"} 1)";
  const std::string asked = scrape_once_it_has(cluster, 0, starved);
  const std::string other = scrape_once_it_has(cluster, 1, starved);
  for (const std::string& text : {asked, other}) {
    check_with_promtool(text);
    for (const std::string line :
         {"greenroom_cluster_nodes 2",
          R"(greenroom_queue_waiting{mode="hosted",region="default"} 2)",
          R"(greenroom_queue_matches_total{mode="duel",region="default"} 1)",
          R"(greenroom_queue_wait_seconds_count{mode="duel",region="default"} 2)",
          R"(greenroom_queue_ping_seconds_bucket{mode="duel",region="default",le="0.03"} 0)",
          R"(greenroom_queue_ping_seconds_bucket{mode="duel",region="default",le="0.05"} 2)"}) {
      CHECK_THAT(text, Contains('\n' + line + '\n'));
    }
    CHECK_THAT(text, !Contains("zed-"));
  }
  CHECK_THAT(asked, Contains(R"(requests_total{operation="create_ticket",status="400"} 1)"));
  CHECK_THAT(other, !Contains("create_ticket"));

  const std::set<std::string> served = captures_in(asked, R"(# TYPE (\w+))");
  CHECK(served == captures_in(contents_of(source_file("docs/monitoring.md")),
                              R"(\n\| `((?:greenroom|process)_\w+)`)"));
  for (const std::string& name :
       captures_in(contents_of(example_alerts), R"((greenroom_\w*?[a-z])(?:_bucket)?\b)")) {
    CAPTURE(name);
    CHECK(served.contains(name));
  }
}

TEST_CASE("a node that has lost its journal still has its own metrics") {
  local_etcd etcd{etcd_program(), {.members = 1}};
  const test_cluster cluster{{.config = plain_duel, .nodes = 1, .journal = etcd.journal_url()}};
  cluster.post(0, "/v1/tickets", solo("ana"));
  scrape_once_it_has(cluster, 0, "greenroom_node_sees_cluster 1");

  etcd.member(0).pause();
  CHECK_THAT(scrape(cluster, 0), Contains("\ngreenroom_node_sees_cluster 0\n"));
  const std::string text = scrape_once_it_has(cluster, 0, "greenroom_node_ready 0");
  check_with_promtool(text);
  CHECK_THAT(text, Contains(R"({operation="create_ticket",status="201"})") &&
                       !Contains("greenroom_queue_"));

  etcd.member(0).resume();
  scrape_once_it_has(cluster, 0, R"(greenroom_queue_waiting{mode="duel",region="default"} 1)");
}

TEST_CASE("the example alerts are valid, and fire when they should") {
  CHECK_THAT(run_tool({promtool, "check", "rules", example_alerts}), Contains("SUCCESS"));
  CHECK_THAT(run_tool({promtool, "test", "rules", source_file("tests/monitoring/alerts_test.yml")}),
             Contains("SUCCESS"));
}

/// The first word of each message that has this field, once the last of them is `until`.
std::vector<std::string> logged_at(local_server& node, const std::string& field,
                                   const std::string& until) {
  std::vector<std::string> words;
  CAPTURE(field, until);
  REQUIRE(eventually([&] {
    words.clear();
    for (const absl::string_view entry : absl::StrSplit(node.log(), '\n')) {
      const std::string line{entry};
      const std::vector<std::string> parts = absl::StrSplit(line, ' ');
      if (line.find(' ' + field) != std::string::npos) words.push_back(parts.at(2));
    }
    return !words.empty() && words.back() == until;
  }));
  return words;
}

TEST_CASE("the logs follow a ticket from the node that took it to the one that matched it") {
  const std::string secret(32, 'k');
  test_cluster cluster{{.config = plain_duel,
                        .nodes = 2,
                        .flags = {"--log-level=debug"},
                        .environment = {{"GREENROOM_SECRET", secret}}}};
  cluster.token =
      run_greenroom({"token", "--role=operator"}, {{"GREENROOM_SECRET", secret}}).output;
  cluster.token.pop_back();
  const std::size_t owner =
      cluster.get(0, "/v1/cluster").body["queues"][0]["node"] == "node-1" ? 0 : 1;
  const std::size_t taker = 1 - owner;

  json forger = solo("x\" ticket=\"t-ana\"\n\u009b2J\u2028");
  forger["players"][0]["data"] = "her-data";
  cluster.post(taker, "/v1/tickets", solo("ana"));
  cluster.post(taker, "/v1/tickets", forger);
  const std::string match = "match=" + matched(cluster, "t-ana").at("id").dump();

  using words = std::vector<std::string>;
  const std::string ana = R"(ticket="t-ana")";
  CHECK_THAT(logged_at(cluster.node(taker), ana, "ticket_matched"),
             Catch::VectorContains(std::string{"create_ticket"}));
  CHECK(logged_at(cluster.node(owner), ana, "ticket_matched") ==
        words{"ticket_created", "claim_tickets", "ticket_matched"});
  CHECK(logged_at(cluster.node(taker), match, "match_started") ==
        words{"ticket_matched", "ticket_matched", "match_started"});

  for (const std::size_t index : {owner, taker}) {
    CHECK_THAT(cluster.node(index).log(),
               Contains(R"(player="x\" ticket=\"t-ana\"\n\x9b2J\u2028")") && !Contains(secret) &&
                   !Contains(cluster.token) && !Contains("her-data"));
  }
}

TEST_CASE(
    "status shows quality and a lack of servers, explain tells a story, and the log is quiet") {
  const scripted_server allocator{[](scripted_call& call) { call.reply(503); }};
  test_cluster cluster{{.config = plain_duel + hosted_mode(allocator), .nodes = 1}};
  const auto output_of = [&](std::vector<std::string> arguments) {
    return run_greenroom(std::move(arguments), {{"GREENROOM_URL", cluster.url(0)}}).output;
  };
  const std::string escaper = "\x1b[2J\u009b2J\u202e\u202c";
  cluster.post(0, "/v1/tickets", solo("ana", 1530));
  cluster.post(0, "/v1/tickets", solo(escaper));
  for (const char* player : {"cy", "di"})
    cluster.post(0, "/v1/tickets", solo(player, 1500, "hosted"));
  const std::string match = matched(cluster, "t-ana").at("id");

  std::string status;
  CHECK(eventually([&] {
    status = output_of({"status"});
    return status.find("Warning: hosted (default) is short of servers") != std::string::npos;
  }));
  CHECK_THAT(status,
             Catch::Matches(R"([^]*gap: p50[^]*\nduel +default +1( +[\d.]+){4} +30 +30 +40[^]*)"));

  const std::string story = output_of({"explain", "t-" + escaper});
  CHECK_THAT(story, Contains("Ticket t-?[2J?2J?? is matched"));
  CHECK_THAT(story,
             Catch::Matches(R"([^]*\d  ticket_created[^]*\d  ticket_matched +)" + match + "[^]*"));
  CHECK_THAT(output_of({"explain", "t-cy"}),
             Contains("ticket_released") && Contains("short of servers"));
  const std::string raw = output_of({"explain", "t-" + escaper, "--json"});
  CHECK_THAT(raw, Contains(R"("t-\u001b[2J\u009b2J\u202e\u202c")"));
  CHECK_THAT(cluster.node(0).log(), !Contains("t-ana"));
}

}  // namespace
}  // namespace greenroom
