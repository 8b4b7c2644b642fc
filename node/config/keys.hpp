#pragma once

#include "node/config/printed_keys.hpp"

namespace greenroom {

/// Reads every key of a file's top level, but for `modes`.
[[nodiscard]] rulebook read_top_level(const setting& file);
/// Reads a `[modes.NAME]` table.
[[nodiscard]] mode_rules read_mode(const setting& table);

/// The reverse of each.
[[nodiscard]] printed_keys top_level_keys(const rulebook& book);
[[nodiscard]] printed_keys keys_of_mode(const mode_rules& mode);

}  // namespace greenroom
