#include "node/api/socket_session.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "node/api/limits.hpp"
#include "node/api/operations.hpp"
#include "node/api/view_writers.hpp"

namespace greenroom {
namespace {

constexpr std::string_view no_message_id = "\xc0";

std::string read_message_id(const field& id) {
  std::string packed;
  writer out{packed};
  const auto type = id.raw().type;
  if (type == msgpack::type::STR || type == msgpack::type::BIN) {
    out.value(id.text(limits::name_bytes));
  } else if (type == msgpack::type::POSITIVE_INTEGER || type == msgpack::type::NEGATIVE_INTEGER) {
    out.value(id.raw());
  } else {
    out.value(id.number());
  }
  return packed;
}

const operation_spec& operation_named(const field& op) {
  const auto operations = all_operations();
  const auto found = std::ranges::find(operations, op.name(), &operation_spec::op);
  if (found != operations.end()) return *found;
  std::string known = "must be one of hello";
  for (const operation_spec& spec : operations) known.append(", ").append(spec.op);
  op.refuse(known);
}

std::string_view push_name(const client_view& view) {
  if (std::holds_alternative<ticket_view>(view)) return "ticket";
  if (std::holds_alternative<match_view>(view)) return "match";
  invariant(std::holds_alternative<hall_view>(view), "a push is a ticket, a match or a hall");
  return "hall";
}

}  // namespace

socket_session::socket_session(switchboard& board, std::optional<token_claims> caller,
                               std::function<void()> wake)
    : client_session{board},
      caller_{std::move(caller)},
      opened_{board.access().clock()},
      wake_{std::move(wake)} {}

void socket_session::handle(std::string_view frame, encoding spoken) {
  spoken_ = spoken;
  try {
    const msgpack::object content = board_.parser().parse(frame, spoken);
    if (content.type != msgpack::type::ARRAY) return handle_message(field{content});
    for (const msgpack::object& message : content.via.array) handle_message(field{message});
  } catch (const request_error& error) {
    reply({std::string{no_message_id}, spoken}, reply_with(error));
  }
}

void socket_session::handle_message(const field& message) {
  open_call asked{std::string{no_message_id}, spoken_};
  try {
    // The id comes first, so that whatever else is wrong, the client learns with which message.
    if (const auto id = record{message}.find("id")) asked.id = read_message_id(*id);
    start(record{message, {"id", "op", "body"}}, asked);
  } catch (const request_error& error) {
    reply(asked, reply_with(error));
  }
}

void socket_session::start(const record& message, open_call& asked) {
  // The body is a root of its own, so that errors name its fields as they do over HTTP.
  msgpack::object no_body;
  no_body.type = msgpack::type::MAP;
  no_body.via.map = {};
  const auto given_body = message.find("body");
  const field body{given_body ? given_body->raw() : no_body};

  const field op = message.need("op");
  if (op.name() == "hello") return reply(asked, greet(body));
  const operation_spec& spec = operation_named(op);
  board_.access().authorise(caller_, spec.needs);
  if (stopping_) return reply(asked, stopping_reply());
  if (open_.size() >= limits::open_calls) {
    const auto why = fmt::format("a socket may have at most {} calls open", limits::open_calls);
    return reply(asked, reply_with(error_view{refusal::rate_limited, why}));
  }

  api::operation operation = spec.read({.body = body, .on_socket = true});
  asked.long_poll = is_long_poll(operation);
  open_.emplace(call(std::move(operation)), std::move(asked));
}

packed_reply socket_session::greet(const field& body) {
  const auto token = record{body, {"token"}}.find("token");
  const token_claims claims =
      board_.access().identify(token ? token->text(limits::header_bytes) : "");
  board_.access().authorise(claims, client_role::backend);
  caller_ = claims;

  packed_reply welcome;
  writer out{welcome.body};
  record_writer{out}.add("role", to_string(claims.role));
  return welcome;
}

void socket_session::take(const delivery& delivered) {
  if (overflowed_) return;
  if (!delivered.reply_to) return push(delivered.view);
  if (const auto asked = open_.extract(*delivered.reply_to)) {
    reply(asked.mapped(), reply_with(delivered.view, delivered.created));
  }
}

void socket_session::wind_down() {
  stopping_ = true;
  absl::erase_if(open_, [this](const auto& entry) {
    if (entry.second.long_poll) reply(entry.second, stopping_reply());
    return entry.second.long_poll;
  });
}

bool socket_session::is_backed_up() const {
  return unsent_.bytes() > limits::backlog_bytes;
}

bool socket_session::has_lapsed() const {
  constexpr auto grace = std::chrono::ceil<std::chrono::seconds>(limits::without_token);
  return board_.access().clock() - grace > (caller_ ? caller_->expires : opened_);
}

void socket_session::reply(const open_call& asked, const packed_reply& answer) {
  std::string message;
  writer out{message};
  record_writer fields{out};
  fields.add("id", packed_value{asked.id});
  fields.add("status", answer.status);
  fields.add("retry_after", answer.retry_after());
  fields.add("body", packed_value{answer.body});
  send(asked.spoken, message);
}

void socket_session::push(const client_view& view) {
  if (const auto* error = std::get_if<error_view>(&view)) {
    dismissal_ = error->message;
    return wake_();
  }
  std::string message;
  writer out{message};
  record_writer fields{out};
  fields.add("push", push_name(view));
  write_view(fields.key("body"), view);
  send(spoken_, message);
}

void socket_session::send(encoding spoken, std::string_view message) {
  overflowed_ = overflowed_ || unsent_.bytes() > limits::unsent_bytes;
  if (!overflowed_) unsent_.add(spoken, message);
  wake_();
}

}  // namespace greenroom
