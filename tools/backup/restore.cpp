#include "tools/backup/restore.hpp"

#include "actors/cluster/stored_ledger.hpp"
#include "node/system/input_error.hpp"
#include "tools/backup/backup_file.hpp"
#include "tools/backup/retrying.hpp"

namespace greenroom {
namespace {

/// The first batch is the claim: of two restores, or a restore and a node, only one gets it.
bool claim_empty_journal(journal& store, const ledger_state& restored) {
  // The cursor's term is random, so no other restore writes the same bytes.
  const node_token author{restored.events.terms.cursor_at(event_id{UINT64_MAX}).term};
  const std::string claim = seal_batch(
      {.position = 1, .author = author, .format = restored.format, .begins_restore = true});
  return retrying([&] {
    if (!store.manifests().empty()) return false;
    if (store.append(1, claim)) return true;
    const journal_page there = store.read(1);
    return !there.batches.empty() && there.batches.front() == claim;
  });
}

}  // namespace

void start_journal_from(journal& store, const ledger_state& restored) {
  if (!claim_empty_journal(store, restored)) {
    throw input_error{
        "the journal is not empty, and was left as it is. Name a new file, or a new prefix"};
  }
  retrying([&] { return write_snapshot(store, restored); });
  const ledger_state stored =
      retrying([&] { return read_snapshot(store, store.manifests().at(0)); });
  if (stored.mark.position == 1 && fingerprint_of(stored) != fingerprint_of(restored)) {
    throw std::runtime_error{"the journal did not read back as it was written. Do not use it"};
  }
}

}  // namespace greenroom
