#include "tests/chaos/harness/steady_caller.hpp"

#include <fmt/format.h>

#include "tests/processes/eventually.hpp"

namespace greenroom {

api_reply ask_until_answered(const test_cluster& nodes, std::mt19937_64& random,
                             const std::string& method, const std::string& path,
                             const nlohmann::json& body, duration timeout) {
  api_reply reply;
  const auto is_answered = [&] {
    reply = nodes.call_once(random() % nodes.size(), method, path, body, timeout);
    return reply.status != 0 && reply.status != 503;
  };
  if (eventually(is_answered, 3min, 50ms)) return reply;
  throw std::runtime_error{
      fmt::format("no node answers {} {}: {}", method, path, reply.body.dump())};
}

api_reply steady_caller::ask(const std::string& method, const std::string& path, const json& body) {
  return ask_until_answered(nodes_, random_, method, path, body, 1s);
}

nlohmann::json steady_caller::insist(const std::string& method, const std::string& path,
                                     const json& body) {
  const api_reply reply = ask(method, path, body);
  expect(reply.status / 100 == 2, path + " was refused: " + reply.body.dump());
  return reply.body;
}

nlohmann::json steady_caller::twice(const std::string& method, const std::string& path,
                                    const json& body) {
  json first = insist(method, path, body);
  expect(insist(method, path, body).at("id") == first.at("id"), "a repeat differs: " + path);
  return first;
}

nlohmann::json steady_caller::next_state_of(const json& ticket) {
  json next =
      insist("GET", fmt::format("/v1/tickets/{}?wait=0.5&after_version={}",
                                ticket.at("id").get<std::string>(), ticket.at("version").dump()));
  expect(!next.contains("reason"), "a ticket ended: " + next.dump());
  return next;
}

}  // namespace greenroom
