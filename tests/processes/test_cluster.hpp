#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "tools/local/local_cluster.hpp"

namespace greenroom {

// NOLINTNEXTLINE(bugprone-exception-escape): about the special members of nlohmann::json.
struct api_reply {
  int status = 0;       ///< Zero if no reply came.
  nlohmann::json body;  ///< A string if it is not JSON, or says why no reply came.
  duration retry_after{};
};

/// Real nodes, and calls to them. When a test fails by a REQUIRE or an exception, the end of each
/// node's log is printed.
///
///     test_cluster cluster{{.config = "[modes.duel]", .nodes = 2}};
///     cluster.post(0, "/v1/tickets", ticket);
///     cluster.node(0).kill();
///     CHECK(cluster.get(1, "/v1/tickets/t1").body["state"] == "waiting");
class test_cluster : public local_cluster {
public:
  explicit test_cluster(cluster_plan plan);
  ~test_cluster();

  /// Exactly one request. A null body is left out. Any thread may make a call.
  [[nodiscard]] api_reply call_once(std::size_t index, const std::string& method,
                                    const std::string& path, const nlohmann::json& body = {},
                                    duration timeout = 60s) const;

  // These repeat the request after a 503 or a lost connection, as a client should.
  api_reply get(std::size_t index, const std::string& path) const;
  api_reply post(std::size_t index, const std::string& path, const nlohmann::json& body = {}) const;
  api_reply erase(std::size_t index, const std::string& path) const;

  /// The index of the node that node `asked` takes for the sequencer.
  [[nodiscard]] std::size_t sequencer(std::size_t asked = 0);

  /// Sent with every call, unless it is empty.
  std::string token;

private:
  [[nodiscard]] api_reply insist(std::size_t index, const std::string& method,
                                 const std::string& path, const nlohmann::json& body) const;
};

}  // namespace greenroom
