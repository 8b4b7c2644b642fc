#include <fstream>

#include "playing.hpp"

namespace greenroom {
namespace {

constexpr std::string_view duel_rule_set = R"json({
  "ruleLanguageVersion": "1.0", // As it was saved.
  "playerAttributes": [{"name": "elo", "type": "number", "default": 1200},
                       {"name": "likes", "type": "string_number_map", "default": {}}],
  "teams": [{"name": "side", "minPlayers": 1, "maxPlayers": 1, "quantity": 2}],
  "rules": [{"name": "Ping", "type": "latency", "maxLatency": "70"},
            {"name": "Close", "type": "batchDistance", "batchAttribute": "elo", "maxDistance": 50},)json";

command_result import_with(const std::string& ending, const std::string& flag = "--") {
  const temporary_folder folder;
  const std::string file = folder.path() / "rules.json";
  std::ofstream{file} << duel_rule_set << ending;
  return run_greenroom({"rules", "import", "--from", "flexmatch", "--mode", "duel", "--regions",
                        "eu,us", flag, file});
}

json flexmatch_ticket(const std::string& id, const json& attributes) {
  const json player{{"id", id}, {"attributes", attributes}, {"latency", {{"eu", 90}, {"us", 30}}}};
  return {{"id", id}, {"mode", "duel"}, {"players", {player}}};
}

}  // namespace

TEST_CASE("players of an imported rule set send what they sent before, and play") {
  const command_result imported = import_with("]}");
  REQUIRE(imported.status == 0);
  CHECK(imported.errors.empty());
  test_cluster cluster{{.config = imported.output, .nodes = 1}};

  REQUIRE(cluster.post(0, "/v1/tickets", flexmatch_ticket("ana", {{"elo", 1251}})).status == 201);
  REQUIRE(
      cluster.post(0, "/v1/tickets", flexmatch_ticket("ben", {{"likes", {{"ice", 3}}}})).status ==
      201);
  socket_client socket{port_of(cluster, 0), opcode::binary};
  insist_on(socket, "create_ticket", flexmatch_ticket("cal", {{"elo", 1150}}));

  const json match = ended_ticket(cluster, 0, "ben").at("match");
  CHECK(match.at("region") == "us");
  CHECK_THAT(match.dump(), Catch::Contains("\"cal\"") && Catch::Contains("side_2"));
  const auto refused = cluster.post(0, "/v1/tickets", flexmatch_ticket("dee", {{"elo", "high"}}));
  CHECK(refused.status == 400);
  CHECK_THAT(refused.body.dump(), Catch::Contains("players[0].attributes.elo must be a number"));
}

TEST_CASE("an import that cannot be exact prints nothing unless it may approximate") {
  const std::string choice =
      R"x({"name": "Either", "type": "compound", "statement": "or(Ping, Close)"}]})x";
  const command_result strict = import_with(choice);
  CHECK(strict.status == 1);
  CHECK(strict.output.empty());
  CHECK_THAT(strict.errors, Catch::Contains("rule Either: ") && Catch::Contains("--approximate"));

  const command_result nearest = import_with(choice, "--approximate");
  CHECK(nearest.status == 0);
  CHECK_THAT(nearest.output,
             Catch::Contains("# DIFFERENCE in rule Either") && Catch::Contains("max_latency = 70"));

  const command_result invalid = import_with("]", "--approximate");
  CHECK(invalid.status == 2);
  CHECK(invalid.output.empty());
  CHECK_THAT(invalid.errors, Catch::Contains("rules.json, line 7"));
}

}  // namespace greenroom
