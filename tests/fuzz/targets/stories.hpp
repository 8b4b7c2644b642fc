#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "core/ledger/ledger.hpp"

namespace greenroom {

/// The modes `duel`, `squad` and `live`, which between them use nearly every key.
extern const std::string_view fuzzed_rules;

/// A ledger with those rules and one node.
[[nodiscard]] ledger fresh_ledger();

/// Time passes, or the node submits a command.
using story_step = std::variant<duration, command>;

/// Lives of tickets, matches and halls that a fresh ledger takes without a refusal. Between them
/// they have every command.
[[nodiscard]] std::vector<std::vector<story_step>> ledger_stories();

/// The batch that comes next for this ledger, with the step in it.
[[nodiscard]] batch batch_of(const ledger& book, const story_step& step);

}  // namespace greenroom
