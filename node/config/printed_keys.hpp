#pragma once

// The reverse of mode_keys.hpp: rules as the keys and values of a file.

#include <string>
#include <string_view>
#include <vector>

#include "messages/rules.hpp"

namespace greenroom {

struct printed_key {
  std::string key;  ///< Dotted, where the value lies in a table of its own.
  std::string value;
  std::string public_value;  ///< Set if `value` may hold credentials.
};

using printed_keys = std::vector<printed_key>;

/// A name as TOML needs it for a key: in quotes unless it is plain.
[[nodiscard]] std::string toml_key(std::string_view name);

/// Every key that has a value, but for the modes.
[[nodiscard]] printed_keys top_level_keys(const rulebook& book);
[[nodiscard]] printed_keys keys_of_mode(const mode_rules& mode);

}  // namespace greenroom
