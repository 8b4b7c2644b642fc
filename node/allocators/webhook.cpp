#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "node/allocators/protocols.hpp"
#include "node/auth/join_tokens.hpp"
#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "node/views/match_writer.hpp"

namespace greenroom {
namespace {

constexpr std::size_t largest_webhook_reply = 64 * limits::kibibyte;

game_server read_webhook_server(const record& reply) {
  game_server server{.host = read_server_host(reply.need("host"))};
  if (const auto id = reply.find("id")) server.id = id->text(longest_server_name);
  if (const auto ports = reply.find("ports")) {
    ports->each_entry(most_server_ports, [&](std::string_view name, const field& port) {
      server.ports.emplace(name, read_server_port(port));
    });
  } else if (const auto port = reply.find("port")) {
    port->refuse(R"(must be given by name, as in "ports": {"game": 7777})");
  }
  if (const auto data = reply.find("data")) {
    writer{server.data}.value(data->raw());
    if (server.data.size() > limits::data_bytes) {
      data->refuse(fmt::format("must pack into {} bytes", limits::data_bytes));
    }
  }
  return server;
}

}  // namespace

http_call webhook_call(const allocator_rules& rules, const match_view& match, const keyring& keys,
                       wall_time now) {
  std::string packed;
  writer out{packed};
  record_writer fields{out};
  join_tokens tokens{&keys, [now] { return now; }};
  add_fields(fields, match, {.tokens = &tokens, .is_allocator = true});
  fields.add("token", keys.server_token(match.id, match.can_last, now));

  http_call call{
      .url = rules.url, .body = to_json(packed), .most_reply_bytes = largest_webhook_reply};
  const auto seconds = now.time_since_epoch().count();
  const ed25519_signature signed_call = keys.sign(fmt::format("{}.{}", seconds, call.body));
  call.headers = {"Idempotency-Key: " + to_string(match.id),
                  fmt::format("Greenroom-Timestamp: {}", seconds),
                  "Greenroom-Key-Id: " + signed_call.key_id,
                  "Greenroom-Signature: " + absl::WebSafeBase64Escape(signed_call.bytes)};
  return call;
}

allocation read_webhook_reply(const call_outcome& reply) {
  if (reply.status == 202) return {allocation::verdict::starting, {}, "its server is starting"};
  if (reply.status == 429 || reply.status == 503) {
    return {allocation::verdict::no_server, {}, fmt::format("it answered {}", reply.status)};
  }
  return judge_reply(reply, read_webhook_server);
}

}  // namespace greenroom
