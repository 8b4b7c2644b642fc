#include "actors/cluster/journal_jobs.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "messages/codec.hpp"
#include "messages/envelope.hpp"

namespace greenroom {
namespace {

/// Before compression. Small enough that writing one does not hold up an append.
constexpr std::size_t part_size = std::size_t{512} << 10;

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

journal_position position_of(const batch& stored) {
  return stored.position;
}

journal_position position_of(const ledger_state& stored) {
  return stored.mark.position;
}

/// Decodes what should be the journal's batch or snapshot at `position`.
template <class Value>
Value open_stored(std::string_view content, const std::string& name, journal_position position,
                  Value (*read)(std::string_view)) {
  try {
    Value value = read(content);
    if (position_of(value) == position) return value;
    throw decode_error{fmt::format("it holds position {}", position_of(value))};
  } catch (const decode_error& error) {
    throw unreadable_data{fmt::format("{} is damaged: {}", name, error.what())};
  }
}

batch open_batch(std::string_view sealed, journal_position position) {
  const std::string name = fmt::format("the journal's batch {}", position);
  return open_stored(unseal(sealed, name), name, position, decode<batch>);
}

ledger_state open_snapshot(journal& store, const snapshot_manifest& manifest) {
  const std::string name = fmt::format("the journal's snapshot {}", manifest.position);
  std::string content;
  for (std::uint32_t part = 0; part < manifest.parts; ++part) {
    const std::optional<std::string> sealed = store.load_part(manifest.position, part);
    if (sealed) {
      content += unseal(*sealed, name);
    } else if (std::ranges::count(store.manifests(), manifest) == 0) {
      throw journal_error{fmt::format("snapshot {} was trimmed as it was read", manifest.position)};
    } else {
      throw unreadable_data{fmt::format("{} is damaged: part {} is missing", name, part)};
    }
  }
  return open_stored(content, name, manifest.position, decode_snapshot);
}

}  // namespace

append_result append_batch(journal& store, std::shared_ptr<const batch> next) {
  append_result result{.attempted = std::move(next)};
  result.failure = failure_of([&] {
    const journal_position position = result.attempted->position;
    const std::string sealed = seal(encode(*result.attempted));
    result.durable = store.append(position, sealed);
    if (result.durable) return;
    const journal_page there = store.read(position);
    result.durable = !there.batches.empty() && there.batches.front() == sealed;
  });
  return result;
}

read_result read_batches(journal& store, journal_position first) {
  read_result result{.first = first};
  result.failure = failure_of([&] {
    const journal_page page = store.read(first);
    result.head = page.head;
    for (journal_position position = first; const std::string& sealed : page.batches) {
      result.batches.push_back(open_batch(sealed, position++));
    }
  });
  return result;
}

load_result load_ledger(journal& store) {
  load_result result;
  result.failure = failure_of([&] {
    const std::vector<snapshot_manifest> manifests = store.manifests();
    if (manifests.empty()) {
      result.loaded = std::make_shared<ledger>();
      return;
    }
    result.loaded = std::make_shared<ledger>(open_snapshot(store, manifests.back()));
  });
  return result;
}

save_result save_ledger(journal& store, const ledger_state& state) {
  save_result result{.position = state.mark.position};
  result.failure = failure_of([&] {
    snapshot_manifest manifest{.position = result.position};
    encode_snapshot(state, part_size, [&](std::string_view part) {
      result.size += part.size();
      store.save_part(manifest.position, manifest.parts++, seal(part));
    });
    store.save_manifest(manifest);

    const std::vector<snapshot_manifest> manifests = store.manifests();
    if (manifests.size() >= 2) store.trim(manifests[manifests.size() - 2].position);
  });
  return result;
}

}  // namespace greenroom
