#pragma once

#include <string>
#include <vector>

#include "messages/rules.hpp"

namespace greenroom {

/// TOML, with the defaults spelt out, that `parse_rules` reads back as an equal rulebook. It has
/// the allocators' URLs in full, so whatever shows it hides their passwords first.
[[nodiscard]] std::string print_rules(const rulebook& book);

/// One key whose value differs. A mode that only one side has is one such key.
struct rule_difference {
  std::string key;     ///< Such as `modes.duel.window`.
  std::string before;  ///< As TOML, or empty where the key is not set.
  std::string after;

  bool operator==(const rule_difference&) const = default;
};

/// Empty only for equal rulebooks. Fit for a log: of an allocator's URL it shows the scheme, the
/// host and the port, so `before` and `after` are the same where only the rest has changed.
[[nodiscard]] std::vector<rule_difference> differences(const rulebook& before,
                                                       const rulebook& after);

}  // namespace greenroom
