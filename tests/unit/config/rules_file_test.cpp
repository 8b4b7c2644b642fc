#include "node/config/rules_file.hpp"

#include <fstream>

#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "node/system/input_error.hpp"
#include "tests/support/places.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

mode_rules mode_from(const std::string& keys) {
  return parse_rules("[modes.game]\n" + keys, "rules.toml").modes.at("game");
}

}  // namespace

TEST_CASE("every example in configs is valid, and survives the journal's encoding") {
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator{std::filesystem::path{source_folder()} / "configs"}) {
    if (file.path().extension() != ".toml") continue;
    const rulebook book = read_rules(file.path());
    CHECK(decode<rulebook>(encode(book)) == book);
    ++files;
  }
  CHECK(files >= 5);
}

TEST_CASE("every configuration in the manual is valid") {
  const std::string page = GENERATE("rules.md", "attributes.md", "game-servers.md", "ratings.md");
  std::ifstream manual{std::filesystem::path{source_folder()} / "docs" / page};
  int examples = 0;
  for (std::string line; std::getline(manual, line);) {
    if (line != "```toml") continue;
    std::string example;
    while (std::getline(manual, line) && line != "```") example += line + '\n';
    CHECK_NOTHROW(parse_rules(example, page));
    ++examples;
  }
  CHECK(examples > 0);
}

TEST_CASE("the duel example spells out the defaults") {
  CHECK(read_rules(std::filesystem::path{source_folder()} / "configs/duel.toml") ==
        parse_rules("[modes.duel]", "short"));
}

TEST_CASE("teams are numbered, named, or sized by their roles") {
  CHECK(mode_from("teams = 3").teams.at(2).name == "3");
  CHECK(mode_from("roles = { tank = 1, damage = 3 }").teams.at(1).max == 4);
  CHECK(mode_from(
            "team_size = 5\nteams = [{ name = 'boss', size = 1 }, { name = 'band', count = 2 }]")
            .teams == std::vector<team_rules>{{"boss", 1, 1}, {"band_1", 5, 5}, {"band_2", 5, 5}});
  CHECK(mode_from("team_size = { min = 3, max = 9, multiple_of = 2, after = '20s' }").teams.at(0) ==
        team_rules{"1", 4, 8, 2, 20s});
}

TEST_CASE("a window is a table, a number or false, and a hall has none unless it names one") {
  CHECK(mode_from("window = { max = 500 }").window == widening{50, 25, 10s, 500});
  CHECK(mode_from("window = { start = 400 }").window->max == 400);
  CHECK(mode_from("window = 80").window == widening{.start = 80, .max = 80});
  CHECK_FALSE(mode_from("window = false").window);
  CHECK_FALSE(mode_from("kind = 'hall'").window);
  CHECK(mode_from("kind = 'hall'\nwindow = 80").window);
}

TEST_CASE("a region's allocator is the mode's, with the region's own keys on top") {
  const mode_rules mode = mode_from(R"(
    regions = ['eu', 'us', 'lan', 'url']
    allocator = { kind = 'webhook', url = 'http://a', timeout = '2s', us.url = 'http://b', lan.kind = 'none' })");
  CHECK(mode.allocators ==
        std::map<std::string, allocator_rules>{{"eu", {.url = "http://a", .timeout = 2s}},
                                               {"us", {.url = "http://b", .timeout = 2s}},
                                               {"url", {.url = "http://a", .timeout = 2s}}});
  CHECK(mode_from("allocator = { kind = 'none' }").allocators.empty());
}

TEST_CASE("a cooldown is a table, its first length or false") {
  CHECK(mode_from("cooldown = '5s'").cooldown == cooldown_rules{.start = 5s});
  CHECK(mode_from("cooldown = { max = '10s' }").cooldown == cooldown_rules{10s, 10s});
  CHECK(mode_from("cooldown = false").cooldown.max == 0ms);
}

TEST_CASE("a wrong URL is not repeated, since it may hold a password") {
  CHECK_THROWS_WITH(mode_from("allocator = { kind = 'webhook', url = 'htp://u:hunter2@a' }"),
                    Contains("must be a URL") && !Contains("hunter2"));
}

TEST_CASE("a file as people save and type it reads like a clean one") {
  CHECK(parse_rules("\xef\xbb\xbf# Ours\r\n\r\n[modes.game]\r\nstrategy = 'Oldest_First'\r\n"
                    "timeout = '1M 30s'\r\nteam_size = 2.0\r\nsame = 'build'\r\n",
                    "typed") ==
        parse_rules("[modes.game]\nstrategy = 'oldest_first'\ntimeout = '90s'\nteam_size = 2\n"
                    "same = ['build']",
                    "clean"));
}

TEST_CASE("an error names the line and the key") {
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"team_sze = 2", "modes.game.team_sze: unknown key; did you mean team_size?"},
      {"colour = 2", "modes.game.colour: unknown key; the keys here are"},
      {"size = 5", "modes.game.size: unknown key"},
      {"window = { stop = 1 }", "modes.game.window.stop: unknown key"},
      {"timeout = 30", "modes.game.timeout: must be a duration"},
      {"timeout = '0s'", "modes.game.timeout: must be from 1ms"},
      {"timeout = 'inf'", "modes.game.timeout: must be from"},
      {"teams = 0", "modes.game.teams: must be a whole number from 1 to 200"},
      {"wait_worth = nan", "modes.game.wait_worth: must be a number"},
      {"strategy = 'best'", R"(modes.game.strategy: must be "adaptive" or "oldest_first")"},
      {"regions = ['eu', 'eu']", R"(modes.game.regions[1]: repeats "eu")"},
      {"bands = { power = [2, 1] }", "modes.game.bands.power[1]: must be above"},
      {"max_latency = { start = 50 }", "modes.game.max_latency: needs start, step and max"},
      {"window = { start = 90, max = 80 }", "modes.game.window: start is above max"},
      {"window = { steps = { '5s' = 80, '9s' = 70 } }",
       "modes.game.window: has a step that tightens"},
      {"window = { max = 90, steps = { '5s' = 80 } }",
       "modes.game.window: has a step that tightens"},
      {"window = { steps = { '60s' = 80, '1m' = 90 } }",
       "modes.game.window.steps.1m: repeats a time"},
      {"window = { steps = { 5 = 80 } }", "modes.game.window.steps.5: must be a duration"},
      {"window = { by = 'all' }", R"(modes.game.window.by: must be "oldest" or "newest")"},
      {"window_rule = 'either'\nwindow.by = 'newest'", "modes.game.window_rule: says whose wait"},
      {"team_size = { max = 3, min = { start = 1, steps = { '5s' = 2 } } }",
       "modes.game.team_size.min: has a step that raises"},
      {"same = [{ attribute = 'a', by = 'oldest' }]", "modes.game.same[0].by: says whose wait"},
      {"attributes.a = { type = 'number', default = 'x' }",
       "modes.game.attributes.a.default: is of another type"},
      {"distance.a = 1\nattributes.a = 'x'", "modes.game.distance.a: needs a number"},
      {"allow.build = []", "modes.game.allow.build: needs a value"},
      {"compare = [{ left = { team = 'red', max = 'a' }, is = '<', right = 1 }]",
       "modes.game.compare[0].left.team: there is no such team, only 1, 2"},
      {"compare = [{ left = { max = 'a' }, right = 1 }]",
       "modes.game.compare[0]: needs one of is and within"},
      {"team_same = ['clan']\nkind = 'hall'", "modes.game.team_same: unknown key"},
      {"team_size = 101", "modes.game.team_size: a match holds at most 200"},
      {"ready_check = true", "modes.game.ready_check: must be a duration"},
      {"cooldown = { start = '2m', max = '1m' }", "modes.game.cooldown: start is above max"},
      {"backfill = true\nkind = 'hall'", "modes.game.backfill: a hall mode has no backfill"},
      {"ratings = 'trueskill'", R"(modes.game.ratings: must be "none" or "elo")"},
      {"allocator = { url = 'http://a' }", "modes.game.allocator: needs a kind"},
      {"allocator = { kind = 'webhook' }", "modes.game.allocator: needs the key url"},
      {"allocator = { kind = 'webhook', url = 'ftp://a/b' }",
       "modes.game.allocator.url: must be a"},
      {"allocator = { kind = 'webhook', url = 'a:9000' }", "modes.game.allocator.url: must be a"},
      {"allocator = { kind = 'webhook', ur = 'a' }", "modes.game.allocator.ur: unknown key; did"},
      {"allocator = { kind = 'none', asia = {} }", "modes.game.allocator.asia: unknown key"},
      {"allocator = { kind = 'webhook', url = 'http://a', namespace = 'b' }",
       "modes.game.allocator.namespace: is only for"},
      {"allocator = { kind = 'agones', url = 'https://a', key_file = 'b' }",
       "modes.game.allocator: needs both cert_file and key_file"},
      {"allocator = { kind = 'agones', url = 'http://a', ca_file = 'b' }",
       "modes.game.allocator.url: must begin with https://"},
      {"allocator = { kind = 'agones', selector = { fleet = 'a b' } }",
       "modes.game.allocator.selector.fleet: is not a Kubernetes label"},
      {"allocator.eu.kind = 'none'\nregions = ['eu', 'us']",
       R"(modes.game.allocator: has nothing for the region "us")"},
      {"teams = = 2", ""},
  }));
  CHECK_THROWS_AS(mode_from(keys), input_error);
  CHECK_THROWS_WITH(mode_from("\n" + keys), Contains("rules.toml, line 3: " + message));
}

TEST_CASE("rules that can never make a match are refused, with the reason") {
  const std::string medics = "{ attribute = 'class', value = 'medic', ";
  const auto [keys, reason] = GENERATE_COPY(table<std::string, std::string>({
      {"team_size = 5\nroles = { tank = 1, damage = 3 }", "the roles have 4 seats, and the team 5"},
      {"team_size = { min = 5, max = 4 }", "min is above max"},
      {"team_size = { min = 5, max = 7, multiple_of = 4 }", "multiple of 4"},
      {"allow.level = { min = 5, below = 4 }", "takes no value"},
      {"teams = [{ allow.a = { only = 1, except = 1 } }]", "takes no value"},
      {"regions = []", "no region"},
      {"teams = []", "no team"},
      {"bots = { min_humans = 3 }", "a match has 2 seats"},
      {"same = ['hero']\ndistinct = ['hero']", "hero"},
      {"counts = [" + medics + "min = 2 }]", "2 players in a team of 1"},
      {"counts = [" + medics + "min = 1 }, { attribute = 'class', value = 'spy', min = 1 }]",
       "2 players in a team of 1"},
      {"counts = [" + medics + "min = 1 }, " + medics + "max = 1, per = 'match' }]", "contradict"},
  }));
  CHECK_THROWS_WITH(mode_from(keys), Contains("can never make a match") && Contains(reason));
}

TEST_CASE("a file that is missing, is a folder or has no mode is bad input") {
  CHECK_THROWS_WITH(read_rules(std::filesystem::path{source_folder()} / "none.toml"),
                    Contains("No such file"));
  CHECK_THROWS_WITH(read_rules(source_folder()), Contains("Is a directory"));
  CHECK_THROWS_WITH(parse_rules("retention = '1m'", "rules.toml"), Contains("has no mode"));
}

}  // namespace greenroom
