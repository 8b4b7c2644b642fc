#include "core/rules_in_force.hpp"

namespace greenroom {

std::vector<queue_name> queues_for(const rulebook& rules) {
  std::vector<queue_name> names;
  for (const auto& [name, mode] : rules.modes) {
    for (const std::string& region : mode.regions) names.push_back({name, region});
  }
  return names;
}

}  // namespace greenroom
