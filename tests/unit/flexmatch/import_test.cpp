// What the importer prints, reports and refuses. `exactness_test.cpp` holds it against FlexMatch's
// rules.

#include "tools/flexmatch/import.hpp"

#include <absl/strings/str_replace.h>
#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "node/system/input_error.hpp"

namespace greenroom::flexmatch {
namespace {

constexpr const char* skirmish = R"json({
  "name": "skirmish", "ruleLanguageVersion": "1.0",
  "playerAttributes": [{"name": "elo", "type": "number", "default": 1200}, {"name": "maps", "type": "string_list"}],
  "teams": [{"name": "side", "minPlayers": 2, "maxPlayers": 3, "quantity": 2}],
  "rules": [
    {"name": "Even", "type": "comparison", "measurements": ["count(teams[*].players)"], "operation": "="},
    {"name": "Fair", "type": "distance", "measurements": ["avg(teams[*].players.attributes[elo])"],
     "referenceValue": "avg(flatten(teams[*].players.attributes[elo]))", "maxDistance": 25},
    {"name": "Ping", "type": "latency", "maxLatency": 70},
    {"name": "Near", "type": "distanceSort", "sortAttribute": "elo", "sortDirection": "ascending"}],
  "expansions": [{"target": "rules[Fair].maxDistance", "steps": [{"waitTimeSeconds": 8, "value": 60}]}]
})json";

imported import_text(const std::string& text, std::vector<std::string> regions = {"eu", "us"}) {
  return import_rule_set(text, "rules.json", {"game", std::move(regions)});
}

std::string changed(const std::string& from, const std::string& to) {
  REQUIRE_THAT(skirmish, Catch::Contains(from));
  return absl::StrReplaceAll(skirmish, {{from, to}});
}

std::string with_rule(const std::string& fields) {
  return changed(R"("ascending"}])", R"("ascending"}, {"name": "Odd", )" + fields + "}]");
}

}  // namespace

TEST_CASE("an import reads as a designer would have written it") {
  CHECK(import_text(skirmish).configuration ==
        R"(# Allows the same matches as the FlexMatch rule set "skirmish".
# Left out: rule Near, which only orders candidates, by elo.

[modes.game]
teams = [{ name = "side", count = 2, size = { min = 2, max = 3, after = "5s" } }]
# Players gather until `after`, as they do between FlexMatch's passes. With "0s", a match starts as
# soon as it has its least size.
fill = "required"
strategy = "oldest_first"
regions = ["eu", "us"]
window = false

attributes.elo = { default = 1200 }
attributes.maps = { type = "list" }
rating_from = "elo"

# From rule Ping.
max_latency = 70
latency = "required"

# From rule Even.
max_size_gap = 0

# From rule Fair.
team_distance.elo = { start = 25, steps = { "8s" = 60 }, by = "newest" }
)");
}

TEST_CASE("a rule set as people save it imports as the clean one does") {
  std::string utf16 = "\xff\xfe";
  for (const char letter : std::string{skirmish}) utf16 += std::string{letter, '\0'};
  for (const std::string& saved : {
           "\xef\xbb\xbf" + changed("\n", "\r\n"),
           utf16,
           "// Ours\n" + changed("\n", " // a \"note\", /* and more\n") + "\n// The end",
           changed(R"("teams":)", R"(/* two */ "teams":)"),
           absl::StrReplaceAll(skirmish, {{"}]", ",},]"}}),
           absl::StrReplaceAll(skirmish, {{": 25", R"(: "25")"},
                                          {": 1200", R"(: " 1200.0")"},
                                          {": 2,", R"(: "2",)"},
                                          {R"("1.0")", "1.0"}}),
           changed(R"x(["count(teams[*].players)"])x", R"x("count ( teams[ * ].players )")x"),
           absl::StrReplaceAll(
               skirmish, {{"maxDistance", "MaxDistance"}, {"latency", "Latency"}, {"avg", "AVG"}}),
           changed(R"("quantity": 2)", R"("quantity": 2, "description": null)"),
       }) {
    CAPTURE(saved);
    CHECK(import_text(saved).configuration == import_text(skirmish).configuration);
  }
}

TEST_CASE("a rule set that is not valid is refused, with its line or its path") {
  const auto [from, to, says] = GENERATE(table<std::string, std::string, std::string>({
      {R"("teams":)", R"("teams")", ", line 4: this is not JSON"},
      {R"("1.0")", R"("2.0")", R"(: ruleLanguageVersion: must be "1.0")"},
      {R"("minPlayers": 2)", R"("minPlayers": 4)", ": teams[0]: minPlayers is above maxPlayers"},
      {R"("quantity": 2)", R"("quantity": 67)", ": teams[0]: a match holds at most 200"},
      {R"("quantity": 2)", R"("quantity": 2, "Quantity": 3)",
       ": teams[0].Quantity: is given twice"},
      {"1200", "true", ": playerAttributes[0].default: must be a number"},
      {R"("maxLatency")", R"("maxPing")", ": rules[2].maxPing: unknown key"},
      {R"("latency")", R"("ping")", ": rules[2].type: must be"},
      {R"("Ping")", R"("Even")", ": rules[2]: repeats a rule's name"},
      {"count(teams[*]", "count(teams[red]",
       R"(: rules[0].measurements[0]: there is no team "red")"},
      {"count(teams[*].players)", "count(teams[*].players",
       R"x(: rules[0].measurements[0]: ")" is expected at character 23)x"},
      {"count(", "total(", R"(: rules[0].measurements[0]: there is no function "total")"},
      {"attributes[elo]))", "attributes[mmr]))",
       R"(: rules[1].referenceValue: playerAttributes does not declare "mmr")"},
      {"rules[Fair]", "rules[Fare]", R"(: expansions[0].target: there is no rule "Fare")"},
      {"].maxDistance", "].maxLatency", ": expansions[0].target: that rule has no property"},
      {"60}", R"(60}, {"waitTimeSeconds": 8, "value": 70})",
       ": expansions[0].steps[1].waitTimeSeconds: must be later"},
      {R"("name": "skirmish")", R"("RuleSetBody": "{}")", ": this describes a rule set"},
      {R"("skirmish")", std::string(100'000, '[') + std::string(100'000, ']'), ": name[0][0]"},
  }));
  CHECK_THROWS_AS(import_text(changed(from, to)), input_error);
  CHECK_THROWS_WITH(import_text(changed(from, to)), Catch::StartsWith("rules.json" + says));
}

TEST_CASE("what cannot be said is named, and the nearest configuration has it as a comment") {
  const std::string elo = "teams[*].players.attributes[elo]";
  const auto [fields, why] = GENERATE_COPY(table<std::string, std::string>({
      {R"x("type": "compound", "statement": "or(Fair, Ping)")x", "a choice between rules"},
      {R"x("type": "compound", "statement": "and(Fair, not(Ping))")x", "negates"},
      {R"("type": "latency", "maxDistance": 20, "distanceReference": "min")",
       "maxDistance is left out"},
      {R"("type": "distance", "measurements": "avg()" + elo +
           R"x()", "referenceValue": 5, "minDistance": 3)x",
       "no least distance"},
      {R"("type": "distance", "measurements": "stddev()" + elo +
           R"x()", "referenceValue": 5, "maxDistance": 3)x",
       "stddev"},
      {R"("type": "distance", "measurements": ")" + elo +
           R"(", "referenceValue": 5, "maxDistance": 3, "partyAggregation": "max")",
       "partyAggregation"},
      {R"("type": "comparison", "measurements": "max(avg()" + elo +
           R"x())", "referenceValue": 5, "operation": ">")x",
       "No key holds"},
      {R"x("type": "collection", "operation": "intersection", "measurements": "flatten(teams[*].players.attributes[maps])", "maxCount": 1)x",
       "maxCount is left out"},
      {R"("type": "collection", "operation": "intersection", "measurements": "teams[side_1].players.attributes[maps]", "minCount": 1)",
       "No key counts"},
  }));
  const imported result = import_text(with_rule(fields));
  REQUIRE(result.differences.size() == 1);
  CHECK(result.differences.front().part == "rule Odd");
  CHECK_THAT(result.differences.front().why, Catch::Contains(why));
  CHECK_THAT(result.configuration, Catch::Contains("# DIFFERENCE in rule Odd: "));
}

TEST_CASE("an expansion that tightens a rule holds from the start, and is a difference") {
  const imported result = import_text(changed(R"("value": 60)", R"("value": 20)"));
  CHECK(result.differences.at(0).part == "rule Fair");
  CHECK_THAT(result.configuration, Catch::Contains("team_distance.elo = 20\n"));
}

TEST_CASE("a rule set that can never make a match has no configuration") {
  const imported result = import_text(with_rule(
      R"x("type": "collection", "operation": "contains", "measurements": "flatten(teams[*].players.attributes[maps])", "referenceValue": "ice", "minCount": 7)x"));
  CHECK(result.configuration.empty());
  CHECK_THAT(result.differences.at(0).why, Catch::Contains("can never make a match"));
}

TEST_CASE("a count that each team has by a rule of its own is one count") {
  const auto for_side = [](const std::string& side) {
    return R"("type": "collection", "operation": "contains", "referenceValue": "ice", "maxCount": 1, "measurements": "teams[)" +
           side + "].players.attributes[maps]\"";
  };
  CHECK_THAT(import_text(with_rule(for_side("side_1"))).configuration,
             Catch::Contains(R"(max = 1, team = "side_1" }])"));
  CHECK_THAT(
      import_text(with_rule(for_side("side_1") + R"(}, {"name": "Other", )" + for_side("side_2")))
          .configuration,
      Catch::Contains(
          R"(counts = [{ attribute = "maps", value = "ice", max = 1, per = "team" }])"));
}

TEST_CASE("the timeout leaves room for the last step") {
  const imported result =
      import_text(changed(R"("waitTimeSeconds": 8)", R"("waitTimeSeconds": 600)"));
  CHECK(parse_rules(result.configuration, "imported").modes.at("game").timeout == 11min);
}

TEST_CASE("a rule set's names stay text in the configuration") {
  const std::string name = R"(x\n[modes.other]\n\" = 1 #)";
  const rulebook book = parse_rules(
      import_text(
          absl::StrReplaceAll(skirmish,
                              {{"skirmish", name}, {"Ping", name}, {"side", name}, {"maps", name}}))
          .configuration,
      "imported");
  REQUIRE(book.modes.size() == 1);
  CHECK(book.modes.at("game").attributes.contains("x\n[modes.other]\n\" = 1 #"));
}

TEST_CASE("regions are taken where latency is limited, and asked for if there are none") {
  CHECK(import_text(skirmish, {}).lacks_regions);
  const std::string without_latency =
      changed(R"({"name": "Ping", "type": "latency", "maxLatency": 70},)", "");
  CHECK(parse_rules(import_text(without_latency).configuration, "imported")
            .modes.at("game")
            .regions.size() == 1);
  CHECK_THROWS_WITH(import_text(skirmish, {"eu", "eu"}),
                    Catch::Contains("--regions") && Catch::Contains("repeats"));
}

}  // namespace greenroom::flexmatch
