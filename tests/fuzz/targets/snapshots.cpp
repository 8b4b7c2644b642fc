// A snapshot, sealed or not. Damage must give one of the errors that a node reports as it starts.

#include "core/invariant.hpp"
#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/fuzz/targets/stories.hpp"

namespace greenroom {
namespace {

/// Chance never gets past a checksum, so an envelope is given the right one.
std::optional<std::string> unseal_as_if_intact(std::string_view input) {
  try {
    auto [format, sum, frame] =
        decode<std::tuple<std::uint16_t, std::uint64_t, shared_bytes>>(input);
    return unseal(encode(std::tuple{format, checksum(frame.view()), frame}), "a snapshot");
  } catch (const decode_error&) {
    return std::nullopt;
  }
}

bool load_snapshot(std::string_view input) {
  std::optional<ledger> book;
  try {
    const std::optional<std::string> content = unseal_as_if_intact(input);
    book.emplace(decode_snapshot(content ? *content : input));
  } catch (const unreadable_data&) {
    return false;
  } catch (const decode_error&) {
    return false;
  }
  const std::string saved = encode_snapshot(book->snapshot());
  must_hold(encode_snapshot(decode_snapshot(saved)) == saved, "what was loaded can be saved again");
  must_hold(book->view_cluster().queues.size() == book->rules()->queues.size(),
            "each queue is shown");
  return true;
}

std::vector<std::string> snapshot_seeds() {
  std::vector<std::string> seeds;
  for (const std::vector<story_step>& story : ledger_stories()) {
    ledger book = fresh_ledger();
    for (std::size_t told = 0; told < story.size(); ++told) {
      book.apply(batch_of(book, story[told]));
      if (told % 4 == 0) seeds.push_back(encode_snapshot(book.snapshot()));
    }
  }
  seeds.push_back(seal(encode_snapshot({})));
  return seeds;
}

}  // namespace

const fuzz_target snapshots_target{"snapshots", load_snapshot, snapshot_seeds, true};

}  // namespace greenroom
