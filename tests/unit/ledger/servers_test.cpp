#include "match_fixture.hpp"

namespace greenroom {
namespace {

game_server server_named(const std::string& id) {
  return {id, "192.0.2.7"};
}

}  // namespace

TEST_CASE_METHOD(match_fixture, "a match has one server, and any other is reported") {
  use_allocator();
  const ticket_serial ana = enqueue("ana");
  const match_id match = claim({ana, enqueue("ben")});
  CHECK(book.apply(commit_match{match}).refused == refusal::too_early);
  pass(90s);
  CHECK(state_of(ana) == ticket_state::reserved);

  book.apply(commit_match{match, server_named("gs-1"), eu});
  book.apply(commit_match{match, server_named("gs-1"), eu});
  book.apply(commit_match{match, server_named("gs-2"), eu});

  CHECK(book.view(ana).match->server->id == "gs-1");
  const auto unused = events_of(event_kind::server_unused);
  REQUIRE(unused.size() == 1);
  CHECK(unused[0].server->id == "gs-2");
}

TEST_CASE_METHOD(match_fixture,
                 "a server that comes after a cancel is reported, and not published") {
  use_allocator();
  const ticket_serial ben = enqueue("ben");
  const match_id match = claim({enqueue("ana"), ben}, us);
  book.apply(cancel_ticket{"ana"});

  CHECK(book.apply(commit_match{match, server_named("gs-1"), us}).refused ==
        refusal::unknown_match);
  CHECK(state_of(ben) == ticket_state::waiting);
  const event_view last = events_of(event_kind::server_unused).back();
  CHECK(last.about == match);
  CHECK(last.region == "us");
  CHECK(last.server->id == "gs-1");
}

TEST_CASE_METHOD(match_fixture,
                 "a match goes to a region that has servers, if its queue is there") {
  use_allocator();
  const std::vector tickets{enqueue("ana"), enqueue("ben")};
  const auto propose_eu_from_us = [&] {
    claim_tickets asked = claim_of(tickets, us);
    asked.proposed.players.region = "eu";
    book.apply(asked);
    std::string region = book.view(asked.match)->players->region;
    book.apply(release_claim{asked.match});
    return region;
  };

  CHECK(propose_eu_from_us() == "eu");
  CHECK(propose_eu_from_us() == "eu");
  CHECK(propose_eu_from_us() == "us");
}

TEST_CASE_METHOD(match_fixture, "a server is reported unused unless it may be the one in play") {
  use_allocator();
  const match_id match = claim({enqueue("ana"), enqueue("ben")});
  const game_server first{.host = "192.0.2.1"};
  const auto reports = [&] { return events_of(event_kind::server_unused).size(); };

  SECTION("a second server without an id is not the first") {
    book.apply(commit_match{match, first});
    book.apply(commit_match{match, first});
    CHECK(reports() == 0);
    book.apply(commit_match{match, game_server{.host = "192.0.2.2"}});
    CHECK(reports() == 1);
  }
  SECTION("a call whose reply was lost may have taken another") {
    book.apply(commit_match{.match = match, .server = first, .may_have_another = true});
    CHECK(reports() == 1);
  }
  SECTION("a node that has lost the queue cannot know that there is none") {
    const incarnation owner = book.nodes().queue(book.queue_of(match)).owner;
    const bool has_lost_it = GENERATE(false, true);
    book.apply(release_claim{match}, has_lost_it ? incarnation{number_of(owner) + 1} : owner);
    CHECK(reports() == (has_lost_it ? 1 : 0));
  }
  SECTION("nor can one that has had it back since") {
    const placed_queue before = book.nodes().queue(book.queue_of(match));
    change_members({admit_node{node(2)}, admit_node{node(1, true)}});
    change_members({admit_node{node(1)}, retire_node{node_token{2}}});
    REQUIRE(book.nodes().queue(book.queue_of(match)).owner == before.owner);
    book.apply(release_claim{match, false, eu, before.epoch}, before.owner);
    CHECK(reports() == 1);
  }
  SECTION("a commit that is sent again may be of a match that is forgotten") {
    book.apply(commit_match{match, first});
    run_to_rest();
    book.apply(commit_match{.match = match, .server = first, .is_resent = true});
    CHECK(reports() == 0);
  }
}

}  // namespace greenroom
