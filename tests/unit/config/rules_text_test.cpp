#include "node/config/rules_text.hpp"

#include <sstream>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "tests/support/places.hpp"

namespace greenroom {
namespace {

/// No key has its default, and each line but the headings can be left out by itself.
constexpr std::string_view every_key = R"(retention = "1h0.5s"
max_tickets = 4000000000
max_waiting = 7
wrong_codes = { per_player = 1, per_cluster = 2, within = "3s" }
[modes."a.b \"c\"\n\\ é\u007f"]
teams = [{ name = "it's", size = { min = 2, max = 6, multiple_of = 2, after = "1s" } }, { name = "x", count = 2, roles = { "a b" = 1, c = 2 } }]
max_size_gap = 0
max_party_gap = 2
max_team_gap = { start = 0.1, step = 1e-7, every = "1ms", max = 1e12 }
fill = "required"
counts = [{ attribute = "a", value = true, max = 1 }, { attribute = "b", value = 1e300, min = 1, per = "match" }, { attribute = "c", value = "1", min = 0 }]
strategy = "oldest_first"
wait_worth = 0.30000000000000004
prefer = { latency = 1, party_size = 2 }
timeout = "8760h"
window = { start = 5, step = 0, every = "3s", max = 5 }
window_rule = "either"
party_rating = "max"
premade_bonus = 3
avoid_rematch = { for = "2m", lapses_after = "20s" }
party = { max_size = 2, max_rating_spread = 0.5 }
max_latency = 80
bots = { after = "0s", min_humans = 2, humans = "together" }
same = ["s"]
overlap = ["o", "p"]
distinct = ["d"]
bands = { "p.q" = [-1.5, 2], r = [3] }
distance = { level = 2, tier = { start = 1, step = 1, max = 3 } }
crossplay = { platform = "device", allow = "with" }
ready_check = "15s"
cooldown = { start = "1s", max = "2s", forget_after = "3s" }
backfill = true
ratings = "glicko2"
match_timeout = "1m"
allocator = { kind = "agones", url = "https://a", timeout = "1s", start_timeout = "2s", max_calls = 3, ca_file = "ca", cert_file = "crt", key_file = "key", namespace = "n", selector = { "agones.dev/fleet" = "f" }, no_server_status = 503 }
[modes.stepped]
teams = [{ name = "a", size = { max = 6, multiple_of = 2, min = { start = 5, steps = { "2s" = 3, "1m" = 0 }, by = "newest" } }, allow.x = [true] }, { name = "b" }] # stays
attributes = { n = 1, "s s" = "a", l = ["a", 2], none = [], m = { default = { a = 1 } }, f = { type = "flag" }, p = { type = "number", party = "max" } }
rating_from = "n"
blocks_from = ["l"]
allow = { b = ["1.5"], c = { only = [1], except = [2], any_of = [3], min = 0, max = 9, above = -1, below = 10 } }
latency = "required"
window = { steps = { "1s" = 50, "1m30s" = false }, by = "oldest" }
max_latency = { start = 1, step = 2, max = 3, lapses_after = "1h" }
max_team_gap = { start = 1, step = 0, max = 1, by = "newest" }
max_party_gap = { start = 1, steps = { "45s" = 2, "90s" = false } }
max_size_gap = { start = 0, step = 0.5, max = 2 }
same = ["s", { attribute = "t", lapses_after = "1s" }]
overlap = [{ attribute = "l", min = 2 }, { attribute = "l", includes = "s", lapses_after = "2s", by = "oldest" }]
distinct = [{ attribute = "s", lapses_after = "3s" }]
bands = { n = { from = [1, 2], lapses_after = "4s" }, p = [3] }
crossplay = { lapses_after = "5s" }
counts = [{ attribute = "l", value = 1, max = 1, lapses_after = "6s" }, { attribute = "l", value = 1, max = 2 }, { attribute = "l", value = 1, min = 1, team = "b" }]
team_distance = { n = 1 }
player_distance = { rating = { start = 1, lapses_after = "7s" } }
team_same = ["clan"]
team_distinct = [{ attribute = "clan", lapses_after = "8s" }]
compare = [{ left = { team = "a", count = "players" }, is = "!=", right = -1.5, lapses_after = "9s" }, { left = { sum = "n" }, within = 2, right = { team = "b", min = "p" } }]
[modes.alike]
teams = 3
team_size = { min = 1, max = 2 }
roles = { a = 2 }
window = false
cooldown = false
[modes.regional]
allocator = { kind = "webhook", url = "http://u:hunter2@a:1/b?key=hunter2", "e u".kind = "none", selector = { kind = "agones", selector = { a = "b" } } }
regions = ["e u", "us", "selector"] # stays
[modes.hall]
kind = "hall" # stays
size = { min = 2, max = 4, after = "5s" }
idol_patience = "1s"
min_stay = "2s"
away_timeout = "3s"
idle_timeout = "4s"
code_length = 8
window = 30
)";

rulebook book_from(std::string_view text) {
  return parse_rules(text, "rules.toml");
}

}  // namespace

TEST_CASE("printed rules read back as they were") {
  std::vector<rulebook> books{book_from(every_key)};
  const std::filesystem::path configs{source_file("configs")};
  for (const auto& file : std::filesystem::directory_iterator{configs}) {
    if (file.path().extension() == ".toml") books.push_back(read_rules(file.path()));
  }
  REQUIRE(books.size() > 5);
  for (const rulebook& book : books) {
    const std::string printed = print_rules(book);
    CAPTURE(printed);
    CHECK(book_from(printed) == book);
    CHECK(differences(book, book_from(printed)).empty());
  }
}

TEST_CASE("leaving any key out is a difference that names the key, and no password") {
  const rulebook whole = book_from(every_key);
  std::istringstream lines{std::string{every_key}};
  std::size_t next = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t begin = std::exchange(next, next + line.size() + 1);
    if (line.starts_with('[') || line.ends_with("# stays")) continue;
    CAPTURE(line);
    std::string listed;
    const rulebook less = book_from(std::string{every_key}.erase(begin, line.size()));
    for (const auto& [key, before, after] : differences(whole, less)) {
      listed += fmt::format("{} {} {}\n", key, before, after);
    }
    CHECK_THAT(listed, Catch::Contains(line.substr(0, line.find(' '))));
    CHECK_THAT(listed, !Catch::Contains("hunter2"));
  }
}

TEST_CASE("differences give both values, and whole modes that come or go") {
  const auto hook = [](const std::string& password) {
    return "allocator = { kind = 'webhook', url = 'http://u:" + password + "@a:1' }\n";
  };
  CHECK(differences(book_from("[modes.old]\n[modes.duel]\nsame = 'build'\n" + hook("one")),
                    book_from("[modes.new]\n[modes.duel]\ntimeout = '90s'\n" + hook("two"))) ==
        std::vector<rule_difference>{
            {"modes.duel.timeout", R"("5m")", R"("1m30s")"},
            {"modes.duel.same", R"(["build"])", ""},
            {"modes.duel.allocator.url", R"("http://a:1/...")", R"("http://a:1/...")"},
            {"modes.old", "{ ... }", ""},
            {"modes.new", "", "{ ... }"}});
}

}  // namespace greenroom
