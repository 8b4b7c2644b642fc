#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "messages/fields.hpp"

namespace greenroom {

/// Stored data that is damaged, or from a newer release. Trying again cannot help.
class unreadable_data : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

/// Wraps bytes for storage, as the msgpack array [format version, checksum, zstd frame].
[[nodiscard]] std::string seal(std::string_view content, format_number format = format_version);

/// Gives back all that `seal` was given, or throws `unreadable_data`. Its message starts with
/// `what`, such as "batch 12". A format after `newest` is refused as such.
[[nodiscard]] std::string unseal(std::string_view sealed, std::string_view what,
                                 format_number newest = format_version);

}  // namespace greenroom
