#include "node/net/web_server.hpp"

#include <deque>
#include <map>

#include "node/net/listening_port.hpp"
#include "node/net/web_thread.hpp"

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

/// The first thread also has the ports, the certificate, the connections that are beyond the
/// limits, and the process's own calls.
struct web_server::parts {
  explicit parts(const web_options& options)
      : context{options.api, options.threads},
        buffers{options.most_buffered, counts},
        gate{options.drain_delay, [this](steady_time due) { drain_at(due); }} {
    while (threads.size() < options.threads)
      threads.emplace_back(context, threads.size(), options.timeouts, counts, buffers, gate);
    own.emplace(first().shared().hub);
    refreshes.emplace(first().context());
    drain_timer.emplace(first().context());
    if (options.tls) certificate.emplace(*options.tls);
    ports.emplace_back(first().context(), options.address,
                       options.admin_address ? port_kind::for_clients : port_kind::only,
                       options.connections);
    if (options.admin_address) {
      ports.emplace_back(first().context(), *options.admin_address, port_kind::for_operators,
                         connection_limits{.in_all = admin_connections,
                                           .per_address = admin_connections / 4,
                                           .own_networks = options.connections.own_networks});
    }
  }

  web_thread& first() { return threads.front(); }

  void accept(web_port& port, tcp_socket socket, const asio::ip::address& peer) {
    const ip_address from =
        (peer.is_v6() ? peer.to_v6() : asio::ip::make_address_v6(asio::ip::v4_mapped, peer.to_v4()))
            .to_bytes();
    const std::optional<error_view> refused = port.census.enter(from);
    if (!refused) {
      return threads[accepted++ % threads.size()].adopt(
          std::move(socket), {{from, port.kind}, &port.census},
          certificate ? std::optional{certificate->context()} : std::nullopt);
    }

    ++counts.beyond_limit;
    auto& spares = port.census.is_own(from) ? port.own_spares : port.other_spares;
    std::erase_if(spares, [](const auto& each) { return each->has_left(); });
    spares.push_back(serve_http(first().shared(), {{from, port.kind}}, std::move(socket),
                                certificate ? &certificate->context() : nullptr, refused));
    if (spares.size() > spare_connections) spares.front()->evict(*refused);
  }

  void refresh_certificate_regularly() {
    certificate->refresh();
    counts.certificate_expires = certificate->context().expires();
    refreshes->expires_after(first().shared().timeouts.check);
    refreshes->async_wait([this](net_error) { refresh_certificate_regularly(); });
  }

  void drain_at(steady_time due) {
    first().post([this, due] {
      drain_timer->expires_at(due);
      drain_timer->async_wait([this](net_error) { own->ask(api::drain{}, {}); });
    });
  }

  void halt() {
    for (web_thread& each : threads) each.join();
    for (web_thread& each : threads) each.drop_connections();
  }

  api_context context;
  web_counts counts;
  buffer_budget buffers;
  drain_gate gate;
  std::deque<web_thread> threads;
  std::size_t accepted = 0;
  std::optional<own_session> own;
  std::optional<served_certificate> certificate;
  std::optional<asio::steady_timer> refreshes;
  std::optional<asio::steady_timer> drain_timer;
  std::deque<web_port> ports;  ///< The clients' first.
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
  return parts_->counts;
}

void web_server::start(client_listener& gateway) {
  if (parts_->certificate) parts_->refresh_certificate_regularly();
  for (web_port& port : parts_->ports) {
    port.socket.start([this, &port](tcp_socket socket, const tcp::endpoint& from) {
      parts_->accept(port, std::move(socket), from.address());
    });
  }
  parts_->gate.connect(gateway);
  for (web_thread& each : parts_->threads) each.start(parts_->gate);
}

std::future<client_view> web_server::ask(api::operation operation) {
  std::promise<client_view> answer;
  std::future<client_view> answered = answer.get_future();
  parts_->first().post(
      [this, operation = std::move(operation), answer = std::move(answer)]() mutable {
        parts_->own->ask(std::move(operation), std::move(answer));
      });
  return answered;
}

steady_time web_server::begin_drain_delay() {
  return parts_->gate.begin();
}

void web_server::skip_drain_delay() {
  parts_->gate.skip_delay();
}

void web_server::stop(duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::vector<std::future<void>> emptied;
  emptied.reserve(parts_->threads.size());
  for (web_thread& each : parts_->threads) emptied.push_back(each.emptied());
  // In this order, no connection is adopted by a thread that has wound down.
  parts_->first().post([this] {
    for (web_port& port : parts_->ports) port.socket.finish();
    parts_->first().post([this] {
      for (web_thread& each : parts_->threads) each.wind_down();
    });
  });
  for (const std::future<void>& each : emptied) each.wait_until(deadline);
  parts_->halt();
}

void web_server::deliver(std::vector<delivery> deliveries) {
  std::vector<std::size_t> sizes(parts_->threads.size());
  for (const delivery& each : deliveries) ++sizes[parts_->context.hub_of(each.client)];
  std::vector<std::vector<delivery>> shares(sizes.size());
  for (std::size_t place = 0; place < shares.size(); ++place) shares[place].reserve(sizes[place]);
  for (delivery& each : deliveries) {
    parts_->gate.amend(each.view);
    shares[parts_->context.hub_of(each.client)].push_back(std::move(each));
  }
  for (std::size_t place = 0; place < shares.size(); ++place) {
    if (!shares[place].empty()) parts_->threads[place].deliver(std::move(shares[place]));
  }
}

}  // namespace greenroom
