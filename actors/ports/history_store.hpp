#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "actors/ports/clients.hpp"
#include "messages/history_page.hpp"

namespace greenroom {

/// How far history has come.
struct history_position {
  std::uint64_t cluster = 0;  ///< Whose feed it follows. Zero before the first.
  /// Counts the feeds that it has followed. A restored journal uses numbers of events and tickets
  /// again.
  std::uint32_t run = 0;
  feed_cursor written;
  std::uint64_t bytes_ever = 0;
  std::uint64_t lost_events = 0;

  bool operator==(const history_position&) const = default;
};

struct pruning {
  std::uint64_t bytes_left = 0;
  bool has_more = false;
};

/// What clients ask of history: an old match, a late result, the feed, or a player's past.
struct history_question {
  std::variant<match_id, report_result, api::read_events, api::read_history> asked;
  /// The ledger's last event at the time. Until history has it, it may not know enough.
  event_id needs{};
  calendar_time date{};
  bool is_voided_in_ledger = false;  ///< The ledger has carried out the answer's `first`.
};

struct history_answer {
  client_view view;
  bool is_final = true;  ///< Otherwise history is behind, and may say more if it is asked again.
  /// In place of a view. Have the ledger carry this out, and then ask again.
  std::optional<void_old_match> first;
};

/// One connection to the store that remembers what has ended.
///
/// Calls block for a bounded time, come from one thread at a time, and throw `std::runtime_error`
/// with a message for the operator. One that throws may have happened all the same, and is safe to
/// repeat.
class history_store {
public:
  virtual ~history_store() = default;

  [[nodiscard]] virtual history_position position() = 0;

  // These two happen wholly, and only if history is still at `from`. So each event is written once,
  // however many nodes take themselves for the writer. They throw if it is not.

  /// Turns to another feed, from the last place that the two share.
  [[nodiscard]] virtual history_position begin_run(const history_position& from,
                                                   const feed_outline& feed) = 0;
  /// Adds the page's events that follow `from`, and a gap if the page begins later than that.
  [[nodiscard]] virtual history_position write(const history_position& from,
                                               const history_page& page) = 0;

  /// Call it once the erasure's event has been written.
  virtual void erase(const player_erasure& erasure) = 0;

  /// Drops a bounded number of the oldest events, and what they alone were about, if they are from
  /// before that date or history is larger than that.
  [[nodiscard]] virtual pruning prune(calendar_time before, std::uint64_t most_bytes) = 0;

  [[nodiscard]] virtual history_answer answer(const history_question& question) = 0;
};

}  // namespace greenroom
