#include "ledger_fixture.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

struct upgrading_ledger : ledger_fixture {
  std::vector<submission_outcomes> apply_in(format_number format,
                                            std::vector<member_change> member_changes = {},
                                            std::vector<submission> submissions = {}) {
    return book.apply(batch{.position = book.mark().position + 1,
                            .time = book.now(),
                            .member_changes = std::move(member_changes),
                            .submissions = std::move(submissions),
                            .format = format});
  }

  static admit_node upgraded(std::uint64_t number) {
    node_info info = node(number);
    info.newest_format = format_version + 1;
    return {info};
  }
};

}  // namespace

TEST_CASE_METHOD(upgrading_ledger, "the format rises only when every member knows the next") {
  apply_in(format_version, {admit_node{node(2)}, upgraded(1)});

  SECTION("one does not") {
    CHECK_THROWS_AS(apply_in(format_version + 1), broken_invariant);
  }
  SECTION("all do, and then it never falls") {
    apply_in(format_version + 1, {upgraded(2)});
    CHECK(decode_snapshot(encode_snapshot(book.snapshot())).format == format_version + 1);
    CHECK_THROWS_AS(apply_in(format_version), broken_invariant);
  }
}

TEST_CASE_METHOD(upgrading_ledger, "a command that needs the next format is refused until then") {
  const auto outcome_in = [&](format_number format, std::uint64_t sequence) {
    const submission sent{incarnation{1}, sequence,
                          shared_bytes{encode(command{creation("t", {"ana"})})},
                          format_version + 1};
    return apply_in(format, {upgraded(1)}, {sent}).at(0).outcomes.at(0);
  };

  CHECK(outcome_in(format_version, 0).refused == refusal::format_not_in_force);
  CHECK_FALSE(book.find_ticket("t"));
  CHECK(outcome_in(format_version + 1, 1).is_new);
}

TEST_CASE_METHOD(ledger_fixture,
                 "a request is a repeat even if an earlier release packed it with other fields") {
  const create_ticket repeat = creation("t", {"ana"});
  // The same ids, and a request that spells out two defaults.
  const std::string older = std::string{"\1\0\1\0t\3\0ana\0\0", 12} +
                            encode(std::tuple{"duel", "", std::vector{player_request{}},
                                              attribute_map{}, std::vector<std::string>{}});
  create_ticket first = repeat;
  first.body = decode<ticket_body>(encode(shared_bytes{older}));
  REQUIRE(first.body.size() > repeat.body.size());
  const outcome made = book.apply(first);

  const outcome again = book.apply(repeat);
  CHECK_FALSE(again.refused);
  CHECK((again.subject == made.subject));
  CHECK(book.apply(creation("t", {"ana"}, 5s)).refused == refusal::id_in_use);
}

TEST_CASE_METHOD(
    ledger_fixture,
    "a file that has not changed never undoes rules that were applied, even if defaults have") {
  rulebook as_first_read = rules({"eu"});
  as_first_read.modes["duel"].hall.code_length = 6;
  const std::uint64_t checksum_then = GENERATE(0, 77);
  book.apply(load_rules{as_first_read, true, "", checksum_then});
  book.apply(apply_rules{rules({"applied"})});

  CHECK_FALSE(book.apply(load_rules{rules({"eu"}), true, "", 77}).is_new);
  CHECK_FALSE(book.apply(load_rules{rules({"eu"}), true, "", 78}).is_new);  // A comment is added.
  CHECK((book.rules()->book == rules({"applied"})));
  CHECK(book.apply(load_rules{rules({"us"}), true, "", 79}).is_new);
}

TEST_CASE_METHOD(ledger_fixture,
                 "a file that was edited during the upgrade from format 1 comes into force") {
  CHECK(book.apply(load_rules{rules({"asia"}), true, "", 77}).is_new);
}

TEST_CASE_METHOD(
    ledger_fixture,
    "a snapshot with a table that this build does not know is refused, unless that is empty") {
  const std::string known = encode_snapshot(book.snapshot());

  CHECK(encode_snapshot(decode_snapshot(known + encode(0))) == known);
  CHECK_THROWS_AS(decode_snapshot(known + encode(1) + encode(7) + encode("a party")),
                  unknown_field);
}

}  // namespace greenroom
