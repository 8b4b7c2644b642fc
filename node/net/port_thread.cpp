#include "node/net/port_thread.hpp"

#include <stdexcept>

#include <spdlog/spdlog.h>

#include "messages/time.hpp"

#include <boost/asio/executor_work_guard.hpp>

namespace greenroom {

port_thread::port_thread(const host_and_port& address)
    : acceptor_{context_.get_executor()}, address_{address} {
  const tcp::endpoint endpoint{asio::ip::make_address(address.host), address.port};
  try {
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address{true});
    acceptor_.bind(endpoint);
    acceptor_.listen();
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error{
        fmt::format("cannot listen on {}: {}", to_string(address), error.code().message())};
  }
  address_.port = acceptor_.local_endpoint().port();
}

void port_thread::start(std::function<void(tcp_socket)> accepted) {
  accepted_ = std::move(accepted);
  accept_next();
  thread_ = std::thread{[this] {
    const auto until_joined = asio::make_work_guard(context_);
    context_.run();
  }};
}

void port_thread::accept_next() {
  acceptor_.async_accept([this](net_error error, tcp_socket socket) {
    if (!acceptor_.is_open()) return;
    if (!error) {
      socket.set_option(tcp::no_delay{true}, error);
      accepted_(std::move(socket));
      return accept_next();
    }
    // Most likely out of descriptors, which trying again at once would not mend.
    spdlog::warn("Cannot accept on {}: {}", to_string(address_), error.message());
    pause_.expires_after(500ms);
    pause_.async_wait([this](net_error) { accept_next(); });
  });
}

void port_thread::stop_listening() {
  net_error ignored;
  acceptor_.close(ignored);
}

void port_thread::join() {
  context_.stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace greenroom
