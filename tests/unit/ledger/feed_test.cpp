#include "match_fixture.hpp"

namespace greenroom {

TEST_CASE_METHOD(match_fixture, "the feed can be resumed until its events pass their retention") {
  const ticket_serial ana = enqueue("ana");
  const feed_view first = book.view_feed({}, 10).value();
  pass(retention / 2);
  play({ana, enqueue("ben")});

  pass(retention / 2);
  CHECK_FALSE(book.view_feed({}, 10));
  const feed_view rest = book.view_feed(first.next.after, 10).value();
  names told;
  for (const event_view& event : rest.events) told.emplace_back(to_string(event.kind));
  CHECK(told == names{"ticket_created", "ticket_matched", "ticket_matched", "match_started"});
  CHECK(book.story_of(ana).size() == 1);

  pass(retention);
  CHECK_FALSE(book.view_feed(first.next.after, 10));
  CHECK(book.view_feed(rest.next.after, 10).value().events.empty());
  CHECK_FALSE(book.view_feed(event_id{99}, 10));
}

TEST_CASE_METHOD(match_fixture, "no event outlives its ticket when the retention is raised") {
  play({enqueue("ana"), enqueue("ben")});
  rulebook longer = book.rules()->book;
  longer.retention = 10 * retention;
  book.apply(apply_rules{longer});

  pass(retention);
  CHECK(book.view_feed(book.feed_start(), 10).value().events.empty());
}

}  // namespace greenroom
