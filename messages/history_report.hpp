#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "messages/fields.hpp"
#include "messages/ids.hpp"
#include "messages/time.hpp"

namespace greenroom {

enum class history_state : std::uint8_t { off, writing, down };

[[nodiscard]] constexpr std::string_view to_string(history_state state) {
  constexpr std::array<std::string_view, 3> names{"off", "writing", "down"};
  return names.at(number_of(state));
}

/// How history stands, as the sequencer's node has found it. As a command, it tells the ledger.
struct report_history {
  static constexpr format_number since_format = 2;

  history_state state{};
  std::string trouble;  ///< Why it is down.
  duration behind{};  ///< The age of the oldest event that it lacks, if that is more than moments.
  std::uint64_t bytes = 0;
  std::uint64_t lost_events = 0;  ///< In all of its gaps.
  event_id erased{};              ///< It has carried out the erasures up to this one.

  bool operator==(const report_history&) const = default;
  GREENROOM_FIELDS(state, trouble, behind, bytes, lost_events, erased)
};

}  // namespace greenroom
