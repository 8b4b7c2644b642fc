#include "tests/sim/world/sim_clients.hpp"

#include <algorithm>
#include <utility>

namespace greenroom {

void sim_clients::unplug() {
  gateway_ = nullptr;
  for (const auto& entry : connections_) close_from_node(entry.first);
}

client_id sim_clients::connect(on_push pushed) {
  const client_id client = next_id(last_client_);
  connections_[client].pushed = std::move(pushed);
  if (gateway_ == nullptr) close_from_node(client);
  return client;
}

void sim_clients::call(client_id client, api::operation operation, on_reply replied,
                       std::string player) {
  const auto open = connections_.find(client);
  if (open == connections_.end()) return time_.after({}, [=] { replied(std::nullopt); });
  open->second.calls.emplace(++last_call_, std::move(replied));
  const call_priority priority =
      std::holds_alternative<api::create_ticket>(operation) ? call_priority::new_ticket
      : std::holds_alternative<command>(operation)          ? call_priority::urgent
                                                            : call_priority::normal;
  to_gateway([sent = client_call{client, last_call_, std::move(operation), std::move(player),
                                 priority}](client_listener& to) { to.called({sent}); });
}

void sim_clients::disconnect(client_id client) {
  const auto closed = connections_.extract(client);
  if (closed.empty()) return;
  to_gateway([=](client_listener& to) { to.gone(client); });
  for (const auto& [number, replied] : closed.mapped().calls) replied(std::nullopt);
}

void sim_clients::deliver(std::vector<delivery> deliveries) {
  if (gateway_ == nullptr) return;
  time_.at(next_after(last_outward_), [this, all = std::move(deliveries)] {
    for (const delivery& sent : all) arrive(sent);
  });
}

void sim_clients::arrive(const delivery& sent) {
  const auto open = connections_.find(sent.client);
  if (open == connections_.end()) return;
  if (sent.reply_to) {
    const auto waiting = open->second.calls.extract(*sent.reply_to);
    if (waiting.empty()) throw std::logic_error{"a call was answered twice"};
    waiting.mapped()(sent);
  } else if (std::holds_alternative<error_view>(sent.view)) {
    close_from_node(sent.client);
  } else if (const on_push pushed = open->second.pushed) {
    pushed(sent.view);
  }
}

void sim_clients::close_from_node(client_id client) {
  time_.at(next_after(last_outward_), [=, this] {
    const auto open = connections_.find(client);
    if (open == connections_.end()) return;
    const on_push pushed = open->second.pushed;
    disconnect(client);
    if (pushed) pushed(std::nullopt);
  });
}

void sim_clients::to_gateway(std::function<void(client_listener&)> action) {
  time_.at(next_after(last_inward_), [this, action = std::move(action)] {
    if (gateway_ != nullptr) action(*gateway_);
  });
}

moment sim_clients::next_after(moment& last) {
  return last = std::max(last, time_.now() + time_.between(20us, 500us));
}

}  // namespace greenroom
