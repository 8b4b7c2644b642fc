// What an operator's acts do to halls.

#include "friends.hpp"

namespace greenroom {

TEST_CASE_METHOD(friends, "a ban unseats a hall's master, and keeps them out whatever the code") {
  enter("ben");
  if (GENERATE(false, true)) REQUIRE_FALSE(start("ana", 1).refused);
  ask(set_ban{"ana", ban_terms{.modes = {"live"}}});
  REQUIRE(view().members.size() == 1);
  CHECK(view().master == "ben");
  CHECK(enter("ana") == refusal::banned);
  CHECK(count("cooldowns") == 0);
}

TEST_CASE_METHOD(friends, "a private hall waits out a pause, and ends when its queue closes") {
  ask(set_queue_state{"live", "", queue_state::paused});
  restart();
  CHECK_FALSE(enter("ben"));
  CHECK(start("ana", 1).refused == refusal::queue_paused);
  pass(24h);
  CHECK(members() == names{"ana", "ben"});

  ask(set_queue_state{"live", "", queue_state::closed});
  CHECK(ticket("ana").reason->code == "queue_closed");
  CHECK(enter("cal") == refusal::unknown_hall);
}

}  // namespace greenroom
