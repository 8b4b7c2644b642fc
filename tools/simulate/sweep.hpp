#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "messages/rules.hpp"

namespace greenroom {

/// The same rules with one key at several values.
struct rules_sweep {
  static constexpr std::size_t most_values = 32;

  struct step {
    std::string value;
    rulebook book;
  };

  std::string key;
  std::vector<step> steps;

  /// Numbers and durations rise. Words, such as the `false` that lifts a limit, follow as given.
  void sort();
};

/// Reads "KEY=VALUE,VALUE,...". KEY is a whole key, such as `modes.duel.window.step`, or a mode's,
/// such as `window.step`, which is then set in those of `modes` that have it. Throws `input_error`,
/// as for a value that a configuration could not have.
[[nodiscard]] rules_sweep plan_sweep(const rulebook& book, const std::set<std::string>& modes,
                                     const std::string& text);

}  // namespace greenroom
