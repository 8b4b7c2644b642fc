#include "node/net/web_server.hpp"

#include <deque>
#include <map>

#include "node/net/delivery_box.hpp"
#include "node/net/listening_port.hpp"
#include "node/net/net_thread.hpp"
#include "node/net/web_connection.hpp"

namespace greenroom {

/// The process as a client of its own gateway.
class own_session final : public client_session {
public:
  explicit own_session(session_hub& hub) : client_session{hub} {}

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

struct web_port {
  web_port(asio::io_context& context, const host_and_port& address, port_kind is,
           connection_limits limits)
      : socket{context, address}, kind{is}, census{std::move(limits)} {}

  listening_port socket;
  port_kind kind;
  connection_census census;
  /// Apart, so that a flood from outside cannot push a health check out.
  std::deque<std::shared_ptr<web_connection>> own_spares, other_spares;
};

struct web_server::parts {
  explicit parts(const web_options& options)
      : context{options.api},
        shared{.hub = {context, [this] { post([this] { shared.hub.flush(); }); }},
               .timeouts = options.timeouts,
               .most_buffered = options.most_buffered} {
    if (options.tls) certificate.emplace(*options.tls);
    ports.emplace_back(thread.context(), options.address,
                       options.admin_address ? port_kind::for_clients : port_kind::only,
                       options.connections);
    if (options.admin_address) {
      ports.emplace_back(thread.context(), *options.admin_address, port_kind::for_operators,
                         connection_limits{.in_all = admin_connections,
                                           .per_address = admin_connections / 4,
                                           .own_networks = options.connections.own_networks});
    }
  }

  template <class Work>
  void post(Work work) {
    asio::post(thread.context(), std::move(work));
  }

  void accept(web_port& port, tcp_socket socket, const asio::ip::address& peer) {
    const ip_address from =
        (peer.is_v6() ? peer.to_v6() : asio::ip::make_address_v6(asio::ip::v4_mapped, peer.to_v4()))
            .to_bytes();
    const std::optional<error_view> objection = port.census.enter(from);
    auto connection =
        serve_http(shared, {{from, port.kind}, objection ? nullptr : &port.census},
                   std::move(socket), certificate ? &certificate->context() : nullptr, objection);
    if (!objection) return;

    ++shared.counts.beyond_limit;
    auto& spares = port.census.is_own(from) ? port.own_spares : port.other_spares;
    std::erase_if(spares, [](const auto& each) { return each->has_left(); });
    spares.push_back(std::move(connection));
    if (spares.size() > spare_connections) spares.front()->evict(*objection);
  }

  /// A copy, because a connection that closes leaves the set.
  [[nodiscard]] std::vector<std::shared_ptr<web_connection>> connections() const {
    return {shared.connections.begin(), shared.connections.end()};
  }

  void check_regularly() {
    if (certificate) {
      certificate->refresh();
      shared.counts.certificate_expires = certificate->context().expires();
    }
    checks.expires_after(shared.timeouts.check);
    checks.async_wait([this](net_error) {
      const steady_time now = std::chrono::steady_clock::now();
      for (const auto& connection : connections()) connection->check(now);
      check_regularly();
    });
  }

  void wind_down() {
    for (web_port& port : ports) port.socket.close();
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
    thread.join();
    shared.hub.connect(nullptr);
    for (const auto& connection : connections()) connection->drop();
  }

  api_context context;
  web_context shared;  // Before the thread, whose handlers hold sessions.
  own_session own{shared.hub};
  std::optional<served_certificate> certificate;
  delivery_box inbox;
  net_thread thread;
  std::deque<web_port> ports;  ///< The clients' first.
  asio::steady_timer checks{thread.context()};
  asio::steady_timer emptiness_checks{thread.context()};
  std::promise<void> emptied;
};

web_server::web_server(const web_options& options) : parts_{std::make_unique<parts>(options)} {}

web_server::~web_server() {
  parts_->halt();
}

const host_and_port& web_server::address() const {
  return parts_->ports.front().socket.address();
}

std::optional<host_and_port> web_server::admin_address() const {
  if (parts_->ports.size() == 1) return std::nullopt;
  return parts_->ports.back().socket.address();
}

const web_counts& web_server::counts() const {
  return parts_->shared.counts;
}

void web_server::start(client_listener& gateway) {
  parts_->shared.hub.connect(&gateway);
  parts_->check_regularly();
  for (web_port& port : parts_->ports) {
    port.socket.start([this, &port](tcp_socket socket, const tcp::endpoint& from) {
      parts_->accept(port, std::move(socket), from.address());
    });
  }
  parts_->thread.start();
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
  if (!parts_->inbox.put(std::move(deliveries))) return;
  parts_->post([this] { parts_->shared.hub.deliver(parts_->inbox.take()); });
}

}  // namespace greenroom
