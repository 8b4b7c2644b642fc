#include "tests/promises/act_checks.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

/// A feed of acts, and of what then happens to Eve's duel ticket in Europe.
struct feed_of_acts {
  history seen;
  studio_history& studio = seen.studio.emplace();

  seen_event& add(const std::string& type) {
    return studio.events.emplace_back(seen_event{.type = type,
                                                 .ticket = "t1",
                                                 .player = "eve",
                                                 .modes = {"duel"},
                                                 .players = {"eve"},
                                                 .reason = "timeout"});
  }
};

}  // namespace

TEST_CASE_METHOD(feed_of_acts, "the checkers catch a banned player's match, and only that") {
  add("player_banned").length = 5s;
  add("ticket_matched").modes = {"other"};
  add("ticket_matched").time = 5s;
  CHECK(check_bans(seen).empty());
  add(GENERATE("ticket_created", "ticket_matched"));
  CHECK(check_bans(seen).size() == 1);
}

TEST_CASE_METHOD(feed_of_acts, "the checkers catch what a queue that is not open may not do") {
  const auto [act, deed] =
      GENERATE(table<std::string, std::string>({{"queue_paused", "ticket_matched"},
                                                {"queue_paused", "ticket_expired"},
                                                {"queue_closed", "ticket_created"}}));
  add(act).region = "us";
  add(deed).region = "eu";
  CHECK(check_queue_states(seen).empty());
  add(act);
  add(deed).region = "eu";
  CHECK(check_queue_states(seen).size() == 1);
}

TEST_CASE_METHOD(feed_of_acts, "the checkers catch an act that the feed does not put a name to") {
  studio.acts.emplace("player_banned", "eve");
  seen_event& told = add("player_banned");
  CHECK(check_acts_are_told(seen).size() == 1);
  told.by = "operator";
  CHECK(check_acts_are_told(seen).empty());
}

}  // namespace greenroom
