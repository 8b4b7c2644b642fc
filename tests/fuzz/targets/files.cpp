// The files that people write: rules, FlexMatch's rule sets, and traces with the ratings that go
// with them.

#include <algorithm>

#include "messages/codec.hpp"
#include "node/config/rules_file.hpp"
#include "node/config/rules_text.hpp"
#include "node/system/input_error.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/fuzz/targets/stories.hpp"
#include "tools/flexmatch/import.hpp"
#include "tools/simulate/ratings_file.hpp"
#include "tools/simulate/simulation.hpp"

namespace greenroom {
namespace {

template <class Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const input_error&) {
    return std::nullopt;
  }
}

/// Rules and traces that were accepted must also run.
void try_out(const rulebook& book, trace arrivals) {
  try {
    fit_to_rules(arrivals, book);
  } catch (const input_error&) {
    return;
  }
  std::size_t ended = 0;
  const simulation_hooks hooks{.on_ticket = [&](const simulated_ticket&) { ++ended; }};
  static_cast<void>(simulate(book, arrivals, hooks, game_of_ratings(1min)));
  must_hold(ended <= arrivals.rows.size(), "a ticket ends once");
}

bool read_rules_text(std::string_view text) {
  const auto book = unless_refused([&] { return parse_rules(text, "rules"); });
  if (!book) return false;
  must_hold(parse_rules(print_rules(*book), "printed rules") == *book, "rules print as they are");
  must_hold(!ledger{}.apply(decode<command>(encode(command{load_rules{*book}}))).refused,
            "a ledger takes the rules");
  if (book->modes.empty()) return true;

  static const trace arrivals = parse_trace(
      "time,player,rating\n0,a,1500\n0,b,1520\n1,c,1400\n2,d,1700\n9,e,1500\n", "trace");
  const auto& [name, mode] = *book->modes.begin();
  trace for_mode = arrivals;
  for_mode.send_to(name);
  for (trace_row& row : for_mode.rows) row.request.region = mode.regions.front();
  try_out(*book, std::move(for_mode));
  return true;
}

std::vector<std::string> rules_seeds() {
  std::vector<std::string> seeds{std::string{fuzzed_rules}};
  const rulebook book = parse_rules(fuzzed_rules, "rules");
  for (const auto& mode : book.modes) seeds.push_back(print_rules({.modes = {mode}}));
  seeds.emplace_back(R"(max_waiting = 4
[modes.hunt]
teams = [{ name = "monster", roles = { boss = 1 } }, { name = "pack", size = { min = 1, max = 2 }, count = 2 }]
window = false
max_size_gap = 1
max_party_gap = 1
max_team_gap = { start = 10, step = 5, every = "1s", max = 90 }
fill = "required"
cooldown = false
match_timeout = "1h 30m"
allocator = { kind = "agones", url = "https://agones.invalid", selector = { fleet = "hunt" } }
)");
  seeds.emplace_back(R"([modes.clans]
teams = [{ name = "a", size = { max = 2, min = { start = 2, steps = { "3s" = 0 }, by = "newest" } } }, { name = "b", allow.level.min = 1 }]
attributes = { level = 2, maps = ["ice"], clan = { default = "owls" } }
rating_from = "level"
window = { steps = { "2s" = 80, "5s" = false }, by = "oldest" }
overlap = [{ attribute = "maps", includes = "clan", min = 1, lapses_after = "4s" }]
team_same = ["clan"]
team_distance.rating = 3
compare = [{ left = { team = "a", sum = "level" }, is = ">", right = 1, lapses_after = "6s" }]
)");
  return seeds;
}

bool read_rule_set_text(std::string_view text) {
  const auto result = unless_refused([&] {
    return flexmatch::import_rule_set(text, "rule set", {"game", {"eu", "us"}});
  });
  if (!result) return false;
  must_hold(!result->configuration.empty() || !result->differences.empty(),
            "a failure has a reason");
  must_hold(result->configuration.empty() || read_rules_text(result->configuration),
            "an import is a configuration");
  return true;
}

std::vector<std::string> rule_set_seeds() {
  const std::string start = R"json({"ruleLanguageVersion": "1.0", "name": "seed", // a comment
"playerAttributes": [{"name": "n", "type": "number", "default": "3"}, {"name": "s", "type": "string", "default": "a"},
 {"name": "l", "type": "string_list", "default": ["a"]}, {"name": "m", "type": "string_number_map", "default": {"a": 1}}],
"teams": [{"name": "a", "minPlayers": 1, "maxPlayers": 2, "quantity": 2}, {"name": "b", "minPlayers": 0, "maxPlayers": 1},],
"algorithm": {"strategy": "balanced", "balancedAttribute": "n", "sortByAttributes": ["s"], "expansionAgeSelection": "oldest"},
"rules": [)json";
  return {start + R"json(
 {"name": "d", "type": "distance", "measurements": ["avg(teams[*].players.attributes[n])"], "referenceValue": "avg(flatten(teams[*].players.attributes[n]))", "maxDistance": 1},
 {"name": "e", "type": "distance", "measurements": "max(count(teams[*].players))", "referenceValue": "min(count(teams[*].players))", "maxDistance": 1, "minDistance": 0},
 {"name": "f", "type": "comparison", "measurements": "teams[a_1, b].players.attributes[n]", "referenceValue": 2, "operation": ">="},
 {"name": "g", "type": "comparison", "measurements": "teams[*].players.attributes[s]", "operation": "="},
 {"name": "h", "type": "compound", "statement": "and(d, or(e, not(g)))"}],
"expansions": [{"target": "rules[f].referenceValue", "steps": [{"waitTimeSeconds": 2, "value": 1}]},
 {"target": "teams[a].minPlayers", "steps": [{"waitTimeSeconds": 4.5, "value": 0}]}]})json",
          start + R"json(
 {"name": "d", "type": "collection", "operation": "contains", "measurements": "flatten(teams[*].players.attributes[l])", "referenceValue": "a", "minCount": 2, "maxCount": 4},
 {"name": "e", "type": "collection", "operation": "reference_intersection_count", "measurements": "flatten(teams[*].players.attributes[l])", "referenceValue": "set_intersection(flatten(teams[*].players.attributes[l]))", "minCount": 1},
 {"name": "f", "type": "collection", "operation": "reference_intersection_count", "measurements": "flatten(teams[*].players.attributes[l])", "referenceValue": "flatten(teams[*].players[playerId])", "maxCount": 0},
 {"name": "g", "type": "batchDistance", "batchAttribute": "n", "maxDistance": 2, "partyAggregation": "max"},
 {"name": "h", "type": "latency", "maxLatency": 80},
 {"name": "i", "type": "absoluteSort", "sortAttribute": "m", "sortDirection": "descending", "mapKey": "maxValue"}],
"expansions": [{"target": "rules[d].minCount", "steps": [{"waitTimeSeconds": 2, "value": 1}, {"waitTimeSeconds": 3, "value": 0}]}]})json"};
}

bool read_trace_text(std::string_view text) {
  const auto ratings = unless_refused([&] { return parse_ratings(text, "ratings"); });
  if (ratings) {
    std::string saved{ratings_csv_header};
    for (const rated_player& rated : ratings->players) saved += rating_as_csv(rated) + '\n';
    must_hold(parse_ratings(saved, "saved ratings").players == ratings->players,
              "ratings are saved as they are");
  }
  const auto arrivals = unless_refused([&] { return parse_trace(text, "trace"); });
  if (!arrivals) return ratings.has_value();
  must_hold(std::ranges::is_sorted(arrivals->rows, {}, &trace_row::time), "rows are in order");
  static const rulebook book = parse_rules(fuzzed_rules, "rules");
  try_out(book, *arrivals);
  return true;
}

std::vector<std::string> trace_seeds() {
  return {
      ("time,player,rating,mode,region,cancel_after\n0,a,1500,duel,eu,\n"
       "1.5,\"b, c\",1520,duel,eu,9\n"),
      ("\xef\xbb\xbfMonday's players\r\n\r\nPlayer;Rating;Time;Mode\r\n"
       "a;1500,5;2024-03-01 12:00:00;squad\r\nb;1490;2024-03-01T11:59:58.250+01:00;squad\r\n"),
      "time\tplayer\trating\tmode\n25/12/2024 9:30 PM\ta\t1500\tsquad\n",
      R"({"time":0,"mode":"squad","attributes":{"build":"1","maps":["ice"],"level":3,"hero":"axe"},"players":[{"id":"a","roles":["tank"]}]}
{"time":1,"mode":"squad","attributes":{"build":"1","maps":["ice"],"level":4},"players":[{"id":"b","ratings":{"squad:damage":1510},"blocks":["d"]}]}
{"time":20,"mode":"duel","also":["squad"],"cancel_after":3,"players":[{"id":"c","latency":{"eu":30,"default":9}}]}
{"time":21,"mode":"live","region":"eu","players":[{"id":"d","idols":["mao"]},{"id":"e","idols":["mao","rin"]},{"id":"f"}]}
)",
      "player,rating,deviation,volatility,games\n'=a,1500,80,0.06,3\n",
      R"({"id":"a","rating":1500,"games":3})"};
}

}  // namespace

const fuzz_target rules_target{"rules", read_rules_text, rules_seeds};
const fuzz_target flexmatch_target{"flexmatch", read_rule_set_text, rule_set_seeds};
const fuzz_target traces_target{"traces", read_trace_text, trace_seeds};

}  // namespace greenroom
