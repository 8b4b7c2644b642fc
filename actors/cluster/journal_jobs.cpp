#include "actors/cluster/journal_jobs.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "messages/envelope.hpp"

namespace greenroom {
namespace {

/// Small enough that writing one does not hold up an append.
constexpr std::size_t part_size = std::size_t{256} << 10;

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

/// Unseals and decodes what should be the journal's `kind` at `position`.
template <class Value>
Value open_stored(std::string_view sealed, const char* kind, journal_position position,
                  Value (*read)(std::string_view)) {
  const std::string name = fmt::format("the journal's {} {}", kind, position);
  try {
    Value value = read(unseal(sealed, name));
    if (position_of(value) == position) return value;
    throw decode_error{fmt::format("it holds position {}", position_of(value))};
  } catch (const decode_error& error) {
    throw unreadable_data{fmt::format("{} is damaged: {}", name, error.what())};
  }
}

std::string join_parts(journal& store, const snapshot_manifest& manifest) {
  std::string sealed;
  for (std::uint32_t part = 0; part < manifest.parts; ++part) {
    const std::optional<std::string> bytes = store.load_part(manifest.position, part);
    if (bytes) {
      sealed += *bytes;
    } else if (std::ranges::count(store.manifests(), manifest) == 0) {
      throw journal_error{fmt::format("snapshot {} was trimmed as it was read", manifest.position)};
    } else {
      throw unreadable_data{fmt::format("the journal's snapshot {} is damaged: part {} is missing",
                                        manifest.position, part)};
    }
  }
  return sealed;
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
      result.batches.push_back(open_stored(sealed, "batch", position++, decode<batch>));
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
    const snapshot_manifest& newest = manifests.back();
    result.loaded = std::make_shared<ledger>(
        open_stored(join_parts(store, newest), "snapshot", newest.position, decode_snapshot));
  });
  return result;
}

save_result save_ledger(journal& store, const ledger_state& state) {
  save_result result{.position = state.mark.position};
  result.failure = failure_of([&] {
    const std::string content = encode_snapshot(state);
    result.size = content.size();
    const std::string sealed = seal(content);

    snapshot_manifest manifest{.position = result.position};
    for (std::size_t at = 0; at < sealed.size(); at += part_size) {
      store.save_part(manifest.position, manifest.parts++,
                      std::string_view{sealed}.substr(at, part_size));
    }
    store.save_manifest(manifest);

    const std::vector<snapshot_manifest> manifests = store.manifests();
    if (manifests.size() >= 2) store.trim(manifests[manifests.size() - 2].position);
  });
  return result;
}

}  // namespace greenroom
