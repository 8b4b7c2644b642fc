// The gateway's first half: from a client's call to what it asks of the ledger.

#include <utility>

#include <fmt/format.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/gateway.hpp"
#include "core/matching/admission.hpp"

namespace greenroom {

void gateway::called(client_call call, local_time now) {
  const caller from{call.client, call.number};
  if (!std::holds_alternative<api::read_health>(call.operation) &&
      !std::holds_alternative<api::drain>(call.operation)) {
    if (!status_.rules) return reply(from, unavailable(status_.trouble));
    if (in_flight() >= most_calls) {
      return reply(from, error_view{refusal::overloaded, "This node has too many calls in hand."});
    }
  }
  std::visit([&](auto& asked) { take(from, asked, now); }, call.operation);
}

void gateway::take(caller from, api::create_ticket& asked, local_time /*now*/) {
  if (draining_) return reply(from, unavailable("it is draining"));
  if (writes_.size() >= ticket_credit) {
    return reply(from, error_view{refusal::overloaded, "This node has too many tickets in hand."});
  }
  if (asked.request.id.empty())
    asked.request.id = fmt::format("t{:016x}{:08x}", random_(), random_() >> 32);

  auto admitted = admit(*status_.rules, asked.request);
  if (auto* refused = std::get_if<error_view>(&admitted)) return reply(from, std::move(*refused));
  auto& creation = std::get<create_ticket>(admitted);
  if (creation.entry && creation.entry->code.empty()) {
    creation.entry->entropy = draw_secret_ ? draw_secret_() : random_();
  }
  write(std::move(creation),
        {asked.follow ? errand::then::reply_and_follow : errand::then::reply, from});
}

void gateway::take(caller from, api::cancel_ticket& asked, local_time /*now*/) {
  write(cancel_ticket{std::move(asked.id)}, {.from = from});
}

void gateway::take(caller from, api::read& asked, local_time now) {
  const bool waits = asked.after_version && asked.wait > duration::zero();
  read(std::move(asked.what), {.next = waits ? errand::then::hold : errand::then::reply,
                               .from = from,
                               .after_version = asked.after_version.value_or(0),
                               .until = now + asked.wait});
}

void gateway::take(caller from, api::follow& asked, local_time /*now*/) {
  if (audience_.present().count_for(from.client) >= most_watched_by_a_client) {
    return reply(from, error_view{refusal::overloaded,
                                  fmt::format("A connection can follow at most {} things.",
                                              most_watched_by_a_client)});
  }
  read(std::move(asked.what), {errand::then::follow, from});
}

void gateway::take(caller from, api::unfollow& asked, local_time /*now*/) {
  read(std::move(asked.what), {errand::then::unfollow, from});
}

void gateway::take(caller from, api::explain_ticket& asked, local_time /*now*/) {
  const std::uint64_t question = ++last_question_;
  read(explain_query{std::move(asked.id), question},
       {.next = errand::then::explain, .from = from, .question = question});
}

void gateway::take(caller from, api::start_hall& asked, local_time /*now*/) {
  const hall_id hall = parse_hall_id(asked.hall).value_or(hall_id{});
  write(start_round{hall, std::move(asked.player), asked.round}, {.from = from});
}

void gateway::take(caller from, api::remove_from_hall& asked, local_time /*now*/) {
  const hall_id hall = parse_hall_id(asked.hall).value_or(hall_id{});
  write(remove_member{hall, std::move(asked.player), std::move(asked.target), asked.version},
        {.from = from});
}

void gateway::take(caller from, api::read_cluster& /*asked*/, local_time /*now*/) {
  read(cluster_query{}, {.from = from});
}

void gateway::take(caller from, api::read_health& /*asked*/, local_time /*now*/) {
  reply(from, health());
}

void gateway::take(caller from, api::drain& /*asked*/, local_time /*now*/) {
  if (!std::exchange(draining_, true)) output_.drain = true;
  reply(from, health());
}

health_view gateway::health() const {
  const bool able = status_.rules != nullptr;
  return {.ready = able && status_.linked && !draining_,
          .draining = draining_,
          .drained = draining_ && (!able || status_.dispensable),
          .message = draining_ ? "it is draining" : status_.trouble};
}

void gateway::write(command asked, errand purpose) {
  if (purpose.from) ++errands_of_[purpose.from->client];
  output_.writes.push_back(std::move(asked));
  writes_.push_back(std::move(purpose));
}

void gateway::read(ledger_query query, errand purpose) {
  if (purpose.from) ++errands_of_[purpose.from->client];
  output_.reads.push_back(std::move(query));
  reads_.push_back(std::move(purpose));
}

}  // namespace greenroom
