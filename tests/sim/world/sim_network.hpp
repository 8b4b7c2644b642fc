#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>

#include "actors/ports/links.hpp"
#include "tests/sim/world/agenda.hpp"

namespace greenroom {

/// Links between numbered machines that behave as TCP does. A machine's address is its number.
/// Frames cross in their msgpack form.
class sim_network {
public:
  /// One process's use of the network. It does nothing once it is unplugged.
  class socket final : public links {
  public:
    socket(sim_network& network, std::size_t machine) : network_{network}, machine_{machine} {}
    link_id dial(const std::string& address) override;
    void send(link_id link, const link_frame& frame) override;
    void close(link_id link) override;

  private:
    friend sim_network;
    sim_network& network_;
    std::size_t machine_;
    link_listener* listener_ = nullptr;
  };

  explicit sim_network(agenda& time) : time_{time} {}

  void plug_in(socket& process, link_listener& listener);
  /// When a process dies, its machine closes its links and refuses dials. When the machine dies
  /// too, its peers hear nothing.
  void unplug(socket& process, bool machine_is_dead);

  /// Nothing gets from one machine to the other, in that direction, until then.
  void block(std::size_t from, std::size_t to, moment until);
  void slow_down(std::size_t from, std::size_t to, moment delay, moment until);
  /// Breaks a machine's links, and loses what is on its way over them.
  void cut_links_of(std::size_t machine);

  /// Until then, commits turn into releases, or into nothing, on their way to the sequencer. That
  /// stands for a reservation that falls through, and for a coordinator that dies half way.
  void spoil_commits(moment until) { spoil_commits_until_ = until; }

private:
  struct end {
    std::size_t machine = 0;
    socket* process = nullptr;  ///< Null once this end is closed.
    moment last_arrival{};
  };
  struct connection {
    std::array<end, 2> ends;  ///< By `link_side`.
    bool is_cut = false;
  };
  struct route {
    moment blocked_until{};
    moment delay{};
    moment slow_until{};
  };

  link_id connect(socket& from, std::size_t to);
  void carry(link_id link, const socket& from, const link_frame& frame);
  void hang_up(link_id link, const socket& from);
  void report_closed(link_id link, link_side side, link_end how);
  [[nodiscard]] moment arrival(connection& over, link_side at);
  [[nodiscard]] connection* open_at(link_id link, const socket& process, link_side& far_side);
  [[nodiscard]] submission with_spoilt_commits(submission sent);

  agenda& time_;
  std::map<std::size_t, socket*> listening_;
  std::map<std::size_t, bool> is_dead_;
  std::map<std::pair<std::size_t, std::size_t>, route> routes_;
  std::map<link_id, connection> connections_;
  link_id last_link_{};
  moment spoil_commits_until_{};
};

}  // namespace greenroom
