#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <mutex>

namespace greenroom {

class exposition;

/// What one process counts of its own work. Any thread may count, and expose.
class node_meters {
public:
  enum class kind : std::uint8_t { gauge, counter };

  /// `operation` becomes a label, so it must be one of a fixed set of names that live as long as
  /// the program, and never a client's text. Leave out `took` where it means nothing, as in a long
  /// poll.
  void count_request(std::string_view operation, unsigned status,
                     std::optional<std::chrono::nanoseconds> took);

  /// Adds a figure that something else keeps. `read` is called at each scrape.
  void watch(std::string name, std::string help, kind is, std::function<double()> read);

  /// Adds all of that, and the process's use of memory and time.
  void expose(exposition& out) const;

private:
  static constexpr std::array bounds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                     0.1,   0.25,   0.5,   1.0,  2.5};

  struct requests {
    std::map<unsigned, std::uint64_t> by_status;
    std::array<std::uint64_t, bounds.size() + 1> by_time{};
    double seconds = 0;
  };

  struct watched {
    std::string name;
    std::string help;
    kind is{};
    std::function<double()> read;
  };

  void expose_requests(exposition& out) const;

  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  absl::flat_hash_map<std::string_view, requests> requests_;
  std::vector<watched> watched_;
  mutable std::mutex mutex_;  ///< For the requests.
};

}  // namespace greenroom
