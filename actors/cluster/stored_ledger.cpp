#include "actors/cluster/stored_ledger.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "messages/codec.hpp"
#include "messages/envelope.hpp"

namespace greenroom {
namespace {

/// Before compression. Small enough that writing one does not hold up an append.
constexpr std::size_t part_size = std::size_t{512} << 10;

auto open_stored(const auto& content, const std::string& name, auto read) {
  try {
    return read(content);
  } catch (const unknown_field& error) {
    throw unreadable_data{fmt::format("{} is from a newer Greenroom: {}", name, error.what())};
  } catch (const decode_error& error) {
    throw unreadable_data{fmt::format("{} is damaged: {}", name, error.what())};
  }
}

void require_position(const std::string& name, journal_position found, journal_position expected) {
  if (found == expected) return;
  throw unreadable_data{fmt::format("{} is damaged: it holds position {}", name, found)};
}

}  // namespace

std::string seal_batch(const batch& next) {
  return seal(encode(next), next.format);
}

batch open_batch(std::string_view sealed, journal_position position, format_number newest) {
  const std::string name = fmt::format("the journal's batch {}", position);
  batch opened = open_stored(unseal(sealed, name, newest), name, decode<batch>);
  require_position(name, opened.position, position);
  if (opened.begins_restore) {
    throw unreadable_data{
        "a restore into this journal has not finished. Wait for it or, if it was cut short, "
        "restore "
        "into an empty journal again"};
  }
  return opened;
}

std::size_t seal_snapshot(const ledger_state& state,
                          const std::function<void(const std::string&)>& take_part) {
  std::size_t size = 0;
  encode_snapshot(state, part_size, [&](std::string_view part) {
    size += part.size();
    take_part(seal(part, std::max(state.format, oldest_shared_format)));
  });
  return size;
}

std::size_t write_snapshot(journal& store, const ledger_state& state) {
  snapshot_manifest manifest{.position = state.mark.position};
  const std::size_t size = seal_snapshot(state, [&](const std::string& sealed) {
    store.save_part(manifest.position, manifest.parts++, sealed);
  });
  if (!store.save_manifest(manifest)) {
    throw journal_error{"another node has begun a later snapshot, and dropped this one"};
  }
  return size;
}

ledger_state read_snapshot(journal& store, const snapshot_manifest& manifest,
                           format_number newest) {
  const std::string name = fmt::format("the journal's snapshot {}", manifest.position);
  std::deque<std::string> parts;
  for (std::uint32_t part = 0; part < manifest.parts; ++part) {
    std::optional<std::string> sealed = store.load_part(manifest.position, part);
    if (sealed) {
      parts.push_back(*std::move(sealed));
    } else if (std::ranges::count(store.manifests(), manifest) == 0) {
      throw journal_error{fmt::format("snapshot {} was trimmed as it was read", manifest.position)};
    } else {
      throw unreadable_data{fmt::format("{} is damaged: part {} is missing", name, part)};
    }
  }
  const snapshot_parts next_part = [&]() -> std::optional<std::string> {
    if (parts.empty()) return std::nullopt;
    std::string content = unseal(parts.front(), name, newest);
    parts.pop_front();
    return content;
  };
  ledger_state state = open_stored(next_part, name, decode_snapshot_in_parts);
  require_position(name, state.mark.position, manifest.position);
  return state;
}

ledger_state open_snapshot(std::string_view content, const std::string& name) {
  return open_stored(content, name, decode_snapshot);
}

}  // namespace greenroom
