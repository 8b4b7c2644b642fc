#pragma once

// Batches and snapshots as a journal holds them. These throw `unreadable_data` for what is damaged
// or of a format after `newest`, and let the journal's own errors through.

#include <functional>
#include <string>
#include <string_view>

#include "actors/ports/journal.hpp"
#include "core/ledger/ledger_state.hpp"
#include "messages/batch.hpp"

namespace greenroom {

[[nodiscard]] std::string seal_batch(const batch& next);
[[nodiscard]] batch open_batch(std::string_view sealed, journal_position position,
                               format_number newest = format_version);

/// Hands over a snapshot's parts, sealed. Returns its size before compression.
std::size_t seal_snapshot(const ledger_state& state,
                          const std::function<void(const std::string&)>& take_part);

/// Stores the parts and then the manifest. Returns the same.
std::size_t write_snapshot(journal& store, const ledger_state& state);
[[nodiscard]] ledger_state read_snapshot(journal& store, const snapshot_manifest& manifest,
                                         format_number newest = format_version);

/// Decodes a snapshot's parts, unsealed and joined. `name` says where they are from.
[[nodiscard]] ledger_state open_snapshot(std::string_view content, const std::string& name);

}  // namespace greenroom
