#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "messages/rules.hpp"

namespace greenroom {

/// One thing that a rule asks, such as one attribute of `same`, as an explanation tells it.
struct condition {
  /// What an explanation shows of the ticket. A `value` is that of the `attribute`.
  enum class figure : std::uint8_t { value, rating, ping };

  /// A sentence without its full stop. If there is a `bound`, its present value ends the sentence.
  std::string demand;
  std::string attribute;  ///< That it reads, if any.
  figure shows = figure::value;

  std::optional<widening> bound;
  wait_of usual = wait_of::oldest;  ///< Whose wait counts, unless the bound says.
  std::optional<lapse> lapses;

  /// Takes it out of a mode. Empty if the rule has no key.
  std::function<void(mode_rules&)> lift;
};

using condition_list = std::vector<condition>;

/// The `lift` of an entry of a list, or of a map by attribute.
template <class Entries, class Entry>
[[nodiscard]] auto lift_entry(Entries mode_rules::*key, const Entry& entry) {
  return [key, entry](mode_rules& mode) {
    std::erase_if(mode.*key, [&](const auto& held) { return held == entry; });
  };
}

/// The `lift` of a whole key.
template <class Value>
[[nodiscard]] auto lift_key(Value mode_rules::*key) {
  return [key](mode_rules& mode) { mode.*key = {}; };
}

}  // namespace greenroom
