#pragma once

#include "node/api/http_session.hpp"
#include "node/api/socket_session.hpp"
#include "node/metrics/node_meters.hpp"
#include "reading.hpp"
#include "tests/support/recording_gateway.hpp"

namespace greenroom {

/// One session of each kind, before a gateway that the test answers for.
struct sessions {
  explicit sessions(const std::string& secret = {}, connection_facts facts = {},
                    request_limits rates = {})
      : from{facts}, keys{{.cluster = secret}}, context{setup_with(secret, std::move(rates))} {
    keys.learn_seed("a seed");
    hub.connect(&gateway);
  }

  api_setup setup_with(const std::string& secret, request_limits rates) {
    rates.clock = [this] { return std::chrono::steady_clock::time_point{now.time_since_epoch()}; };
    return {
        {.secret = {secret}, .clock = [this] { return now; }}, &keys, std::move(rates), &meters};
  }

  /// The status of a request that is refused, or zero for one that reaches the gateway.
  unsigned request(std::string_view method, std::string_view target, std::string_view body = {}) {
    response = {};
    http.handle({.method = method,
                 .target = target,
                 .body = body,
                 .origin = origin,
                 .authorization = authorization,
                 .forwarded_for = forwarded_for});
    hub.flush();
    return response.status;
  }

  /// What the socket says at once, or null.
  json say(const json& frame) {
    socket.handle(frame.dump(), encoding::json);
    hub.flush();
    return heard();
  }

  json heard() {
    const auto frame = socket.next_frame();
    if (!frame) return {};
    return frame->spoken == encoding::json ? json::parse(frame->bytes)
                                           : json::from_msgpack(frame->bytes);
  }

  template <class Operation>
  Operation next_call() {
    REQUIRE(gateway.calls.size() > 0);
    return held_in<Operation>(gateway.calls.take());
  }

  std::string token_for(client_role role, const std::string& subject = {}) const {
    return mint_token(hub.access().secret.cluster, {role, now + 1h, subject});
  }

  void sign_in(client_role role, const std::string& subject = {}) {
    authorization = "Bearer " + token_for(role, subject);
  }

  /// Answers the oldest call, and returns what HTTP made of the answer.
  json answer(const client_view& view, bool is_new = false) {
    hub.deliver({answer_to(gateway.calls.take(), view, is_new)});
    hub.flush();
    return json::parse(response.body, nullptr, false);
  }

  json hello(const std::string& token) {
    return say({{"id", 1}, {"op", "hello"}, {"body", {{"token", token}}}});
  }

  wall_time now{1000h};
  connection_facts from;
  keyring keys;
  node_meters meters;
  recording_gateway gateway;
  api_context context;
  session_hub hub{context, [] {}};
  std::string authorization;
  std::string origin;
  std::string forwarded_for;
  http_response response;
  http_session http{hub, from, [this](http_response given) { response = std::move(given); }};
  socket_session socket{hub, {from, hub.access().identify(http_request{})}, [] {}};
};

inline json message(const json& id, const std::string& op, const json& body = json::object()) {
  return {{"id", id}, {"op", op}, {"body", body}};
}

}  // namespace greenroom
