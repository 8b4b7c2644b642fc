#include "tests/promises/explanation_checks.hpp"

#include <catch2/catch.hpp>

namespace greenroom {

TEST_CASE(
    "the checkers catch a stale window, a ticket without an explanation, and a paused queue's "
    "wait") {
  history seen{.rules = {{.rules = {.modes = {{"duel", {}}}}}}};
  studio_history& studio = seen.studio.emplace();
  seen_explanation& told = studio.explanations.emplace_back(
      seen_explanation{"t1", true, 25s, "duel", "It waits.", 100, "duel"});
  seen_queue& queue = studio.queue_screens.emplace_back(seen_queue{"duel", true, 5s});
  CHECK(check_explanations(seen).empty());

  SECTION("window") {
    told.window = 75;
  }
  SECTION("window, which stops at the ticket's deadline") {
    seen.rules[0].rules.modes.at("duel").timeout = 30s;
    told.waited = 31s;
    CHECK(check_explanations(seen).empty());
    told.window = 75;
  }
  SECTION("summary") {
    told.summary.clear();
  }
  SECTION("queue") {
    queue.is_open = false;
  }
  CHECK(check_explanations(seen).size() == 1);
}

}  // namespace greenroom
