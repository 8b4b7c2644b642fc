#pragma once

#include <map>
#include <mutex>
#include <random>
#include <set>
#include <string>

#include "tests/chaos/harness/tripwire.hpp"
#include "tests/processes/scripted_server.hpp"

namespace greenroom {

/// A webhook that is slow, fails 30% of its calls, and loses the reply to another 10%. Like Agones,
/// it allocates a new server for a repeated call, so only the cluster can keep a match to one.
class flaky_allocator {
public:
  flaky_allocator(tripwire& wire, std::uint64_t seed) : wire_{wire}, random_{seed} {}

  [[nodiscard]] std::string url() const { return server_.url(); }

  /// The ids of all servers that it has allocated, by match.
  [[nodiscard]] std::map<std::string, std::set<std::string>> allocated();
  /// How often each thing has become of a call.
  [[nodiscard]] std::map<std::string, std::size_t> tally();

private:
  void answer(scripted_call& call);

  tripwire& wire_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::size_t calls_ = 0;
  std::map<std::string, std::set<std::string>> allocated_;
  std::map<std::string, std::size_t> tally_;
  scripted_server server_{[this](scripted_call& call) { answer(call); }};
};

}  // namespace greenroom
