#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "messages/ids.hpp"
#include "messages/rules.hpp"

namespace greenroom {

struct queue_name {
  std::string mode;
  std::string region;

  auto operator<=>(const queue_name&) const = default;
  GREENROOM_FIELDS(mode, region)
};

/// The queues that a cluster with these rules runs.
[[nodiscard]] std::vector<queue_name> queues_for(const rulebook& rules);

/// One version of the cluster's rules, and the queues that they call for.
struct rules_in_force {
  std::uint32_t version = 0;  ///< Zero until the journal has rules.
  rulebook book;
  std::map<queue_name, queue_id> queues;

  GREENROOM_FIELDS(version, book, queues)
};

/// One ownership of a queue. A change of owner, of rules or of its state makes a new one, with a
/// new epoch.
struct queue_assignment {
  queue_id id{};
  queue_epoch epoch{};
  queue_name name;
  std::shared_ptr<const rules_in_force> rules;
  bool is_paused = false;

  [[nodiscard]] const mode_rules& mode() const { return rules->book.modes.at(name.mode); }
};

}  // namespace greenroom
