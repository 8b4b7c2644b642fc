#include "tests/sim/world/workload.hpp"

#include <array>

#include <fmt/format.h>

#include "node/config/rules_file.hpp"

namespace greenroom {
namespace {

constexpr std::size_t player_pool = 400;

constexpr auto rules_text = R"(
retention = "40s"
leader_timeout = "1s"
parties = {{ max_size = 3, away_timeout = "3s" }}

[modes.probe]
window = false

[modes.duel]
timeout = "6s"
window = {window}
avoid_rematch = {{ for = "10s", lapses_after = "3s" }}

[modes.classic]
strategy = "oldest_first"
timeout = "4s"
window = {window}

[modes.squads]
team_size = 2
timeout = "6s"
regions = ["eu", "us"]
roles = {{ tank = 1, damage = 1 }}
max_latency = {{ start = 60, step = 20, every = "1s", max = 120 }}
window = {window}
same = ["build"]
overlap = ["maps"]
party = {{ max_size = 2, max_rating_spread = 200 }}

[modes.brawl]
teams = 1
timeout = "6s"
team_size = {{ min = 2, max = 6, multiple_of = 2, after = "1s" }}
window = false

[modes.royale]
teams = 3
team_size = 2
timeout = "6s"
bots = {{ after = "2s", min_humans = 3, humans = "together" }}
window = false

[modes.siege]
timeout = "6s"
teams = [
  {{ name = "keep", size = 1, allow.level.min = 5 }},
  {{ name = "raiders", size = {{ max = 3, min = {{ start = 3, steps = {{ "1s" = 2, "4s" = 0 }}, by = "newest" }} }} }},
]
attributes = {{ level = 5, clan = "none" }}
rating_from = "level"
allow.build = ["1.4", "1.5"]
window = {{ start = 2, steps = {{ "1s" = 4, "3s" = false }}, by = "oldest" }}
team_same = [{{ attribute = "clan", lapses_after = "2s" }}]
team_distance.level = {{ start = 1, steps = {{ "2s" = 3 }} }}
compare = [{{ left = {{ team = "keep", max = "level" }}, is = ">=", right = {{ team = "raiders", mean = "level" }} }}]

[modes.live]
kind = "hall"
timeout = "6s"
same = ["play"]
idol_patience = "1s"
min_stay = "500ms"
away_timeout = "3s"
idle_timeout = "4s"

[modes.tour]
kind = "hall"
timeout = "6s"
regions = ["eu", "us"]
max_latency = {{ start = 60, step = 20, every = "1s", max = 120 }}
window = {window}
size = {{ min = 3, max = 4, after = "3s" }}
bots = {{ after = "5s", min_humans = 2 }}

[modes.ladder]
timeout = "6s"
regions = ["eu", "us"]
window = false
ready_check = "1500ms"
cooldown = {cooldown}
allocator = {allocator}
ratings = "glicko2"
match_timeout = "8s"

[modes.dropin]
teams = 2
timeout = "6s"
team_size = {{ min = 1, max = 3, after = "500ms" }}
window = false
same = ["build"]
{dropin_check}
cooldown = {cooldown}
allocator = {allocator}
backfill = true
server_lease = "4s"
ratings = "openskill"
match_timeout = "8s"

[modes.custom]
kind = "hall"
teams = [{{ name = "red", size = 2 }}, {{ name = "blue", size = 2 }}]
spectators = 1
require_ready = true
away_timeout = "3s"
idle_timeout = "4s"

[modes.show]
kind = "hall"
timeout = "6s"
size = 3
away_timeout = "3s"
idle_timeout = "4s"
ready_check = "1500ms"
cooldown = {cooldown}
allocator = {allocator}
match_timeout = "8s"
)";

std::string pick(agenda& chance, std::initializer_list<const char*> choices) {
  return std::data(choices)[chance.below(choices.size())];
}

std::string player_name(std::size_t number) {
  return "p" + std::to_string(number % player_pool);
}

ticket_request party_of(agenda& chance, std::size_t size, std::string mode) {
  ticket_request request{.mode = std::move(mode)};
  const std::size_t first = chance.below(player_pool);
  for (std::size_t i = 0; i < size; ++i) {
    player_request& player = request.players.emplace_back(player_request{
        .id = player_name(first + i), .rating = static_cast<double>(1400 + chance.below(250))});
    // A block is rarely tried unless it names a good share of the pool.
    for (std::size_t blocked = chance.one_in(6) ? 40 : 0; blocked > 0; --blocked) {
      player.blocks.push_back(player_name(first + size + chance.below(player_pool - size)));
    }
  }
  return request;
}

ticket_request duel_ticket(agenda& chance) {
  ticket_request request = party_of(chance, 1, "duel");
  if (chance.one_in(3)) request.also = {"classic"};
  return request;
}

ticket_request classic_ticket(agenda& chance) {
  return party_of(chance, 1, "classic");
}

ticket_request squads_ticket(agenda& chance) {
  ticket_request request = party_of(chance, chance.one_in(4) ? 2 : 1, "squads");
  request.attributes = {
      {"build", pick(chance, {"1.4", "1.4", "1.4", "1.5"})},
      {"maps", std::vector<scalar>{pick(chance, {"dust", "ice"}), pick(chance, {"lava", "moon"})}}};
  for (player_request& player : request.players) {
    player.roles = {"tank", "damage"};
    if (chance.one_in(2)) std::swap(player.roles[0], player.roles[1]);
    if (request.players.size() == 1 && chance.one_in(2)) player.roles.pop_back();
    player.latency = {{"eu", static_cast<double>(20 + chance.below(90))},
                      {"us", static_cast<double>(20 + chance.below(140))}};
  }
  return request;
}

ticket_request brawl_ticket(agenda& chance) {
  return party_of(chance, 1 + chance.below(3), "brawl");
}

ticket_request royale_ticket(agenda& chance) {
  return party_of(chance, 1 + chance.below(2), "royale");
}

ticket_request siege_ticket(agenda& chance) {
  ticket_request request = party_of(chance, chance.one_in(4) ? 2 : 1, "siege");
  request.attributes = {{"build", "1.5"}, {"clan", pick(chance, {"owls", "owls", "cats"})}};
  for (player_request& player : request.players) {
    if (!chance.one_in(4)) player.attributes["level"] = static_cast<double>(2 + chance.below(7));
  }
  return request;
}

ticket_request live_ticket(agenda& chance) {
  ticket_request request = party_of(chance, chance.one_in(5) ? 2 : 1, "live");
  request.attributes = {{"play", pick(chance, {"2d", "3d", "3d"})}};
  for (player_request& player : request.players) player.idols = random_idols(chance);
  return request;
}

ticket_request tour_ticket(agenda& chance) {
  ticket_request request = party_of(chance, 1, "tour");
  request.players[0].idols = random_idols(chance);
  request.players[0].latency = {{"eu", static_cast<double>(20 + chance.below(90))},
                                {"us", static_cast<double>(20 + chance.below(140))}};
  return request;
}

ticket_request ladder_ticket(agenda& chance) {
  ticket_request request = party_of(chance, 1, "ladder");
  request.players[0].rating.reset();
  request.players[0].latency = {{"eu", static_cast<double>(20 + chance.below(90))},
                                {"us", static_cast<double>(20 + chance.below(90))}};
  if (chance.one_in(4)) request.also = {"brawl"};
  return request;
}

ticket_request dropin_ticket(agenda& chance) {
  ticket_request request = party_of(chance, chance.one_in(4) ? 2 : 1, "dropin");
  request.backfill = !chance.one_in(8);
  request.attributes = {{"build", pick(chance, {"1.4", "1.4", "1.4", "1.5"})}};
  return request;
}

ticket_request show_ticket(agenda& chance) {
  ticket_request request = party_of(chance, 1, "show");
  request.players[0].idols = random_idols(chance);
  return request;
}

/// A kind of ticket that is named twice comes twice as often.
constexpr std::array ticket_kinds{duel_ticket,   duel_ticket,   classic_ticket, squads_ticket,
                                  squads_ticket, brawl_ticket,  royale_ticket,  live_ticket,
                                  live_ticket,   tour_ticket,   ladder_ticket,  ladder_ticket,
                                  dropin_ticket, dropin_ticket, show_ticket,    siege_ticket};

}  // namespace

rulebook workload_rules(bool stricter, bool backfill_asks) {
  const char* window = stricter ? R"({ start = 2, step = 1, every = "1s", max = 5 })"
                                : R"({ start = 50, step = 40, every = "1s", max = 200 })";
  const char* allocator =
      R"({ kind = "webhook", url = "http://192.0.2.1/", timeout = "1s", start_timeout = "2s", max_calls = 3 })";
  return parse_rules(
      fmt::format(rules_text, fmt::arg("window", window), fmt::arg("allocator", allocator),
                  fmt::arg("cooldown", R"({ start = "1s", max = "3s", forget_after = "5s" })"),
                  fmt::arg("dropin_check", backfill_asks ? R"(ready_check = "1500ms")" : "")),
      "the workload");
}

ticket_request random_ticket(agenda& chance, const std::string& id) {
  ticket_request request = ticket_kinds.at(chance.below(ticket_kinds.size()))(chance);
  request.id = id;
  return request;
}

std::string random_player(agenda& chance) {
  return player_name(chance.below(player_pool));
}

std::vector<std::string> random_idols(agenda& chance) {
  constexpr std::size_t idols = 9;
  const std::size_t first = chance.one_in(3) ? 0 : chance.below(idols);
  const std::size_t stride = 1 + chance.below(2);
  std::vector<std::string> list(chance.below(4));
  for (std::size_t i = 0; i < list.size(); ++i)
    list[i] = fmt::format("i{}", (first + i * stride) % idols);
  return list;
}

ticket_request probe_ticket(const std::string& id) {
  return {.id = id, .mode = "probe", .players = {{.id = id}}};
}

}  // namespace greenroom
