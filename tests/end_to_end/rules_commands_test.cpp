#include <fstream>
#include <mutex>

#include <fmt/format.h>

#include "node/config/rules_file.hpp"
#include "playing.hpp"
#include "tests/processes/scripted_server.hpp"

namespace greenroom {
namespace {

constexpr std::string_view rules_before = R"(
[modes.duel]
strategy = "oldest_first"
window = 50
[modes.squad]
team_size = 3
[modes.retired]
)";

constexpr std::string_view rules_after = R"(
[modes.duel]
strategy = "oldest_first"
window = 500
[modes.squad]
team_size = 2
)";

struct changing_rules {
  explicit changing_rules(std::size_t nodes)
      : cluster{{.config = std::string{rules_before}, .nodes = nodes}} {
    std::ofstream{file} << rules_after;
  }

  [[nodiscard]] command_result apply(const std::string& flag = "--") const {
    return run_greenroom({"rules", "apply", "--url", cluster.url(0), flag, file});
  }

  [[nodiscard]] rulebook shown_at(std::size_t node) const {
    return parse_rules(run_greenroom({"rules", "show", "--url", cluster.url(node)}).output,
                       "shown");
  }

  test_cluster cluster;
  std::string file = cluster.folder() / "new.toml";
  rulebook before = parse_rules(rules_before, "before");
  rulebook after = parse_rules(rules_after, "after");
};

}  // namespace

TEST_CASE("new rules reach every node, and waiting tickets keep their age or end with a reason") {
  changing_rules changing{3};
  test_cluster& cluster = changing.cluster;
  json party = duel_ticket("cho");
  party["mode"] = "squad";
  for (const char* id : {"dev", "eli"}) party["players"].push_back({{"id", id}, {"rating", 1500}});
  json stranded = duel_ticket("fay");
  stranded["mode"] = "retired";
  for (const json& ticket : {duel_ticket("ana", 1500), duel_ticket("ben", 1900),
                             duel_ticket("gus", 3000), party, stranded}) {
    REQUIRE(cluster.post(1, "/v1/tickets", ticket).status / 100 == 2);
  }
  REQUIRE(eventually([&] { return cluster.get(1, "/v1/tickets/t-fay").body.at("waited") > 2; }));

  const command_result applied = changing.apply();

  CHECK(applied.status == 0);
  CHECK(applied.output == R"(- modes.duel.window = 50
+ modes.duel.window = 500
- modes.retired = { ... }
- modes.squad.team_size = 3
+ modes.squad.team_size = 2
Version 2 of the rules is in force.
)");
  for (std::size_t node = 0; node < cluster.size(); ++node) {
    CHECK(changing.shown_at(node) == changing.after);
  }
  const json outlier = cluster.get(2, "/v1/tickets/t-gus").body;
  CHECK(outlier.at("state") == "waiting");
  CHECK(outlier.at("waited") > 2);
  const json matched = ended_ticket(cluster, 2, "t-ana");
  CHECK(matched.at("state") == "matched");
  CHECK(matched.at("waited") > 2);
  for (const char* id : {"t-cho", "t-fay"}) {
    const json ended = ended_ticket(cluster, 2, id);
    CAPTURE(ended);
    CHECK(ended.at("reason").at("code") == "rules_changed");
  }
  CHECK_THAT(changing.apply().output, Catch::StartsWith("These rules are in force already"));

  // The node's own file is as it was, so it does not undo the change.
  cluster.node(0).kill();
  cluster.node(0).start();
  cluster.node(0).wait_until_ready();
  CHECK(changing.shown_at(0) == changing.after);
}

TEST_CASE("a dry run, a bad file and a no on a terminal all leave the rules alone") {
  const changing_rules changing{1};
  const auto typing = [&](const std::string& answer) {
    const std::string typed =
        fmt::format("'{}' rules apply '{}' --url {}", greenroom_program().string(), changing.file,
                    changing.cluster.url(0));
    return running_command{
        {"/bin/sh", "-c", R"(echo "$0" | script -qec "$1" /dev/null)", answer, typed}}
        .finish();
  };

  const command_result dry = changing.apply("--dry-run");
  CHECK(dry.status == 0);
  CHECK_THAT(dry.output, Catch::Contains("+ modes.duel.window = 500"));

  const command_result refused = typing("n");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.output, Catch::Contains("[y/N]"));

  std::ofstream{changing.file} << "[modes.duel]\nwindoe = 5\n";
  const command_result bad = changing.apply();
  CHECK(bad.status == 2);
  CHECK_THAT(bad.errors, Catch::Contains("line 2: modes.duel.windoe"));
  CHECK(changing.shown_at(0) == changing.before);

  std::ofstream{changing.file} << rules_after;
  CHECK(typing("Yes").status == 0);
  CHECK(changing.shown_at(0) == changing.after);
}

TEST_CASE("an allocator's password is never shown, and what is shown can be applied again") {
  const auto rules_with = [](const std::string& password, int window) {
    return fmt::format(
        "[modes.duel]\nwindow = {}\nallocator = {{ kind = 'webhook', url = "
        "'http://ana:{}@127.0.0.1:1/' }}",
        window, password);
  };
  test_cluster cluster{{.config = rules_with("hunter2", 50), .nodes = 1}};
  const std::string file = cluster.folder() / "new.toml";
  const auto apply = [&](const std::string& text) {
    std::ofstream{file} << text;
    const command_result result = run_greenroom({"rules", "apply", "--url", cluster.url(0), file});
    CHECK_THAT(result.output + result.errors, !Catch::Contains("hunter"));
    return result.output + result.errors;
  };

  const std::string shown = run_greenroom({"rules", "show", "--url", cluster.url(0)}).output;
  CHECK_THAT(shown, Catch::Contains("ana:***@") && !Catch::Contains("hunter"));
  CHECK_THAT(apply(shown), Catch::Contains("in force already, as version 1"));
  CHECK_THAT(run_greenroom({"serve", "--config", file}).errors,
             Catch::Contains("Write the password"));

  CHECK_THAT(apply(rules_with("***", 70)), Catch::Contains("Version 2"));
  CHECK_THAT(apply(rules_with("hunter2", 70)), Catch::Contains("in force already, as version 2"));
  CHECK_THAT(apply(rules_with("hunter3", 70)), Catch::Contains("Version 3"));
  CHECK_THAT(cluster.node(0).log(), !Catch::Contains("hunter"));
}

TEST_CASE("rules apply replaces stored rules that no file may hold any more") {
  std::string sent;
  std::mutex guard;
  const scripted_server node{[&](scripted_call& call) {
    if (call.body.empty()) return call.reply(200, R"({"version":1,"text":"[modes.\".\"]"})");
    const std::scoped_lock held{guard};
    sent = call.body;
    call.reply(200, R"({"version":2})");
  }};
  const temporary_folder folder;
  std::ofstream{folder / "rules.toml"} << "[modes.dot]";

  const command_result result =
      run_greenroom({"rules", "apply", "--url", "http://" + node.address(), folder / "rules.toml"});

  CHECK(result.status == 0);
  CHECK_THAT(result.output, Catch::Contains("All of the rules would be replaced") &&
                                Catch::Contains("Version 2 of the rules is in force"));
  const std::scoped_lock held{guard};
  CHECK_THAT(sent, Catch::Contains("[modes.dot]"));
}

}  // namespace greenroom
