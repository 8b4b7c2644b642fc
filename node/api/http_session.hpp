#pragma once

#include <functional>
#include <optional>

#include "node/api/http_messages.hpp"
#include "node/api/operations.hpp"
#include "node/api/request_target.hpp"
#include "node/api/switchboard.hpp"

namespace greenroom {

inline constexpr std::string_view socket_path = "/v1/ws";

/// The API on one HTTP connection, one request at a time.
class http_session final : public client_session {
public:
  /// `respond` gets each request's one response, perhaps before `handle` returns.
  http_session(switchboard& board, std::function<void(http_response)> respond);

  void handle(const http_request& request);
  void take(const delivery& delivered) override;

  [[nodiscard]] bool is_polling() const { return open_ && open_->long_poll; }

  /// Answers a long poll now, as unavailable. The connection must then be closed.
  void wind_down();

private:
  struct open_call {
    bool long_poll = false;
    bool readiness = false;
  };

  void route(const http_request& request);
  void start(const operation_spec& spec, const std::string& id, const request_target& target,
             std::string_view body);

  std::function<void(http_response)> respond_;
  std::optional<open_call> open_;
};

}  // namespace greenroom
