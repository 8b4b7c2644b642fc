#include "node/api/socket_session.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "node/codec/limits.hpp"
#include "node/views/view_writers.hpp"

namespace greenroom {
namespace {

constexpr std::string_view no_message_id = "\xc0";
/// More than this is not written before the socket has taken it.
constexpr std::size_t written_ahead = 64 * limits::kibibyte;
/// A smaller match is no larger than the message that would send it apart.
constexpr std::size_t fewest_tickets_in_a_kept_match = 3;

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
  if (std::holds_alternative<party_view>(view)) return "party";
  invariant(std::holds_alternative<hall_view>(view),
            "a push is a ticket, a match, a party or a hall");
  return "hall";
}

}  // namespace

socket_session::socket_session(session_hub& hub, requester who, std::function<void()> wake)
    : client_session{hub},
      who_{std::move(who)},
      opened_{hub.access().clock()},
      wake_{std::move(wake)} {}

void socket_session::handle(std::string_view frame, encoding spoken) {
  spoken_ = spoken;
  if (excess_ >= limits::untrusted_excess) return;

  // Past the rate a small frame is still read, so that its refusal can carry the message's id.
  const auto refused = who_.is_studio() ? std::nullopt : hub_.rates().refusal_for(who_);
  try {
    if (refused && frame.size() > limits::header_bytes) throw request_error{*refused};
    handle_frame(frame);
  } catch (const request_error& error) {
    reply({std::string{no_message_id}, spoken}, reply_with(count_message().value_or(error)));
  }
  if (!refused && !who_.is_studio()) hub_.rates().charge(who_, 0, frame.size());
}

void socket_session::handle_frame(std::string_view frame) {
  const msgpack::object content = hub_.parser().parse(frame, spoken_);
  if (content.type != msgpack::type::ARRAY) return handle_message(field{content});

  const std::span messages{content.via.array.ptr, content.via.array.size};
  if (messages.empty()) return void(count_message());
  const std::size_t hellos = who_.claims ? 0 : 1;
  if (hellos > 0) handle_message(field{messages.front()});
  if (!who_.is_studio() && messages.size() > limits::untrusted_messages) {
    throw request_error{
        errors::too_large,
        fmt::format("without a backend's token, a frame may hold at most {} messages",
                    limits::untrusted_messages)};
  }
  for (const msgpack::object& message : messages.subspan(hellos)) handle_message(field{message});
}

void socket_session::handle_message(const field& message) {
  open_call asked{std::string{no_message_id}, spoken_};
  const std::optional<request_error> refused = count_message();
  try {
    // The id comes first, so that whatever else is wrong, the client learns with which message.
    const record unchecked{message};
    if (const auto id = unchecked.find("id")) asked.id = read_message_id(*id);
    if (refused) return reply(asked, reply_with(*refused));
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
  if (op.name() == "hello") {
    asked.notes.op = "hello";
    return reply(asked, greet(body));
  }
  const operation_spec& spec = operation_named(op);
  asked.notes.op = spec.op;
  hub_.access().authorise(who_, spec.allowed);
  if (stopping_) return reply(asked, stopping_reply());
  const std::size_t most = who_.is_studio() ? limits::open_calls : limits::untrusted_open_calls;
  if (open_.size() >= most) {
    throw request_error{errors::rate_limited,
                        fmt::format("this socket may have at most {} calls open", most)};
  }

  const std::uint64_t number = call_for(who_, spec, {.body = body, .on_socket = true}, asked.notes);
  open_.emplace(number, std::move(asked));
}

packed_reply socket_session::greet(const field& body) {
  const record fields{body, {"token", "join_tokens", "compact"}};
  const auto token = fields.find("token");
  token_claims claims = token || !who_.claims
                            ? hub_.access().identify(token ? token->text(limits::header_bytes) : "")
                            : *who_.claims;

  hub_.access().authorise({who_.from, claims}, open_to::players_and_servers);

  // What the socket follows and waits for was allowed to whoever asked for it.
  const bool both_studio = who_.is_studio() && is_studio(claims.role);
  if (has_called() && !both_studio &&
      (claims.role != who_.claims->role || claims.subject != who_.claims->subject)) {
    throw request_error{errors::forbidden,
                        "a socket that is in use keeps its role and subject; open another"};
  }
  if (const auto wanted = fields.find("join_tokens")) wants_every_token_ = wanted->flag();
  if (const auto wanted = fields.find("compact")) is_compact_ = wanted->flag();
  who_.claims = std::move(claims);

  packed_reply welcome;
  writer out{welcome.body};
  record_writer{out}.add("role", to_string(who_.claims->role));
  return welcome;
}

std::optional<request_error> socket_session::count_message() {
  if (who_.is_studio()) return std::nullopt;
  std::optional<request_error> refused = hub_.rates().refusal_for(who_);
  if (refused) {
    if (++excess_ >= limits::untrusted_excess) close_reason_ = "too many requests past the rate";
  } else {
    hub_.rates().charge(who_, 1, 0);
    if (excess_ > 0) --excess_;
  }
  return refused;
}

void socket_session::take(const delivery& delivered) {
  if (overflowed_) return;
  const bool is_behind = backlog_.size() > 0 || unsent_.bytes() >= written_ahead;
  if (!is_behind || !socket_backlog::takes(delivered)) return write(delivered);
  backlog_.add(delivered);
  overflowed_ = backlog_.size() > limits::unsent_states;
  wake_();
}

std::optional<socket_frame> socket_session::next_frame() {
  while (backlog_.size() > 0 && unsent_.bytes() < written_ahead) write(backlog_.take());
  return unsent_.next_frame();
}

void socket_session::write(const delivery& delivered) {
  if (!delivered.reply_to) return push(delivered.view);
  const auto found = open_.extract(*delivered.reply_to);
  if (!found) return;
  const open_call& asked = found.mapped();
  const viewer reader = viewer_of(delivered.view, asked.notes, asked.spoken);
  reply(asked, reply_for(who_, asked.notes, delivered, reader));
}

viewer socket_session::viewer_of(const client_view& view, const call_notes& notes,
                                 encoding spoken) {
  viewer reader = viewer_for(who_, notes);
  const auto* ticket = std::get_if<ticket_view>(&view);
  if (!is_compact_ || !who_.is_studio() || ticket == nullptr || !ticket->match ||
      ticket->match->tickets.size() < fewest_tickets_in_a_kept_match) {
    return reader;
  }
  match_edition edition = edition_of(*ticket->match, reader);
  std::size_t slot = std::ranges::find(kept_matches_, edition) - kept_matches_.begin();
  if (slot == kept_matches_.size()) {
    slot = matches_sent_++ % limits::kept_matches;
    if (slot == kept_matches_.size()) kept_matches_.emplace_back();
    kept_matches_[slot] = std::move(edition);
    writer out{hub_.new_message()};
    record_writer fields{out};
    fields.add("push", "kept_match");
    fields.add("slot", slot);
    fields.add("body", packed_value{hub_.matches().bytes_of(*ticket->match, reader)});
    send(spoken, out.bytes());
  }
  reader.match_slot = slot;
  return reader;
}

void socket_session::abandon() {
  unsent_ = {};
  backlog_ = {};
  overflowed_ = true;
}

void socket_session::wind_down() {
  stopping_ = true;
  absl::erase_if(open_, [this](const auto& entry) {
    if (entry.second.notes.long_poll) reply(entry.second, stopping_reply());
    return entry.second.notes.long_poll;
  });
}

bool socket_session::is_backed_up() const {
  return unsent_bytes() > limits::backlog_bytes;
}

bool socket_session::has_lapsed() const {
  constexpr auto grace = std::chrono::ceil<std::chrono::seconds>(limits::without_token);
  return hub_.access().clock() - grace > (who_.claims ? who_.claims->expires : opened_);
}

void socket_session::reply(const open_call& asked, const packed_reply& answer) {
  count(asked.notes, answer.status);
  writer out{hub_.new_message()};
  record_writer fields{out};
  fields.add("id", packed_value{asked.id});
  fields.add("status", answer.status);
  fields.add("retry_after", answer.retry_after());
  fields.add("body", packed_value{answer.body});
  send(asked.spoken, out.bytes());
}

void socket_session::push(const client_view& view) {
  if (const auto* error = std::get_if<error_view>(&view)) {
    close_reason_ = error->message;
    return wake_();
  }
  const call_notes notes{.tokens = usual_token_scope(who_)};
  const viewer reader = viewer_of(view, notes, spoken_);
  writer out{hub_.new_message()};
  record_writer fields{out};
  fields.add("push", push_name(view));
  write_view(fields.key("body"), view, reader);
  send(spoken_, out.bytes());
}

void socket_session::send(encoding spoken, std::string_view message) {
  overflowed_ = overflowed_ || unsent_.bytes() > limits::unsent_bytes;
  if (!overflowed_) unsent_.add(spoken, message);
  wake_();
}

}  // namespace greenroom
