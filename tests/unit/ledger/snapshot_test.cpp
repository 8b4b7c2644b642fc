#include "ledger_fixture.hpp"

namespace greenroom {
namespace {

/// Has a record of every kind, and a ticket in every state.
struct busy_ledger : ledger_fixture {
  busy_ledger() {
    book.apply(load_rules{rules({"eu", "us"}, 10min), true});
    play({enqueue("ana"), enqueue("ben")});
    claim({enqueue("cal"), enqueue("dee")});
    enqueue("eve", 15s);
    enqueue("fay");
    book.apply(cancel_ticket{"fay"});
    book.apply(cancel_ticket{"never made"});
  }
};

}  // namespace

TEST_CASE_METHOD(busy_ledger, "a ledger from a snapshot does what the original does") {
  ledger copy{decode_snapshot(encode_snapshot(book.snapshot()))};

  CHECK(copy.view_cluster().counts == book.view_cluster().counts);
  CHECK(copy.apply(creation("again", {"eve"})).refused ==
        book.apply(creation("again", {"eve"})).refused);
  CHECK(copy.view_player("ana").last_match->id == book.view_player("ana").last_match->id);
  while (book.next_deadline() != never) {
    REQUIRE(copy.next_deadline() == book.next_deadline());
    copy.advance(copy.next_deadline());
    book.advance(book.next_deadline());
    REQUIRE(encode_snapshot(copy.snapshot()) == encode_snapshot(book.snapshot()));
  }
  book = std::move(copy);
  check_nothing_is_left();
}

TEST_CASE_METHOD(busy_ledger, "a copy of the state stays as it was while the ledger goes on") {
  const ledger_state copy = book.snapshot();
  const std::string before = encode_snapshot(copy);

  enqueue("gus");
  pass(1h);

  CHECK(encode_snapshot(copy) == before);
  CHECK(encode_snapshot(book.snapshot()) != before);
}

TEST_CASE_METHOD(busy_ledger, "a snapshot's parts add up to the whole, and none is too large") {
  const std::string whole = encode_snapshot(book.snapshot());
  const std::size_t part_size =
      GENERATE_COPY(as<std::size_t>{}, 1, 100, whole.size() - 1, whole.size());

  std::string joined;
  encode_snapshot(book.snapshot(), part_size, [&](std::string_view part) {
    REQUIRE((!part.empty() && part.size() <= part_size));
    joined += part;
  });

  CHECK(joined == whole);
}

TEST_CASE("a paged table is walked in order, across gaps and pages") {
  paged_table<ticket_serial, int> table;
  const std::vector<std::uint64_t> ids{1, 63, 64, 65, 1000, std::uint64_t{1} << 40};
  for (const std::uint64_t id : ids) table.insert(ticket_serial{id}, 0);

  std::vector<std::uint64_t> walked;
  for (auto id = table.before(ticket_serial{~0ULL}); id; id = table.before(*id)) {
    walked.insert(walked.begin(), number_of(*id));
  }
  CHECK(std::exchange(walked, {}) == ids);
  for (auto id = table.after({}); id; id = table.after(*id)) {
    walked.push_back(number_of(*id));
    table.erase(*id);
  }

  CHECK(walked == ids);
  CHECK(table.size() == 0);
}

}  // namespace greenroom
