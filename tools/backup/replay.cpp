#include "tools/backup/replay.hpp"

#include <optional>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "actors/cluster/recent_marks.hpp"
#include "actors/cluster/stored_ledger.hpp"
#include "core/ledger/ledger.hpp"
#include "messages/envelope.hpp"

namespace greenroom {
namespace {

struct replay_stop {
  journal_position last_good = 0;
  std::string why;
};

replay_stop at_missing_batch(journal& store, journal_position position) {
  const std::vector<snapshot_manifest> manifests = store.manifests();
  if (!manifests.empty() && manifests.front().position > position) {
    throw journal_error{fmt::format("batch {} was trimmed before it could be read", position)};
  }
  return {position - 1, fmt::format("the journal's batch {} is missing", position)};
}

/// After a stop, the ledger may be past its last good state, or in the middle of a batch.
std::optional<replay_stop> replay_to(ledger& copy, journal& store, journal_position last) {
  recent_marks marks;
  journal_position last_agreed = copy.mark().position;
  while (copy.mark().position < last) {
    const journal_page page = store.read(copy.mark().position + 1);
    if (page.batches.empty()) return at_missing_batch(store, copy.mark().position + 1);
    for (const std::string& sealed : page.batches | std::views::take(last - copy.mark().position)) {
      const journal_position position = copy.mark().position + 1;
      try {
        const batch next = open_batch(sealed, position);
        if (!marks.agree_with(next.checkpoint)) {
          return replay_stop{last_agreed,
                             fmt::format("replay differs from the sequencer's ledger at batch {}",
                                         next.checkpoint.position)};
        }
        last_agreed = std::max(last_agreed, next.checkpoint.position);
        copy.apply(next);
      } catch (const unreadable_data& error) {
        return replay_stop{position - 1, error.what()};
      } catch (const std::exception& error) {
        return replay_stop{position - 1, fmt::format("the journal's batch {} cannot be applied: {}",
                                                     position, error.what())};
      }
      marks.add(copy.mark());
      std::ignore = copy.take_changes();
    }
  }
  return std::nullopt;
}

/// The newest snapshot that can be read, or else an empty ledger if the first batch is still there.
replayed_journal starting_point(journal& store) {
  replayed_journal start;
  const std::vector<snapshot_manifest> manifests = store.manifests();
  for (const snapshot_manifest& manifest : std::views::reverse(manifests)) {
    try {
      start.state = read_snapshot(store, manifest);
      return start;
    } catch (const unreadable_data& error) {
      if (start.passed_over.empty()) start.passed_over = error.what();
    }
  }
  if (!manifests.empty() && store.read(1).batches.empty()) throw unreadable_data{start.passed_over};
  return start;
}

}  // namespace

replayed_journal replay_journal(journal& store) {
  replayed_journal result = starting_point(store);
  const journal_position head = store.read(result.state.mark.position + 1).head;
  std::optional<ledger> copy{result.state};
  if (const auto stop = replay_to(*copy, store, head)) {
    result.stopped_because = stop->why;
    copy.emplace(result.state);
    if (const auto again = replay_to(*copy, store, stop->last_good))
      throw journal_error{again->why};
  }
  result.state = copy->snapshot();
  return result;
}

}  // namespace greenroom
