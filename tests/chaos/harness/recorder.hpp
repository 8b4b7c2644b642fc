#pragma once

#include <greenroom/objects.hpp>

#include "tests/promises/history.hpp"

namespace greenroom {

/// Writes down what a real client is told, in the form that the checkers read.
class recorder {
public:
  explicit recorder(rulebook rules);

  void sending(const ticket_request& request);
  void answered(exchange_seen::kind asked, const std::string& id,
                const client::reply<client::ticket>& answer);
  void pushed(const client::ticket& ticket);
  void vanished(const std::string& id);

  [[nodiscard]] history& seen() { return seen_; }

private:
  [[nodiscard]] moment at(client::clock::time_point time) const;

  client::clock::time_point start_ = client::clock::now();
  history seen_;
};

}  // namespace greenroom
