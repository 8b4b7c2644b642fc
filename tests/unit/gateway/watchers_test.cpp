#include "actors/gateway/watchers.hpp"

#include <catch2/catch.hpp>

namespace greenroom {

TEST_CASE("watched matches and halls are listed without the tickets and players around them") {
  watchers present;
  const std::vector<watch_key> wanted{match_id{0}, match_id{9}, hall_id{0}, hall_id{4}};
  const std::vector<watch_key> others{ticket_serial{0}, ticket_serial{12}, player_key{"ana"}};
  for (const watch_key& key : others) present.add(key, {.client = client_id{1}});
  CHECK(present.matches_and_halls().empty());

  for (const watch_key& key : wanted) present.add(key, {.client = client_id{1}});
  CHECK(present.matches_and_halls() == wanted);

  present.remove_if(match_id{0}, [](const watcher&) { return true; });
  CHECK(present.matches_and_halls() == std::vector(wanted.begin() + 1, wanted.end()));
}

}  // namespace greenroom
