#pragma once

#include <stdexcept>
#include <string>

#include "node/system/http_client.hpp"
#include "node/system/printable.hpp"

namespace greenroom {

/// The flags that the operators' commands share.
struct operator_options {
  std::string url = "http://127.0.0.1:7400";  ///< The scheme may be left out.
  std::string token;
  std::string ca;
  bool json = false;
};

/// The value of --token, without the space that pasting adds. Throws `input_error`.
[[nodiscard]] std::string read_token_flag(const std::string& text);

/// A node answered, with an error that is not the request's fault.
class refused_call : public std::runtime_error {
public:
  refused_call(int answered, const std::string& message)
      : runtime_error{message}, status{answered} {}
  int status;
};

/// Calls one node's API with the given token, or else with one minted from GREENROOM_SECRET.
class operator_client {
public:
  explicit operator_client(const operator_options& options);

  /// The JSON of a 200. A 503 is tried again for a few seconds, which rides out a takeover. Any
  /// other outcome throws, with the node's own message: `input_error` if the request was at fault,
  /// and otherwise `refused_call` if the node answered. `body` is JSON.
  [[nodiscard]] std::string call(const std::string& method, const std::string& path,
                                 const std::string& body = {});

private:
  [[nodiscard]] http_reply send(const std::string& method, const std::string& path,
                                const std::string& body);

  std::string url_;
  std::string token_;
  http_client http_;
};

}  // namespace greenroom
