#pragma once

// What a node does with its journal. Each job blocks, so it runs on a `journal_worker`, and so does
// the packing and unpacking. None throws.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/ports/journal.hpp"
#include "core/ledger/ledger.hpp"
#include "messages/batch.hpp"

namespace greenroom {

struct journal_failure {
  std::string message;
  bool is_final = false;  ///< The data is damaged or too new, so trying again cannot help.
};

struct append_result {
  std::shared_ptr<const batch> attempted;
  bool durable = false;  ///< If not, and there is no failure, someone else has the position.
  std::optional<journal_failure> failure;
};

/// Safe to repeat after a failure: it recognises its own batch.
[[nodiscard]] append_result append_batch(journal& store, std::shared_ptr<const batch> next);

struct read_result {
  journal_position first = 0;
  journal_position head = 0;
  std::vector<batch> batches;
  std::optional<journal_failure> failure;
};

[[nodiscard]] read_result read_batches(journal& store, journal_position first,
                                       format_number newest);

struct load_result {
  std::shared_ptr<ledger> loaded;  ///< From the newest snapshot. Empty if the journal has none.
  std::optional<journal_failure> failure;
};

[[nodiscard]] load_result load_ledger(journal& store, format_number newest);

struct save_result {
  journal_position position = 0;
  std::size_t size = 0;  ///< Before compression.
  std::optional<journal_failure> failure;
  bool is_alone = false;  ///< All that came before it has been trimmed.
};

/// Drops what earlier tries left unfinished, writes a snapshot, and trims below the oldest of those
/// that are kept. With two, a node that is a little behind, or is loading the older, still finds
/// what it needs.
[[nodiscard]] save_result save_ledger(journal& store, const ledger_state& state,
                                      std::size_t snapshots_kept);

struct space_result {
  journal_space space;
  std::optional<journal_failure> failure;
};

[[nodiscard]] space_result measure_journal(journal& store);

}  // namespace greenroom
