#include "tests/support/wire_client.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr std::size_t has_16_bit_length = 126;
constexpr std::size_t has_64_bit_length = 127;

std::size_t from_big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

std::string to_big_endian(std::size_t number, std::size_t width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

}  // namespace

tcp_client::tcp_client(std::uint16_t port)
    : socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const timeval patience{.tv_sec = 60};
  const int yes = 1;
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int error = errno;
    close(socket_);
    throw std::system_error{error, std::generic_category(), "connect"};
  }
}

tcp_client::~tcp_client() {
  close(socket_);
}

bool tcp_client::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) throw std::runtime_error{"the server does not read"};
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void tcp_client::stop_sending() {
  shutdown(socket_, SHUT_WR);
}

bool tcp_client::fill() {
  std::array<char, 65536> chunk;
  const ssize_t size = recv(socket_, chunk.data(), chunk.size(), 0);
  if (size < 0 && errno == EAGAIN) throw std::runtime_error{"the server says nothing"};
  if (size > 0) received_.append(chunk.data(), size);
  return size > 0;
}

std::string tcp_client::receive(std::size_t size) {
  while (received_.size() < size && fill()) {
  }
  std::string taken = received_.substr(0, size);
  received_.erase(0, size);
  return taken;
}

std::string tcp_client::receive_through(std::string_view delimiter) {
  while (received_.find(delimiter) == std::string::npos) {
    if (!fill()) return {};
  }
  return receive(received_.find(delimiter) + delimiter.size());
}

std::string request_text(std::string_view method, std::string_view target, std::string_view body,
                         std::string_view headers) {
  return fmt::format("{} {} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n{}\r\n{}", method,
                     target, body.size(), headers, body);
}

wire_response receive_response(tcp_client& connection, bool has_body) {
  const auto next_line = [&] {
    return std::string{absl::StripAsciiWhitespace(connection.receive_through("\r\n"))};
  };
  const std::string start = next_line();
  if (start.empty()) return {};
  wire_response response{.status = std::stoi(start.substr(start.find(' ')))};
  for (std::string line = next_line(); !line.empty(); line = next_line()) {
    const std::size_t colon = line.find(": ");
    response.headers[absl::AsciiStrToLower(line.substr(0, colon))] = line.substr(colon + 2);
  }
  if (has_body && response.headers.contains("content-length")) {
    const std::string body = connection.receive(std::stoul(response.headers["content-length"]));
    response.body = nlohmann::json::parse(body, nullptr, false);
  }
  return response;
}

wire_response send_once(std::uint16_t port, std::string_view request) {
  tcp_client connection{port};
  connection.send(request);
  return receive_response(connection);
}

socket_client::socket_client(std::uint16_t port, opcode speaks, std::string_view headers)
    : connection_{port}, speaks_{speaks} {
  connection_.send(fmt::format(
      "GET /v1/ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{}\r\n",
      headers));
  upgrade_ = receive_response(connection_);
}

bool socket_client::send_frame(opcode kind, std::string_view payload) {
  constexpr std::size_t top_bit = 0x80;  // "Final" in the first byte, and "masked" in the second.
  std::string bytes = to_big_endian(top_bit | static_cast<std::size_t>(kind), 1);
  if (payload.size() < has_16_bit_length) {
    bytes += to_big_endian(top_bit | payload.size(), 1);
  } else if (payload.size() <= UINT16_MAX) {
    bytes += to_big_endian(top_bit | has_16_bit_length, 1) + to_big_endian(payload.size(), 2);
  } else {
    bytes += to_big_endian(top_bit | has_64_bit_length, 1) + to_big_endian(payload.size(), 8);
  }
  const std::string mask_of_zeros(4, '\0');
  return connection_.send(bytes.append(mask_of_zeros).append(payload));
}

std::optional<socket_client::frame> socket_client::receive_frame() {
  const std::string head = connection_.receive(2);
  if (head.size() < 2) return std::nullopt;
  std::size_t size = from_big_endian(head.substr(1));
  if (size >= has_16_bit_length) {
    size = from_big_endian(connection_.receive(size == has_16_bit_length ? 2 : 8));
  }
  frame whole{static_cast<opcode>(head[0] & 0x0F), connection_.receive(size)};
  return whole.payload.size() == size ? std::optional{whole} : std::nullopt;
}

void socket_client::send(const nlohmann::json& message) {
  std::string payload;
  if (speaks_ == opcode::text) {
    payload = message.dump();
  } else {
    nlohmann::json::to_msgpack(message, payload);
  }
  send_frame(speaks_, payload);
}

void socket_client::receive_messages() {
  const auto next = receive_frame();
  if (!next || next->kind == opcode::close) throw std::runtime_error{"the socket is closed"};
  if (next->kind == opcode::ping) {
    send_frame(opcode::pong, next->payload);
    return;
  }
  if (next->kind != speaks_) throw std::runtime_error{"a frame is in the other encoding"};
  const auto content = speaks_ == opcode::text ? nlohmann::json::parse(next->payload)
                                               : nlohmann::json::from_msgpack(next->payload);
  if (content.is_array()) {
    messages_.insert(messages_.end(), content.begin(), content.end());
  } else {
    messages_.push_back(content);
  }
}

nlohmann::json socket_client::receive() {
  while (messages_.empty()) receive_messages();
  nlohmann::json message = messages_.front();
  messages_.pop_front();
  return message;
}

nlohmann::json socket_client::call(const std::string& op, const nlohmann::json& body) {
  const std::string id = fmt::format("call-{}", ++calls_);
  send({{"id", id}, {"op", op}, {"body", body}});
  for (;; receive_messages()) {
    const auto found = std::ranges::find_if(messages_, [&](const nlohmann::json& message) {
      return message.contains("id") && message["id"] == id;
    });
    if (found == messages_.end()) continue;
    nlohmann::json reply = *found;
    messages_.erase(found);
    return reply;
  }
}

int socket_client::close_code() {
  while (const auto next = receive_frame()) {
    if (next->kind != opcode::close) continue;
    send_frame(opcode::close, next->payload);
    return static_cast<int>(from_big_endian(next->payload.substr(0, 2)));
  }
  return 0;
}

}  // namespace greenroom
