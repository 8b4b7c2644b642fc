// An exact import makes only matches that the rule set allows, and leaves no such match unmade.

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "evaluator.hpp"
#include "generator.hpp"
#include "node/config/rules_file.hpp"
#include "tests/support/outside_data.hpp"
#include "tools/flexmatch/import.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom::flexmatch_test {
namespace {

using nlohmann::json;

constexpr duration imported_timeout = std::chrono::minutes{5};

flexmatch::imported import_game(const std::string& text) {
  return flexmatch::import_rule_set(text, "rules.json", {"game", {"eu", "us"}});
}

json json_of(const attribute& given) {
  if (const auto* number = std::get_if<double>(&given)) return *number;
  if (const auto* text = std::get_if<std::string>(&given)) return *text;
  if (const auto* map = std::get_if<number_map>(&given)) return map->entries;
  json list = json::array();
  for (const scalar& item : std::get<std::vector<scalar>>(given))
    list.push_back(std::get<std::string>(item));
  return list;
}

/// As the lines of a trace.
std::string describe(const trace& arrivals) {
  std::string text;
  for (const trace_row& row : arrivals.rows) {
    json ticket{{"time", row.time.count() / 1000}, {"id", row.request.id}};
    for (const player_request& player : row.request.players) {
      json& shown =
          ticket["players"].emplace_back(json{{"id", player.id}, {"latency", player.latency}});
      for (const auto& [name, given] : player.attributes)
        shown["attributes"][name] = json_of(given);
    }
    text += ticket.dump() + "\n";
  }
  return text;
}

std::string describe(const candidate_match& match) {
  std::string text = fmt::format("in \"{}\"", match.region);
  for (const placed_player& placed : match.players) {
    text += fmt::format(", {} in {} after {} ms", placed.ticket->players.at(placed.player).id,
                        placed.team, placed.waited.count());
  }
  return text;
}

/// Tries every way to seat some of the tickets, at the last moment of the oldest of them. Since
/// expansions only loosen, a group that fails then has failed all along.
class exhaustive_search {
public:
  explicit exhaustive_search(const json& rule_set)
      : judge_{rule_set},
        limits_latency_{rule_set.dump().find("maxLatency") != std::string::npos} {}

  /// Takes tickets in order of arrival. Each is tried with as many of the next as is affordable.
  /// Call it once. What it returns is valid while this search lives.
  std::optional<candidate_match> find_among(const std::vector<const trace_row*>& tickets) {
    const std::size_t largest_group = teams_.size() == 1 ? 9 : teams_.size() == 2 ? 8 : 7;
    for (auto oldest = tickets.begin(); oldest != tickets.end(); ++oldest) {
      now_ = (*oldest)->time + imported_timeout - duration{1};
      group_.clear();
      for (auto next = oldest; next != tickets.end() && group_.size() < largest_group; ++next) {
        if ((*next)->time <= now_) group_.push_back(*next);
      }
      if (seat_from(0)) return match_;
    }
    return std::nullopt;
  }

private:
  bool seat_from(std::size_t next) {
    std::size_t missing = 0;
    std::size_t to_come = 0;
    for (std::size_t i = 0; i < teams_.size(); ++i)
      missing += teams_[i].min_players - std::min(sizes_[i], teams_[i].min_players);
    for (std::size_t i = next; i < group_.size(); ++i) to_come += group_[i]->request.players.size();
    if (missing > to_come) return false;
    if (next == group_.size()) return passes_in("eu") || (limits_latency_ && passes_in("us"));

    const trace_row& row = *group_[next];
    const std::size_t party = row.request.players.size();
    for (std::size_t team = 0; team < teams_.size(); ++team) {
      if (sizes_[team] + party > teams_[team].max_players) continue;
      for (std::size_t player = 0; player < party; ++player) {
        match_.players.push_back({&row.request, player, teams_[team].name, now_ - row.time});
      }
      sizes_[team] += party;
      if (seat_from(next + 1)) return true;
      sizes_[team] -= party;
      match_.players.resize(match_.players.size() - party);
    }
    return next > 0 && seat_from(next + 1);
  }

  bool passes_in(std::string_view region) {
    match_.region = region;
    return !judge_.fault_in(match_);
  }

  evaluator judge_;
  bool limits_latency_;  ///< Otherwise one region stands for all.
  std::vector<team_limits> teams_ = judge_.teams_at(imported_timeout);
  std::vector<std::size_t> sizes_ = std::vector<std::size_t>(teams_.size());
  std::vector<const trace_row*> group_;
  duration now_{};
  candidate_match match_;
};

struct tally {
  int matches = 0;
  int left = 0;   ///< Tickets that expired or were refused.
  int never = 0;  ///< Runs whose rule set is said to allow no match.
};

/// Returns the ids of the tickets that were matched.
std::set<std::string> check_matches(const evaluator& judge, const rulebook& book,
                                    const trace& arrivals, tally& total) {
  std::map<std::string_view, const ticket_request*> tickets;  // By player.
  for (const trace_row& row : arrivals.rows) {
    for (const player_request& player : row.request.players) tickets[player.id] = &row.request;
  }
  std::set<std::string> matched;
  const auto on_match = [&](const simulated_match& made) {
    candidate_match match{.region = made.match.players->region};
    for (const team_lineup& team : made.match.players->teams) {
      CHECK(team.bots == 0);
      for (const seat& taken : team.seats) {
        const ticket_request* ticket = tickets.at(made.match.player_in(taken));
        match.players.push_back({ticket, taken.player, team.name, made.waits.at(taken.ticket)});
        matched.insert(ticket->id);
      }
    }
    if (const auto fault = judge.fault_in(match))
      FAIL_CHECK("A match fails on " << *fault << ": " << describe(match));
    ++total.matches;
  };
  (void)simulate(book, arrivals, {.on_match = on_match});
  return matched;
}

/// Plays one seed's arrivals. A rule set that is said never to match is held to that instead.
void check_exact(const std::string& text, int seed, tally& total) {
  const json rule_set = json::parse(text, nullptr, true, true);
  trace arrivals = random_arrivals(rule_set, seed);
  INFO("Seed " << seed << "\n" << text << "\n" << describe(arrivals));
  const flexmatch::imported result = import_game(text);
  INFO(result.configuration);
  CHECK_FALSE(result.lacks_regions);

  std::set<std::string> matched;
  if (std::ranges::any_of(result.differences, [](const flexmatch::difference& found) {
        return found.why.find("never") != std::string::npos;
      })) {
    ++total.never;
  } else if (!result.differences.empty()) {
    FAIL_CHECK("Not exact: " << result.differences[0].part << ": " << result.differences[0].why);
    return;
  } else {
    const rulebook book = parse_rules(result.configuration, "game.toml");
    fit_to_rules(arrivals, book);
    matched = check_matches(evaluator{rule_set}, book, arrivals, total);
    total.left += static_cast<int>(arrivals.rows.size() - matched.size());
  }
  std::vector<const trace_row*> left;
  for (const trace_row& row : arrivals.rows) {
    if (!matched.contains(row.request.id)) left.push_back(&row);
  }
  exhaustive_search search{rule_set};
  if (const auto missed = search.find_among(left)) {
    FAIL_CHECK("The rule set allows a match that was not made: " << describe(*missed));
  }
}

void check_story(const std::string& fields) {
  tally total;
  for (int seed = 1; seed <= 8; ++seed)
    check_exact(R"({"ruleLanguageVersion": "1.0",)" + fields + "}", seed, total);
  CHECK(total.never == 0);
  CHECK(total.matches >= 8);
  CHECK(total.left >= 4);
}

TEST_CASE("imported teams are even in size, and in skill until the newest player has waited") {
  check_story(R"json(
    "playerAttributes": [{"name": "mmr", "type": "number", "default": 900}],
    "teams": [{"name": "home", "minPlayers": 2, "maxPlayers": 3},
              {"name": "away", "minPlayers": 2, "maxPlayers": 3}],
    "rules": [{"name": "close", "type": "distance", "maxDistance": 20,
               "measurements": ["avg(teams[home].players.attributes[mmr])"],
               "referenceValue": "avg(teams[away].players.attributes[mmr])"},
              {"name": "even", "type": "comparison", "operation": "=",
               "measurements": ["count(teams[home].players)"],
               "referenceValue": "count(teams[away].players)"}],
    "expansions": [{"target": "rules[close].maxDistance", "steps": [
      {"waitTimeSeconds": 7, "value": 25}, {"waitTimeSeconds": 41, "value": 45}]}])json");
}

TEST_CASE("an imported boss outranks each hunter, and settles for fewer of them in time") {
  check_story(R"json(
    "algorithm": {"expansionAgeSelection": "oldest"},
    "playerAttributes": [{"name": "rank", "type": "number"}],
    "teams": [{"name": "boss", "minPlayers": 1, "maxPlayers": 1},
              {"name": "hunters", "minPlayers": 3, "maxPlayers": 3}],
    "rules": [{"name": "outranks", "type": "comparison", "operation": "<",
               "measurements": ["teams[hunters].players.attributes[rank]"],
               "referenceValue": "min(teams[boss].players.attributes[rank])"}],
    "expansions": [{"target": "teams[hunters].minPlayers",
                    "steps": [{"waitTimeSeconds": 25, "value": 2}]}])json");
}

TEST_CASE("an imported clan war is one clan against another") {
  check_story(R"json(
    "playerAttributes": [{"name": "clan", "type": "string"}],
    "teams": [{"name": "side", "minPlayers": 2, "maxPlayers": 2, "quantity": 2}],
    "rules": [{"name": "together", "type": "comparison", "operation": "=",
               "measurements": ["teams[*].players.attributes[clan]"]},
              {"name": "rivals", "type": "comparison", "operation": "!=",
               "measurements": ["teams[side_1].players.attributes[clan]"],
               "referenceValue": "teams[side_2].players.attributes[clan]"}])json");
}

TEST_CASE("an imported lobby shares two tracks, later one, in a region that is near to all") {
  check_story(R"json(
    "playerAttributes": [{"name": "tracks", "type": "string_list", "default": ["dunes", "port"]}],
    "teams": [{"name": "racers", "minPlayers": 3, "maxPlayers": 4}],
    "rules": [{"name": "shared", "type": "collection", "operation": "intersection", "minCount": 2,
               "measurements": ["flatten(teams[*].players.attributes[tracks])"]},
              {"name": "near", "type": "latency", "maxLatency": 60}],
    "expansions": [
      {"target": "rules[shared].minCount", "steps": [{"waitTimeSeconds": 18, "value": 1}]},
      {"target": "rules[near].maxLatency", "steps": [{"waitTimeSeconds": 9, "value": 90}]}])json");
}

TEST_CASE("an imported crew sails with or without a stowaway, who must be a spy") {
  check_story(R"json(
    "playerAttributes": [{"name": "job", "type": "string", "default": "sailor"}],
    "teams": [{"name": "crew", "minPlayers": 2, "maxPlayers": 3},
              {"name": "stowaway", "minPlayers": 0, "maxPlayers": 1}],
    "rules": [{"name": "spy", "type": "comparison", "operation": "=", "referenceValue": "spy",
               "measurements": ["teams[stowaway].players.attributes[job]"]},
              {"name": "loyal", "type": "comparison", "operation": "!=", "referenceValue": "spy",
               "measurements": ["teams[crew].players.attributes[job]"]}])json");
}

TEST_CASE("random rule sets are imported exactly") {
  const char* asked = std::getenv("GREENROOM_PROPERTY_RUNS");
  const int runs = std::max(120, asked == nullptr ? 0 : std::stoi(asked));
  tally total;
  for (int seed = 1; seed <= runs; ++seed) check_exact(random_rule_set(seed).dump(), seed, total);
  CHECK(total.never <= runs / 10);
  CHECK(total.matches >= 2 * runs);
  CHECK(total.left >= 3 * runs);
}

TEST_CASE("published rule sets that are imported without a difference are exact") {
  const auto folder = outside_data("flexmatch");
  if (!folder) return;
  int exact = 0;
  tally total;
  for (const auto& file : std::filesystem::directory_iterator{*folder}) {
    INFO(file.path().filename().string());
    std::ostringstream text;
    text << std::ifstream{file.path()}.rdbuf();
    if (!import_game(text.str()).differences.empty()) continue;
    ++exact;
    for (int seed = 1; seed <= 3; ++seed) check_exact(text.str(), seed, total);
  }
  CHECK(exact >= 10);
  CHECK(total.matches >= 3 * exact);
  CHECK(total.left >= 3 * exact);
}

/// Ana and Ben, a party that has waited 20 s, play against Cy, who has waited 10 s. Team `spare`
/// is empty. Returns the fault that the rule set finds once `changes` are merged into it.
std::string fault_with(const json& changes, std::string_view team_of_ben = "red") {
  using list = std::vector<scalar>;
  const ticket_request party{
      .players = {{.id = "ana",
                   .latency = {{"eu", 30}},
                   .attributes = {{"n", 2.0}, {"s", "x"}, {"l", list{"a", "b"}}}},
                  {.id = "ben",
                   .latency = {{"eu", 50}},
                   .attributes = {{"n", 4.0}, {"s", "x"}, {"l", list{"a", "cy"}}}}}};
  const ticket_request solo{.players = {{.id = "cy", .latency = {{"eu", 40}}}}};
  json rule_set = json::parse(R"({
    "playerAttributes": [{"name": "n", "type": "number", "default": 9},
                         {"name": "s", "type": "string", "default": "y"},
                         {"name": "l", "type": "string_list", "default": ["a", "b"]}],
    "teams": [{"name": "red", "minPlayers": 1, "maxPlayers": 2},
              {"name": "blue", "minPlayers": 1, "maxPlayers": 2},
              {"name": "spare", "minPlayers": 0, "maxPlayers": 1}]})");
  rule_set.update(changes);
  return evaluator{rule_set}
      .fault_in(
          {{{&party, 0, "red", 20s}, {&party, 1, team_of_ben, 20s}, {&solo, 0, "blue", 10s}}, "eu"})
      .value_or("");
}

TEST_CASE("the evaluator passes each type of rule, and fails it after one change") {
  const auto check = [](const char* type, json rule, const char* key, const json& failing) {
    rule.update({{"name", "r"}, {"type", type}});
    INFO(rule.dump());
    CHECK(fault_with({{"rules", json::array({rule})}}).empty());
    rule[key] = failing;
    CHECK(fault_with({{"rules", json::array({rule})}}) == "rule r");
  };
  const auto rule = [](const std::string& measured, const char* operation, const json& reference,
                       json limits = json::object()) {
    limits.update({{"measurements", measured}, {"operation", operation}});
    if (!reference.is_null()) limits["referenceValue"] = reference;
    return limits;
  };
  const std::string n = "teams[red, blue].players.attributes[n]";
  const std::string s = "teams[*].players.attributes[s]";
  const std::string l = "flatten(teams[*].players.attributes[l])";
  const char* overlap = "reference_intersection_count";
  check("distance", rule("avg(" + n + ")", "", "avg(flatten(" + n + "))", {{"maxDistance", 4}}),
        "maxDistance", 3.9);
  check("distance", rule("max(sum(" + n + "))", "", 2, {{"minDistance", 7}}), "minDistance", 8);
  check("comparison", rule("count(teams[*].players)", "<=", 2), "operation", "<");
  check("comparison", rule("sum(teams[spare].players.attributes[n])", "=", 0), "measurements",
        "avg(teams[spare].players.attributes[n])");
  check("comparison", rule(s, "=", {}), "measurements", "flatten(" + s + ")");
  check("comparison", rule("flatten(" + n + ")", "!=", {}), "measurements", s);
  check("comparison", rule("teams[blue].players.attributes[s]", "!=", "x"), "referenceValue", s);
  check("collection", rule(l, "intersection", {}, {{"minCount", 1}}), "minCount", 2);
  check("collection", rule("teams[*].players.attributes[l]", "contains", "b", {{"maxCount", 1}}),
        "measurements", l);
  check("collection", rule(l, overlap, "set_intersection(" + l + ")", {{"minCount", 1}}),
        "minCount", 2);
  check("collection", rule(l, overlap, "teams[red].players[playerId]", {{"maxCount", 0}}),
        "referenceValue", "flatten(teams[*].players[playerId])");
  check("batchDistance", {{"batchAttribute", "n"}, {"maxDistance", 6}}, "partyAggregation", "min");
  check("batchDistance", {{"batchAttribute", "n"}, {"maxDistance", 6}}, "batchAttribute", "s");
  check("latency", {{"maxLatency", 50}}, "maxLatency", 49);
}

TEST_CASE("the evaluator follows compounds, expansions, parties and required attributes") {
  json changes = json::parse(R"json({
    "rules": [{"name": "near", "type": "latency", "maxLatency": 10},
              {"name": "sort", "type": "distanceSort", "sortAttribute": "n"},
              {"name": "both", "type": "compound", "statement": "or(not(sort), not (near))"}],
    "expansions": [{"target": "rules[near].maxLatency",
                    "steps": [{"waitTimeSeconds": 20, "value": 50}]}]})json");
  CHECK(fault_with(changes).empty());
  changes["rules"][2]["statement"] = "and(near, sort)";
  CHECK(fault_with(changes) == "rule both");
  changes["algorithm"]["expansionAgeSelection"] = "oldest";
  CHECK(fault_with(changes).empty());
  changes["expansions"][0]["target"] = "teams[spare, blue].minPlayers";
  CHECK(fault_with(changes) == "team blue");

  CHECK(fault_with(json::object(), "blue") == "party");
  CHECK(fault_with(json::object(), "pink") == "unknown team");
  CHECK(fault_with(json::parse(R"({"playerAttributes": [{"name": "n", "type": "number"}]})")) ==
        "attribute n");
}

}  // namespace
}  // namespace greenroom::flexmatch_test
