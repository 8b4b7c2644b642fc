#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/chaos/harness/chaos_cluster.hpp"

namespace greenroom {

/// Brings faults upon a cluster that is on etcd or PostgreSQL, and has relays. The seed fixes which
/// faults come, whom they strike and how long they last; real processes add timing of their own.
class fault_injector {
public:
  fault_injector(chaos_cluster& cluster, std::uint64_t seed);

  /// Deals every kind of fault once before any comes again. Up to three strike at once: one on the
  /// nodes, one on the store and one on the network. The cluster has to recover after each such
  /// round.
  void inject(std::size_t faults);

  [[nodiscard]] std::size_t kinds() const { return kinds_.size(); }
  /// How often each kind has struck.
  [[nodiscard]] const std::map<std::string, std::size_t>& tally() const { return tally_; }

private:
  enum class layer : std::uint8_t { nodes, store, network };
  enum class victims : std::uint8_t { sequencer, other_node, any_one, any_two, all };
  using action = std::function<void(std::size_t victim)>;

  struct fault {
    std::string name;
    layer strikes{};
    victims whom{};
    action begin;
    action end;
  };

  [[nodiscard]] std::vector<fault> faults_of_store();
  [[nodiscard]] std::vector<const fault*> deal(std::size_t most);
  [[nodiscard]] std::vector<std::size_t> choose(victims whom, std::size_t sequencer);
  void run_round(const std::vector<const fault*>& round);
  void wait_up_to(duration longest);

  chaos_cluster& cluster_;
  std::mt19937_64 random_;
  std::vector<fault> kinds_;
  std::vector<const fault*> deck_;
  std::map<std::string, std::size_t> tally_;
};

}  // namespace greenroom
