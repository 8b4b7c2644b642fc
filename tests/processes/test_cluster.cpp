#include "tests/processes/test_cluster.hpp"

#include <exception>
#include <iostream>
#include <utility>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"

namespace greenroom {

test_cluster::test_cluster(cluster_plan plan)
    : local_cluster{greenroom_program(), std::move(plan)} {}

test_cluster::~test_cluster() {
  constexpr std::size_t shown_lines = 40;
  if (std::uncaught_exceptions() == 0) return;
  for (std::size_t index = 0; index < size(); ++index) {
    std::cerr << "--- the log of " << node(index).name() << '\n' << node(index).log(shown_lines);
  }
}

api_reply test_cluster::call_once(std::size_t index, const std::string& method,
                                  const std::string& path, const nlohmann::json& body,
                                  duration timeout) const {
  thread_local http_client http;
  http_call call{.method = method,
                 .url = url(index) + path,
                 .body = body.is_null() ? "" : body.dump(),
                 .timeout = timeout};
  if (!token.empty()) call.headers.push_back("Authorization: Bearer " + token);
  try {
    const http_reply reply = http.send(call);
    api_reply parsed{.status = reply.status, .retry_after = reply.retry_after};
    parsed.body = nlohmann::json::parse(reply.body, nullptr, false);
    if (parsed.body.is_discarded()) parsed.body = reply.body;
    return parsed;
  } catch (const http_error& error) {
    return {.body = error.what()};
  }
}

api_reply test_cluster::insist(std::size_t index, const std::string& method,
                               const std::string& path, const nlohmann::json& body) const {
  constexpr int unavailable = 503;
  api_reply reply;
  const bool answered = eventually([&] {
    reply = call_once(index, method, path, body);
    return reply.status != 0 && reply.status != unavailable;
  });
  if (!answered) throw std::runtime_error{method + ' ' + path + " failed: " + reply.body.dump()};
  return reply;
}

api_reply test_cluster::get(std::size_t index, const std::string& path) const {
  return insist(index, "GET", path, {});
}

api_reply test_cluster::post(std::size_t index, const std::string& path,
                             const nlohmann::json& body) const {
  return insist(index, "POST", path, body);
}

api_reply test_cluster::erase(std::size_t index, const std::string& path) const {
  return insist(index, "DELETE", path, {});
}

std::size_t test_cluster::sequencer(std::size_t asked) {
  const std::string name = get(asked, "/v1/cluster").body.at("sequencer");
  for (std::size_t index = 0; index < size(); ++index) {
    if (node(index).name() == name) return index;
  }
  throw std::runtime_error{"the sequencer is not one of the nodes: " + name};
}

}  // namespace greenroom
