#include "node/client/roaming_connection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "messages/refusal.hpp"
#include "node/api/limits.hpp"
#include "node/api/writer.hpp"

namespace greenroom {
namespace {

constexpr unsigned too_many_requests = 429;
constexpr unsigned service_unavailable = 503;

constexpr std::size_t calls_per_frame = 256;
constexpr std::size_t frame_bytes = limits::body_bytes / 4;
constexpr std::size_t calls_in_flight = limits::open_calls / 2;

constexpr duration first_back_off = 10ms;
constexpr unsigned most_back_off_doublings = 5;
constexpr duration quiet_before_probe = 1s;
/// Doubles with each silence in a row, so that moving does not add to a cluster's overload.
constexpr duration first_silence = 2s;
constexpr unsigned most_silence_doublings = 2;

call_answer read_answer(const record& message) {
  call_answer answer{.status = message.need("status").whole_number()};
  const field body = message.need("body");
  const record fields{body};
  if (const auto error = fields.find("error")) {
    answer.error = error->name();
    answer.message = fields.need("message").text(limits::body_bytes);
    const record details{fields.need("details")};
    if (const auto other = details.find("ticket_id")) answer.ticket_in_the_way = other->name();
  } else {
    answer.ticket = read_told_ticket(body);
  }
  return answer;
}

}  // namespace

roaming_connection::roaming_connection(socket_loop& loop, const client_plan& plan, std::size_t home)
    : loop_{loop}, plan_{plan}, home_{home}, at_{home}, troubles_(plan.nodes.size()) {}

void roaming_connection::start(ticket_call call) {
  const auto now = client_clock::now();
  if (calls_.empty()) heard_ = answered_ = now;
  calls_.emplace_hint(calls_.end(), ++last_number_, open_call{std::move(call), now});
  unsent_.push_back(last_number_);
}

void roaming_connection::tend(client_clock::time_point now) {
  if (now < resume_) return;
  if (!socket_) return dial(now);

  // Pushes stop without a word when a node is paused or cut off.
  if (calls_.empty() && !followed_.empty() && now - heard_ > quiet_before_probe) {
    follow_again(*followed_.begin());
  }
  const duration silence = first_silence * (1U << std::min(silences_, most_silence_doublings));
  if (!calls_.empty() && now - heard_ > silence) {
    ++silences_;
    return move_on(fmt::format("no reply in {} s", to_seconds(silence)));
  }
  if (socket_->can_send()) send_frame(now);
}

void roaming_connection::dial(client_clock::time_point now) {
  heard_ = now;
  socket_.emplace(
      loop_, plan_.nodes[at_], plan_.token,
      client_socket::handlers{.opened = [this] { ever_opened_ = true; },
                              .received = [this](std::string_view frame) { take_frame(frame); },
                              .closed = [this](const std::string& cause) { move_on(cause); }});
}

void roaming_connection::send_frame(client_clock::time_point now) {
  std::string messages;
  writer out{messages};
  std::size_t count = 0;
  while (!unsent_.empty() && count < calls_per_frame && messages.size() < frame_bytes &&
         calls_.size() - unsent_.size() < calls_in_flight) {
    open_call& open = calls_.at(unsent_.front());
    record_writer message{out};
    message.add("id", unsent_.front());
    message.add("op", open.call.op);
    message.add("body", packed_value{open.call.body});
    open.last_tried = now;
    ++open.tries;
    ++count;
    unsent_.pop_front();
  }
  if (count == 0) return;
  std::string frame;
  writer{frame}.list_of(count);
  socket_->send(frame + messages);
}

void roaming_connection::follow_again(const std::string& id) {
  start(ticket_call::follow(id, [this, id](const call_answer& answer) {
    if (answer.ticket) return plan_.pushed(*answer.ticket);
    if (answer.error != to_string(refusal::unknown_ticket))
      throw std::runtime_error{answer.message};
    if (followed_.erase(id) > 0) plan_.vanished(id);
  }));
  calls_.at(last_number_).is_ours = true;
}

void roaming_connection::move_to(std::size_t node) {
  socket_.reset();
  at_ = node;
  absl::erase_if(calls_, [](const auto& entry) { return entry.second.is_ours; });
  unsent_.clear();
  for (const auto& [number, open] : calls_) unsent_.push_back(number);

  const auto stalled_since = answered_;
  for (const std::string& id : followed_) follow_again(id);
  if (failures_ > 1) answered_ = stalled_since;
}

void roaming_connection::move_on(const std::string& trouble) {
  troubles_[at_] = trouble;
  // Each node gets one try at once, and only then does the client slow down.
  const auto rounds = static_cast<unsigned>(++failures_ / plan_.nodes.size());
  if (rounds > 0) {
    resume_ =
        client_clock::now() + first_back_off * (1U << std::min(rounds, most_back_off_doublings));
  }
  move_to((at_ + 1) % plan_.nodes.size());
}

void roaming_connection::go_home() {
  if (at_ != home_) move_to(home_);
}

void roaming_connection::take_frame(std::string_view frame) {
  heard_ = client_clock::now();
  try {
    const msgpack::object content = parser_.parse(frame, encoding::msgpack);
    if (content.type == msgpack::type::ARRAY) {
      for (const msgpack::object& message : content.via.array) take_message(record{field{message}});
    } else {
      take_message(record{field{content}});
    }
  } catch (const request_error& error) {
    throw std::runtime_error{fmt::format("{} sent a frame that makes no sense: {}",
                                         to_string(plan_.nodes[at_]), error.what())};
  }
  if (const auto trouble = std::exchange(refused_with_, std::nullopt)) move_on(*trouble);
}

void roaming_connection::take_message(const record& message) {
  const auto push = message.find("push");
  if (!push) return take_reply(message);
  if (push->name() != "ticket") return;
  const told_ticket ticket = read_told_ticket(message.need("body"));
  if (has_ended(ticket.state)) followed_.erase(ticket.id);
  plan_.pushed(ticket);
}

void roaming_connection::take_reply(const record& message) {
  call_answer answer = read_answer(message);
  const auto id = message.find("id");
  const auto open = id ? calls_.find(id->raw().as<std::uint64_t>()) : calls_.end();
  if (open == calls_.end()) {
    throw std::runtime_error{fmt::format("{} answered a call that is not open: {} {}",
                                         to_string(plan_.nodes[at_]), answer.status,
                                         answer.message)};
  }
  answer.was_shed =
      answer.status == too_many_requests || answer.error == to_string(refusal::overloaded);
  // After a try whose outcome is unknown, only another can tell whether the ticket exists.
  if (answer.was_shed && (open->second.call.insists || open->second.tries > 1)) {
    troubles_[at_] = answer.message;
    return put_off(open->first, message);
  }
  if (answer.status == service_unavailable && !answer.was_shed) {
    refused_with_ = answer.message;
    return;
  }

  const open_call done = std::move(open->second);
  calls_.erase(open);
  answered_ = heard_;
  failures_ = silences_ = 0;
  if (answer.ticket && has_ended(answer.ticket->state)) {
    followed_.erase(answer.ticket->id);
  } else if (answer.ticket && done.call.follows) {
    followed_.insert(answer.ticket->id);
  }
  answer.asked = done.asked;
  answer.last_tried = done.last_tried;
  answer.tries = done.tries;
  done.call.answered(answer);
}

void roaming_connection::put_off(std::uint64_t number, const record& message) {
  const auto hint = message.find("retry_after");
  resume_ = client_clock::now() + (hint ? hint->seconds(limits::wait) : first_back_off);
  heard_ = resume_;
  unsent_.push_back(number);
}

client_clock::duration roaming_connection::stalled_for(client_clock::time_point now) const {
  return calls_.empty() ? client_clock::duration{} : now - answered_;
}

bool roaming_connection::found_nobody() const {
  return !ever_opened_ && failures_ >= plan_.nodes.size() && silences_ == 0;
}

std::string roaming_connection::troubles() const {
  std::vector<std::string> told;
  for (std::size_t node = 0; node < troubles_.size(); ++node) {
    if (troubles_[node].empty()) continue;
    told.push_back(fmt::format("{}: {}", to_string(plan_.nodes[node]), troubles_[node]));
  }
  return fmt::to_string(fmt::join(told, "; "));
}

}  // namespace greenroom
