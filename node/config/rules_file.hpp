#pragma once

#include <filesystem>
#include <string_view>

#include "messages/rules.hpp"

namespace greenroom {

/// Reads a configuration. Throws `input_error`, naming the line and the key, for a value that is
/// wrong, a key that is unknown, and a mode that could never make a match.
[[nodiscard]] rulebook parse_rules(std::string_view toml, std::string_view source_name);

/// The same from a file. One that cannot be read is an `input_error` too.
[[nodiscard]] rulebook read_rules(const std::filesystem::path& file);
[[nodiscard]] std::string read_rules_text(const std::filesystem::path& file);

}  // namespace greenroom
