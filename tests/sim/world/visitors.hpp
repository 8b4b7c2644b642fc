#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "tests/promises/history.hpp"
#include "tests/sim/world/sim_world.hpp"

namespace greenroom {

/// How a client goes about its ticket.
struct habits {
  bool follows = false;                 ///< On a socket. Otherwise it uses long polls.
  bool sends_twice = false;             ///< To two nodes at once.
  bool walks_away = false;              ///< It leaves the ticket alone until its lease has run out.
  std::optional<moment> cancels_after;  ///< Even if the create has not been answered by then.
  std::function<void(const seen_hall&)> when_seated;  ///< Called once.
  bool is_fickle = false;  ///< Its players may decline a ready check, or keep silent.
};

/// Clients with one ticket each. They go to any node, repeat a request whose outcome is unknown,
/// stay until they have seen their ticket end, and write all that they see into a history.
class visitors {
public:
  visitors(sim_world& world, history& seen) : world_{world}, seen_{seen} {}

  void arrive(ticket_request request, const habits& way);
  [[nodiscard]] bool all_have_left() const { return busy_ == 0; }

private:
  struct visitor {
    std::string ticket;
    habits way;
    bool is_acknowledged = false;
    bool has_ended = false;
    std::uint32_t version = 0;
    std::string offered;  ///< The ready check that it has seen to.
  };

  /// Gets whether the answer was a definite one.
  using then = std::function<void(bool)>;

  void create(visitor& who);
  void cancel(visitor& who);
  void consider(visitor& who, const std::string& match);
  /// Sends the history's answer of that number.
  void answer(visitor& who, std::size_t number);
  void glance(visitor& who);
  void poll(visitor& who);
  void follow(visitor& who);

  /// Makes one request on a connection of its own, and records the exchange.
  void ask(visitor& who, exchange_seen::kind is, api::operation operation, moment may_wait,
           const then& next, const std::function<void()>& if_taken = {});
  void learn(visitor& who, const seen_ticket& ticket);
  void later(moment delay, void (visitors::*action)(visitor&), visitor& who);
  [[nodiscard]] moment backoff() { return world_.time.between(20ms, 300ms); }

  sim_world& world_;
  history& seen_;
  std::deque<visitor> visitors_;
  std::size_t busy_ = 0;  ///< Requests, sockets and plans that are still open.
};

}  // namespace greenroom
