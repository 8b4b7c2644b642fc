#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <string>
#include <thread>

#include "tools/local/reserved_port.hpp"

namespace greenroom {

/// Carries TCP connections to one port on loopback, until it is told to fail them. A node that
/// advertises the relay's address can be cut off from the nodes that dial it.
class link_relay {
public:
  enum class condition : std::uint8_t {
    open,
    closed,  ///< Connections end, and new ones are refused.
    silent,  ///< Nothing gets through, and nobody is told. What was held arrives later.
  };

  explicit link_relay(std::uint16_t target);
  link_relay(const link_relay&) = delete;
  link_relay& operator=(const link_relay&) = delete;
  ~link_relay();

  [[nodiscard]] std::string address() const { return port_.address(); }
  void set(condition wanted) { condition_ = wanted; }

private:
  struct one_way;
  struct pipe_pair;

  void run(const std::stop_token& stopping);
  void accept_one(std::list<pipe_pair>& pairs);

  std::uint16_t target_;
  reserved_port port_;
  int listener_;
  std::atomic<condition> condition_ = condition::open;
  std::jthread thread_;
};

}  // namespace greenroom
