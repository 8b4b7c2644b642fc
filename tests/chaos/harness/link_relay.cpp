#include "tests/chaos/harness/link_relay.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <vector>

namespace greenroom {
namespace {

constexpr int relay_poll_ms = 20;
constexpr int switched_on = 1;

int new_socket() {
  const int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &switched_on, sizeof switched_on);
  setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &switched_on, sizeof switched_on);
  return made;
}

/// Calls `bind` or `connect` for a port on loopback.
bool on_loopback(int (*call)(int, const sockaddr*, socklen_t), int socket, std::uint16_t port) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

/// One direction of a connection. It never blocks, so a paused node holds up nobody else.
struct link_relay::one_way {
  int from = -1;
  int to = -1;
  std::string held;

  [[nodiscard]] pollfd awaited() const {
    return held.empty() ? pollfd{from, POLLIN} : pollfd{to, POLLOUT};
  }

  /// Returns whether the connection goes on.
  bool pump() {
    if (held.empty()) {
      std::array<char, 65536> bytes;
      const ssize_t got = recv(from, bytes.data(), bytes.size(), MSG_DONTWAIT);
      if (got <= 0) return got < 0 && errno == EAGAIN;
      held.assign(bytes.data(), static_cast<std::size_t>(got));
    }
    const ssize_t sent = send(to, held.data(), held.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) return errno == EAGAIN;
    held.erase(0, static_cast<std::size_t>(sent));
    return true;
  }
};

struct link_relay::pipe_pair {
  pipe_pair(int caller, int callee) : there{caller, callee}, back{callee, caller} {}
  pipe_pair(const pipe_pair&) = delete;
  pipe_pair& operator=(const pipe_pair&) = delete;
  ~pipe_pair() {
    close(there.from);
    close(there.to);
  }

  one_way there;
  one_way back;
};

link_relay::link_relay(std::uint16_t target) : target_{target}, listener_{new_socket()} {
  if (!on_loopback(bind, listener_, port_.number()) || listen(listener_, SOMAXCONN) != 0) {
    throw std::system_error{errno, std::generic_category(), "the relay cannot listen"};
  }
  thread_ = std::jthread{[this](const std::stop_token& stopping) { run(stopping); }};
}

link_relay::~link_relay() {
  thread_ = {};
  close(listener_);
}

void link_relay::run(const std::stop_token& stopping) {
  std::list<pipe_pair> pairs;
  bool listening = true;
  while (!stopping.stop_requested()) {
    const condition now = condition_;
    // Only on a change: a second shutdown would pass itself on to every later connection.
    if (listening != (now != condition::closed)) {
      listening = !listening;
      listening ? listen(listener_, SOMAXCONN) : shutdown(listener_, SHUT_RD);
      pairs.clear();
    }
    std::vector<pollfd> awaited{{listening ? listener_ : -1, POLLIN}};
    if (now == condition::open) {
      pairs.remove_if([](pipe_pair& pair) { return !pair.there.pump() || !pair.back.pump(); });
      for (const pipe_pair& pair : pairs) {
        awaited.insert(awaited.end(), {pair.there.awaited(), pair.back.awaited()});
      }
    }
    poll(awaited.data(), awaited.size(), relay_poll_ms);
    if (awaited.front().revents != 0) accept_one(pairs);
  }
}

void link_relay::accept_one(std::list<pipe_pair>& pairs) {
  const int caller = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  const pipe_pair& pair = pairs.emplace_back(caller, new_socket());
  if (!on_loopback(connect, pair.there.to, target_)) pairs.pop_back();
}

}  // namespace greenroom
