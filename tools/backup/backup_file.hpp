#pragma once

// A backup is one line of text, "Greenroom backup LAYOUT SIZE CHECKSUM", and then SIZE bytes of
// msgpack: when it was made, and the sealed parts of one snapshot.

#include <chrono>
#include <filesystem>

#include "core/ledger/ledger_state.hpp"

namespace greenroom {

struct backup {
  std::chrono::sys_seconds made_at;
  ledger_state state;
};

/// Throws `input_error` if a backup cannot go there: the folder is missing, or the name is that of
/// something other than a backup.
void check_backup_target(const std::filesystem::path& file);

/// The file, which only its owner can read, appears once it is on disk and has been read back as
/// the same state. An earlier backup of that name stays until then.
void write_backup(const std::filesystem::path& file, const backup& content);

/// Throws `input_error`, which says whether the file is no backup, cut short, damaged or newer.
[[nodiscard]] backup read_backup(const std::filesystem::path& file);

/// Equal for equal states.
[[nodiscard]] std::uint64_t fingerprint_of(const ledger_state& state);

}  // namespace greenroom
