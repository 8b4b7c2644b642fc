#pragma once

#include <future>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "node/allocators/http_allocators.hpp"
#include "node/codec/encoding.hpp"

namespace greenroom {

using verdict = allocation::verdict;
using Catch::Contains;
using nlohmann::json;

/// A forming match "m3-7" of these players, all in one team.
inline std::shared_ptr<match_view> forming_match(const std::vector<player_request>& players) {
  auto match = std::make_shared<match_view>(
      match_view{.id = mint<match_id>(incarnation{3}, 7), .version = 1, .mode = "arena"});
  lineup seated{.region = "eu", .teams = {{.name = "1"}}};
  for (ticket_serial serial{}; const player_request& player : players) {
    match->tickets.emplace_back(next_id(serial),
                                ticket_body{{.id = "t-" + player.id, .players = {player}}});
    seated.teams.front().seats.push_back({.ticket = serial});
  }
  match->players = std::make_shared<lineup>(seated);
  return match;
}

/// The real allocators, with keys of their own.
struct asking {
  asking() { keys.learn_seed(draw_key_seed()); }

  std::future<allocation> start(const allocator_rules& rules) {
    const auto answer = std::make_shared<std::promise<allocation>>();
    servers.allocate(rules, match, [answer](const allocation& got) { answer->set_value(got); });
    return answer->get_future();
  }
  allocation ask(const allocator_rules& rules) { return start(rules).get(); }

  keyring keys{{.cluster = "a secret for tests"}};
  std::shared_ptr<match_view> match = forming_match({{.id = "ana"}, {.id = "b\"\r\nX-Evil: 1\\"}});
  http_allocators servers{keys};
};

}  // namespace greenroom
