#pragma once

#include <atomic>

#include "actors/ports/clients.hpp"
#include "tests/support/mailbox.hpp"

namespace greenroom {

/// Stands where the gateway actor would, and leaves the answers to the test.
struct recording_gateway final : client_listener {
  void called(std::vector<client_call> batch) override {
    ++batches;
    for (client_call& call : batch) calls.put(std::move(call));
  }

  void gone(client_id client) override { departures.put(client); }

  std::atomic<int> batches = 0;
  mailbox<client_call> calls;
  mailbox<client_id> departures;
};

/// The command, the query or the ticket that a call holds.
template <class Asked>
Asked held_in(const client_call& call) {
  if constexpr (std::is_constructible_v<command, Asked>) {
    return std::get<Asked>(std::get<command>(call.operation));
  } else if constexpr (std::is_constructible_v<api::query, Asked>) {
    return std::get<Asked>(std::get<api::query>(call.operation));
  } else {
    return std::get<Asked>(call.operation);
  }
}

inline delivery answer_to(const client_call& call, client_view view, bool created = false) {
  return {call.client, call.number, created, std::move(view)};
}

inline ticket_view waiting_ticket(const std::string& id) {
  return {.body = ticket_body{ticket_request{.id = id, .players = {{.id = "ana"}}}}, .version = 1};
}

}  // namespace greenroom
