#pragma once

// Clients that share no code with the server, and can send what no library would.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace greenroom {

/// A blocking TCP connection to loopback. A call that gets nowhere for a minute throws.
class tcp_client {
public:
  /// Throws `std::system_error` if it is refused.
  explicit tcp_client(std::uint16_t port);
  tcp_client(const tcp_client&) = delete;
  tcp_client& operator=(const tcp_client&) = delete;
  ~tcp_client();

  /// False if the server has hung up.
  bool send(std::string_view bytes);
  void stop_sending();

  /// Fewer only if the server hangs up first.
  std::string receive(std::size_t size);
  /// All that comes until the server hangs up.
  std::string receive_rest() { return receive(SIZE_MAX); }
  /// Up to and with the delimiter, or nothing if the server hangs up first.
  std::string receive_through(std::string_view delimiter);

private:
  bool fill();

  int socket_;
  std::string received_;
};

// NOLINTNEXTLINE(bugprone-exception-escape): a null nlohmann::json is made without throwing.
struct wire_response {
  int status = 0;                              ///< Zero if the server hung up instead.
  std::map<std::string, std::string> headers;  ///< By their names in lower case.
  nlohmann::json body;
};

/// `headers` are whole lines, each with its CRLF.
[[nodiscard]] std::string request_text(std::string_view method, std::string_view target,
                                       std::string_view body = {}, std::string_view headers = {});
wire_response receive_response(tcp_client& connection, bool has_body = true);

/// One request on a connection of its own.
wire_response send_once(std::uint16_t port, std::string_view request);

class socket_client {
public:
  enum class opcode : std::uint8_t { text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

  struct frame {
    opcode kind{};
    std::string payload;
  };

  /// Speaks JSON in text frames, or msgpack in binary ones.
  socket_client(std::uint16_t port, opcode speaks, std::string_view headers = {});

  /// The answer to the request for an upgrade.
  [[nodiscard]] const wire_response& upgrade() const { return upgrade_; }

  bool send_frame(opcode kind, std::string_view payload);
  /// Empty if the server has hung up.
  std::optional<frame> receive_frame();

  void send(const nlohmann::json& message);
  /// The next message, whether it came alone or in an array. Answers pings. Throws at a close, and
  /// at a frame in the other encoding.
  nlohmann::json receive();

  /// Sends a request and returns its reply. Messages that came before it are kept for `receive`.
  nlohmann::json call(const std::string& op, const nlohmann::json& body = nlohmann::json::object());

  /// Skips to the server's close frame, and returns its code. Zero if it hangs up without one.
  int close_code();

private:
  void receive_messages();

  tcp_client connection_;
  opcode speaks_;
  wire_response upgrade_;
  std::deque<nlohmann::json> messages_;
  int calls_ = 0;
};

}  // namespace greenroom
