#include "actors/cluster/journal_jobs.hpp"

#include <utility>

#include "actors/cluster/stored_ledger.hpp"

namespace greenroom {
namespace {

template <class Work>
std::optional<journal_failure> failure_of(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const journal_error& error) {
    return journal_failure{error.what(), false};
  } catch (const std::exception& error) {
    return journal_failure{error.what(), true};
  }
}

}  // namespace

append_result append_batch(journal& store, std::shared_ptr<const batch> next) {
  append_result result{.attempted = std::move(next)};
  result.failure = failure_of([&] {
    const journal_position position = result.attempted->position;
    const std::string sealed = seal_batch(*result.attempted);
    result.durable = store.append(position, sealed);
    if (result.durable) return;
    const journal_page there = store.read(position);
    result.durable = !there.batches.empty() && there.batches.front() == sealed;
  });
  return result;
}

read_result read_batches(journal& store, journal_position first, format_number newest) {
  read_result result{.first = first};
  result.failure = failure_of([&] {
    const journal_page page = store.read(first);
    result.head = page.head;
    for (journal_position position = first; const std::string& sealed : page.batches) {
      result.batches.push_back(open_batch(sealed, position++, newest));
    }
  });
  return result;
}

load_result load_ledger(journal& store, format_number newest) {
  load_result result;
  result.failure = failure_of([&] {
    store.check_rights();
    const std::vector<snapshot_manifest> manifests = store.manifests();
    if (manifests.empty()) {
      result.loaded = std::make_shared<ledger>();
      return;
    }
    result.loaded = std::make_shared<ledger>(read_snapshot(store, manifests.back(), newest));
  });
  return result;
}

save_result save_ledger(journal& store, const ledger_state& state, std::size_t snapshots_kept) {
  save_result result{.position = state.mark.position};
  result.failure = failure_of([&] {
    store.drop_unfinished(result.position);
    result.size = write_snapshot(store, state);
    const std::vector<snapshot_manifest> manifests = store.manifests();
    if (manifests.size() < snapshots_kept) return;
    const journal_position oldest_kept = manifests[manifests.size() - snapshots_kept].position;
    store.trim(oldest_kept);
    result.is_alone = oldest_kept >= result.position;
  });
  return result;
}

space_result measure_journal(journal& store) {
  space_result result;
  result.failure = failure_of([&] { result.space = store.space(); });
  return result;
}

}  // namespace greenroom
