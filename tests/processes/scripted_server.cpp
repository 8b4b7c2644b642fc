#include "tests/processes/scripted_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace greenroom {

void scripted_call::reply(int status, std::string_view content) {
  replied_ = send(fmt::format("HTTP/1.1 {} Scripted\r\nContent-Length: {}\r\n\r\n{}", status,
                              content.size(), content));
}

bool scripted_call::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool scripted_call::stall(duration length) const {
  pollfd closing{.fd = socket_, .events = POLLRDHUP};
  return poll(&closing, 1, static_cast<int>(length.count())) == 0;
}

bool scripted_call::read() {
  const auto read_more = [&] {
    std::array<char, 16384> part{};
    const ssize_t size = recv(socket_, part.data(), part.size(), 0);
    if (size > 0) body.append(part.data(), static_cast<std::size_t>(size));
    return size > 0;
  };
  while (body.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return false;
  }
  const std::string head = body.substr(0, body.find("\r\n\r\n"));
  body.erase(0, head.size() + 4);
  const std::vector<std::string> lines = absl::StrSplit(head, "\r\n");
  target = std::vector<std::string>{absl::StrSplit(lines.front(), ' ')}.at(1);
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::size_t colon = lines[index].find(": ");
    headers[absl::AsciiStrToLower(lines[index].substr(0, colon))] = lines[index].substr(colon + 2);
  }
  const std::size_t length = std::stoul("0" + headers["content-length"]);
  while (body.size() < length) {
    if (!read_more()) return false;
  }
  return true;
}

scripted_server::scripted_server(std::function<void(scripted_call&)> script)
    : script_{std::move(script)}, listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const int yes = 1;
  setsockopt(listener_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const sockaddr_in place{
      .sin_family = AF_INET, .sin_port = htons(port_.number()), .sin_addr{htonl(INADDR_LOOPBACK)}};
  if (bind(listener_, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0 ||
      listen(listener_, SOMAXCONN) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot listen on " + address()};
  }
  acceptor_ = std::thread{[this] { accept_all(); }};
}

scripted_server::~scripted_server() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

void scripted_server::accept_all() {
  std::list<connection> connections;
  const auto end = [](connection& open) {
    shutdown(open.socket, SHUT_RDWR);
    open.thread.join();
    close(open.socket);
    return true;
  };
  for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    connections.remove_if([&](connection& open) { return open.has_ended && end(open); });
    connection& added = connections.emplace_back();
    added.socket = socket;
    added.thread = std::thread{[this, &added] { serve(added); }};
  }
  connections.remove_if(end);
}

void scripted_server::serve(connection& open) const {
  for (bool stays_open = true; stays_open;) {
    scripted_call call{open.socket};
    if (call.read()) script_(call);
    stays_open = call.replied_;
  }
  shutdown(open.socket, SHUT_RDWR);
  open.has_ended = true;
}

}  // namespace greenroom
