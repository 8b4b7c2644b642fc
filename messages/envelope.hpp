#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace greenroom {

/// The format of batches, snapshots and link frames that this build writes. It reads older ones.
inline constexpr std::uint16_t format_version = 1;

/// Stored data that is damaged, or from a newer release. Trying again cannot help.
class unreadable_data : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] std::uint64_t checksum(std::string_view bytes);

/// Wraps bytes for storage, as the msgpack array [format version, checksum, zstd frame].
[[nodiscard]] std::string seal(std::string_view content);

/// Gives back all that `seal` was given, or throws `unreadable_data`. Its message starts with
/// `what`, such as "batch 12".
[[nodiscard]] std::string unseal(std::string_view sealed, std::string_view what);

}  // namespace greenroom
