// The gateway's first half: from a client's call to what it asks of the ledger.

#include <utility>

#include <fmt/format.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/call_room.hpp"
#include "actors/gateway/gateway.hpp"
#include "actors/gateway/refusals.hpp"
#include "core/hidden_passwords.hpp"

namespace greenroom {
namespace {

// An id that is not even spelt like one is unknown, like any other.

match_id match_named(const std::string& id) {
  return parse_match_id(id).value_or(match_id{});
}

hall_id hall_named(const std::string& id) {
  return parse_hall_id(id).value_or(hall_id{});
}

}  // namespace

void gateway::called(client_call call, local_time now) {
  const caller from{call.client, call.number};
  if (!std::holds_alternative<api::read_health>(call.operation) &&
      !std::holds_alternative<api::drain>(call.operation)) {
    if (!status_.rules) return reply(from, unavailable(status_.trouble));
    if (calls_in_flight_ >= room_for(call.operation)) {
      return reply(from, no_room_for(call.operation, random_()));
    }
  }
  incoming taken{from, std::move(call.player), now};
  std::visit([&](auto& asked) { take(taken, asked); }, call.operation);
}

void gateway::take(incoming& call, api::create_ticket& asked) {
  if (draining_) return reply(call.from, unavailable("it is draining"));
  // Even a command that the ledger refuses takes up room in the journal.
  if (status_.journal_is_full) return reply(call.from, journal_is_full());
  // A ticket that joins a hall by its code may name any mode, or none.
  const std::string no_mode;
  const std::string& mode =
      status_.rules->book.modes.contains(asked.request.mode) ? asked.request.mode : no_mode;
  if (auto shed = intake_.shed(mode, call.now)) return reply(call.from, *std::move(shed));
  if (asked.request.id.empty()) {
    asked.request.id = fmt::format("t{:016x}{:08x}", random_(), random_() >> 32);
  }

  auto admitted = admission_.admit(status_.rules, asked.request);
  if (auto* refused = std::get_if<error_view>(&admitted))
    return reply(call.from, std::move(*refused));
  auto& creation = std::get<create_ticket>(admitted);
  if (creation.entry && creation.entry->code.empty()) {
    creation.entry->entropy = draw_secret_ ? draw_secret_() : random_();
  }
  intake_.took(mode, weight_of(asked.request), call.now);
  write(std::move(creation),
        errand{.next = asked.follow ? errand::then::reply_and_follow : errand::then::reply,
               .from = call.from,
               .is_ticket = true});
}

void gateway::take(incoming& call, api::cancel_ticket& asked) {
  write(cancel_ticket{std::move(asked.id), call.player}, call);
}

void gateway::take(incoming& call, api::answer_check& asked) {
  write(answer_check{std::move(asked.ticket), std::move(asked.player), match_named(asked.match),
                     asked.accept},
        call);
}

void gateway::take(incoming& call, api::read& asked) {
  const bool waits = asked.after_version && asked.wait > duration::zero();
  read(std::move(asked.what), call,
       {.next = waits ? errand::then::hold : errand::then::reply,
        .after_version = asked.after_version.value_or(0),
        .until = call.now + asked.wait});
}

void gateway::take(incoming& call, api::follow& asked) {
  if (audience_.present().count_for(call.from.client) >= most_watched_by_a_client) {
    return reply(call.from, error_view{refusal::overloaded,
                                       fmt::format("A connection can follow at most {} things.",
                                                   most_watched_by_a_client)});
  }
  read(std::move(asked.what), call, {errand::then::follow});
}

void gateway::take(incoming& call, api::unfollow& asked) {
  read(std::move(asked.what), {errand::then::unfollow, call.from});
}

void gateway::take(incoming& call, api::explain_ticket& asked) {
  const std::uint64_t question = ++last_question_;
  read(explain_query{std::move(asked.id), question}, call,
       {.next = errand::then::explain, .question = question});
}

void gateway::take(incoming& call, api::start_hall& asked) {
  write(start_round{hall_named(asked.hall), std::move(asked.player), asked.round}, call);
}

void gateway::take(incoming& call, api::remove_from_hall& asked) {
  write(remove_member{hall_named(asked.hall), std::move(asked.player), std::move(asked.target),
                      asked.version},
        call);
}

void gateway::take(incoming& call, api::leave_match& asked) {
  write(leave_match{match_named(asked.match), std::move(asked.player), std::move(asked.ticket)},
        call);
}

void gateway::take(incoming& call, api::set_backfill& asked) {
  write(set_backfill{match_named(asked.match), asked.open}, call);
}

void gateway::take(incoming& call, api::report_result& asked) {
  write(report_result{match_named(asked.match), std::move(asked.result)}, call);
}

void gateway::take(incoming& call, api::read_events& asked) {
  read(asked, call,
       {.next = errand::then::hold_for_events,
        .until = call.now + asked.wait,
        .most_events = asked.limit});
}

void gateway::take(incoming& call, api::import_ratings& asked) {
  if (status_.journal_is_full) return reply(call.from, journal_is_full());
  write(import_ratings{std::move(asked.mode), std::move(asked.players)}, call);
}

void gateway::take(incoming& call, api::export_ratings& asked) {
  read(std::move(asked), call, {});
}

void gateway::take(incoming& call, api::read_rules& asked) {
  read(asked, call, {});
}

void gateway::take(incoming& call, api::apply_rules& asked) {
  if (const auto unknown = fill_in_passwords(asked.rules, status_.rules->book)) {
    return reply(call.from, error_view{refusal::invalid_request, *unknown, {{"field", "text"}}});
  }
  write(apply_rules{std::move(asked.rules), asked.replaces}, call);
}

void gateway::take(incoming& call, api::read_quality& asked) {
  read(asked, call, {});
}

void gateway::take(incoming& call, api::read_overview& asked) {
  read(asked, call, {});
}

void gateway::take(incoming& call, api::read_cluster& /*asked*/) {
  read(cluster_query{}, call, {});
}

void gateway::take(incoming& call, api::read_health& /*asked*/) {
  reply(call.from, health());
}

void gateway::take(incoming& call, api::drain& /*asked*/) {
  if (!std::exchange(draining_, true)) output_.drain = true;
  reply(call.from, health());
}

health_view gateway::health() const {
  const bool able = status_.rules != nullptr;
  return {.ready = able && status_.linked && !draining_,
          .draining = draining_,
          .drained = draining_ && (!able || status_.dispensable),
          .message = draining_ ? "it is draining" : status_.trouble};
}

void gateway::write(command asked, incoming& call) {
  write(std::move(asked), errand{.from = call.from, .player = std::move(call.player)});
}

void gateway::read(ledger_query query, incoming& call, errand purpose) {
  purpose.from = call.from;
  purpose.player = std::move(call.player);
  read(std::move(query), std::move(purpose));
}

void gateway::count(errand& purpose) {
  purpose.is_own = !purpose.from;
  if (purpose.is_own) return;
  ++calls_in_flight_;
  ++errands_of_[purpose.from->client];
}

void gateway::write(command asked, errand purpose) {
  count(purpose);
  output_.writes.push_back(std::move(asked));
  writes_.push_back(std::move(purpose));
}

void gateway::read(ledger_query query, errand purpose) {
  count(purpose);
  output_.reads.push_back(std::move(query));
  reads_.push_back(std::move(purpose));
}

}  // namespace greenroom
