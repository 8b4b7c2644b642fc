#pragma once

#include <functional>
#include <map>
#include <optional>

#include "actors/ports/clients.hpp"
#include "tests/sim/world/agenda.hpp"

namespace greenroom {

/// The clients' connections to one process. Whatever crosses one takes a little time, in order.
class sim_clients final : public clients {
public:
  /// Gets nothing if the connection closed before the reply came.
  using on_reply = std::function<void(std::optional<delivery>)>;
  /// Gets nothing when the node has closed the connection.
  using on_push = std::function<void(std::optional<client_view>)>;

  explicit sim_clients(agenda& time) : time_{time} {}

  void plug_in(client_listener& gateway) { gateway_ = &gateway; }
  /// Closes every connection, and each that is made from now on.
  void unplug();

  [[nodiscard]] client_id connect(on_push pushed = {});
  void call(client_id client, api::operation operation, on_reply replied, std::string player = {});
  /// Its calls end with no reply. Safe to repeat.
  void disconnect(client_id client);

  void deliver(std::vector<delivery> deliveries) override;

private:
  struct connection {
    on_push pushed;
    std::map<std::uint64_t, on_reply> calls;
  };

  void arrive(const delivery& sent);
  void close_from_node(client_id client);
  void to_gateway(std::function<void(client_listener&)> action);
  [[nodiscard]] moment next_after(moment& last);

  agenda& time_;
  client_listener* gateway_ = nullptr;
  std::map<client_id, connection> connections_;
  client_id last_client_{};
  std::uint64_t last_call_ = 0;
  moment last_inward_{};
  moment last_outward_{};
};

}  // namespace greenroom
