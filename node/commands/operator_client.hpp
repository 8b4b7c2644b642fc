#pragma once

#include <string>

#include "node/system/http_client.hpp"

namespace greenroom {

/// The flags that the operators' commands share.
struct operator_options {
  std::string url = "http://127.0.0.1:7400";  ///< The scheme may be left out.
  std::string token;
  std::string ca;
  bool json = false;
};

/// Calls one node's API with the given token, or else with one minted from GREENROOM_SECRET.
class operator_client {
public:
  explicit operator_client(const operator_options& options);

  /// The JSON of a 200. A 503 is tried again for a few seconds, which rides out a takeover. Any
  /// other outcome throws, with the node's own message: `input_error` if the request was at fault.
  [[nodiscard]] std::string call(const std::string& method, const std::string& path);

private:
  [[nodiscard]] http_reply send(const std::string& method, const std::string& path);

  std::string url_;
  std::string token_;
  http_client http_;
};

/// Text from a node, with '?' for each control character, so that it cannot steer the terminal.
[[nodiscard]] std::string printable(std::string text);

}  // namespace greenroom
