#include <catch2/catch.hpp>

#include "actors/gateway/gateway.hpp"

namespace greenroom {
namespace {

/// A gateway whose ledger and history answer only when a test does so for them.
struct slow_ledger {
  slow_ledger() {
    gate.heard(ledger_news{.status = node_status{std::make_shared<rules_in_force>(), true}}, now);
  }

  /// Steps the gateway only when it asks for that, and returns its replies.
  std::vector<delivery> run_for(duration span) {
    const local_time end = now + span;
    for (local_time due = gate.step(now); due <= end; due = gate.step(now)) now = due;
    now = end;
    return gate.take_output().deliveries;
  }

  void call_and_wait(api::operation operation) {
    gate.called({.client = client_id{1}, .operation = std::move(operation)}, now);
    REQUIRE(run_for(3s).empty());
  }

  gateway gate{1, {}, 0, true};
  local_time now{1h};
};

}  // namespace

TEST_CASE_METHOD(slow_ledger, "a call is answered once, within 5 s, however many steps it takes") {
  ledger_news late;
  std::optional<refusal> expected = refusal::unavailable;

  SECTION("a write") {
    call_and_wait(command{cancel_ticket{"t"}});
    late.writes.push_back({nothing_view{}});
  }
  SECTION("a party's ticket, whose party has to be read again") {
    call_and_wait(api::create_ticket{{.id = "t", .mode = "duos", .party = "p"}});
    gate.heard(ledger_news{.reads = {error_view{refusal::stale_party}}}, now);
    late.reads.emplace_back(nothing_view{});
  }
  SECTION("a read that goes on to history") {
    call_and_wait(api::query{api::read_history{}});
    gate.heard(ledger_news{.reads = {error_view{refusal::no_history}}}, now);
    expected = refusal::history_unavailable;
  }
  SECTION("an explanation whose queue is silent") {
    call_and_wait(api::query{api::explain_ticket{"t"}});
    const explain_view begun{.queues = {explanation{}}, .queues_to_ask = {queue_id{}}};
    gate.heard(ledger_news{.reads = {begun}}, now);
    expected.reset();
  }

  CHECK(run_for(1s).empty());
  const std::vector<delivery> replies = run_for(900ms);
  REQUIRE(replies.size() == 1);
  const auto* error = std::get_if<error_view>(&replies[0].view);
  CHECK((error != nullptr ? std::optional{error->why} : std::nullopt) == expected);

  gate.heard(late, now);
  CHECK(run_for(1min).empty());
}

}  // namespace greenroom
