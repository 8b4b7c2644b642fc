#include "node/net/web_server.hpp"

#include <map>

#include <fmt/format.h>

#include "node/api/replies.hpp"
#include "node/net/port_thread.hpp"
#include "node/net/web_connection.hpp"

namespace greenroom {

/// The process as a client of its own gateway.
class own_session final : public client_session {
public:
  explicit own_session(switchboard& board) : client_session{board} {}

  void ask(api::operation operation, std::promise<client_view> answer) {
    open_.emplace(call(std::move(operation)), std::move(answer));
  }

  void take(const delivery& delivered) override {
    if (auto answer = open_.extract(delivered.reply_to.value_or(0))) {
      answer.mapped().set_value(delivered.view);
    }
  }

private:
  std::map<std::uint64_t, std::promise<client_view>> open_;
};

struct web_server::parts {
  explicit parts(const web_options& options)
      : most_connections{options.most_connections},
        shared{.board = {options.api, [this] { post([this] { shared.board.flush(); }); }},
               .timeouts = options.timeouts},
        port{options.address} {}

  template <class Work>
  void post(Work work) {
    asio::post(port.context(), std::move(work));
  }

  void accept(tcp_socket socket) {
    if (shared.connections.size() < most_connections) return serve_http(shared, std::move(socket));
    const auto why = fmt::format("this node takes at most {} connections", most_connections);
    turn_away(std::move(socket), to_http(reply_with(error_view{refusal::overloaded, why})));
  }

  /// A copy, because a connection that closes leaves the set.
  [[nodiscard]] std::vector<std::shared_ptr<web_connection>> connections() const {
    return {shared.connections.begin(), shared.connections.end()};
  }

  void check_regularly() {
    checks.expires_after(shared.timeouts.check);
    checks.async_wait([this](net_error) {
      const steady_time now = std::chrono::steady_clock::now();
      for (const auto& connection : connections()) connection->check(now);
      check_regularly();
    });
  }

  void wind_down() {
    port.stop_listening();
    shared.stopping = true;
    for (const auto& connection : connections()) connection->wind_down();
    report_when_empty();
  }

  void report_when_empty() {
    if (shared.connections.empty()) return emptied.set_value();
    emptiness_checks.expires_after(5ms);
    emptiness_checks.async_wait([this](net_error) { report_when_empty(); });
  }

  void halt() {
    port.join();
    shared.board.connect(nullptr);
    for (const auto& connection : connections()) connection->drop();
  }

  std::size_t most_connections;
  web_context shared;  // Before the port, whose handlers hold sessions.
  own_session own{shared.board};
  port_thread port;
  asio::steady_timer checks{port.context()};
  asio::steady_timer emptiness_checks{port.context()};
  std::promise<void> emptied;
};

web_server::web_server(const web_options& options) : parts_{std::make_unique<parts>(options)} {}

web_server::~web_server() {
  parts_->halt();
}

const host_and_port& web_server::address() const {
  return parts_->port.address();
}

void web_server::start(client_listener& gateway) {
  parts_->shared.board.connect(&gateway);
  parts_->check_regularly();
  parts_->port.start([this](tcp_socket socket) { parts_->accept(std::move(socket)); });
}

std::future<client_view> web_server::ask(api::operation operation) {
  std::promise<client_view> answer;
  std::future<client_view> answered = answer.get_future();
  parts_->post([this, operation = std::move(operation), answer = std::move(answer)]() mutable {
    parts_->own.ask(std::move(operation), std::move(answer));
  });
  return answered;
}

void web_server::stop(duration patience) {
  const std::future<void> emptied = parts_->emptied.get_future();
  parts_->post([this] { parts_->wind_down(); });
  emptied.wait_for(patience);
  parts_->halt();
}

void web_server::deliver(std::vector<delivery> deliveries) {
  parts_->post(
      [this, deliveries = std::move(deliveries)] { parts_->shared.board.deliver(deliveries); });
}

}  // namespace greenroom
