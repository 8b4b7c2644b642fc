#include <map>

#include "ledger_fixture.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

std::map<std::string, int> queues_by_node(const ledger& book) {
  std::map<std::string, int> counts;
  for (const cluster_view::queue& queue : book.view_cluster().queues) ++counts[queue.node];
  return counts;
}

}  // namespace

TEST_CASE_METHOD(ledger_fixture, "queues spread as nodes come, drain and go") {
  using spread = std::map<std::string, int>;
  book.apply(load_rules{rules({"a", "b", "c", "d", "e", "f"}), true});

  change_members({admit_node{node(2)}, admit_node{node(3)}});
  CHECK(queues_by_node(book) == spread{{"n1", 2}, {"n2", 2}, {"n3", 2}});

  change_members({admit_node{node(2, true)}});
  CHECK(queues_by_node(book) == spread{{"n1", 3}, {"n3", 3}});

  change_members({take_over{node(2, true)}, retire_node{node_token{3}}});
  CHECK(queues_by_node(book) == spread{{"n2", 6}});
}

TEST_CASE_METHOD(ledger_fixture, "a submission counts once, in order, and only from a member") {
  const auto sent = [&](std::uint32_t sender, std::uint64_t sequence) {
    return submission{incarnation{sender}, sequence, shared_bytes{encode(command{pass_time{}})}};
  };

  CHECK(change_members({}, {sent(1, 1)}).empty());
  CHECK(change_members({}, {sent(1, 0), sent(1, 0), sent(1, 1), sent(2, 0)}).size() == 2);
  CHECK(
      change_members({take_over{node(2)}, admit_node{node(1)}}, {sent(1, 2), sent(1, 0)}).empty());
}

TEST_CASE_METHOD(ledger_fixture,
                 "a command that cannot be read is refused, and the ledger goes on") {
  const auto results = change_members({}, {{incarnation{1}, 0, shared_bytes{"\x92\x7f\xc0"}}});

  CHECK(results.at(0).outcomes.at(0).refused == refusal::invalid_request);
  CHECK(state_of(enqueue("ana")) == ticket_state::waiting);
}

TEST_CASE_METHOD(ledger_fixture, "a ticket that is cut short anywhere is refused") {
  using form = wire_form<ticket_body>;
  create_ticket asked = creation("t1", {"ana"});
  const std::string whole{form::to_wire(asked.body).view()};
  const auto outcome_of_first = [&](std::size_t bytes) {
    asked.body = form::from_wire(shared_bytes{whole.substr(0, bytes)});
    const submission sent{incarnation{1}, bytes, shared_bytes{encode(command{asked})}};
    return change_members({}, {sent}).at(0).outcomes.at(0);
  };

  for (std::size_t bytes = 0; bytes < whole.size(); ++bytes) {
    CAPTURE(bytes);
    CHECK(outcome_of_first(bytes).refused == refusal::invalid_request);
  }
  CHECK(outcome_of_first(whole.size()).is_new);
}

}  // namespace greenroom
