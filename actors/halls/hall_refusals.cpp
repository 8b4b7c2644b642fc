#include "actors/halls/hall_refusals.hpp"

#include <fmt/format.h>

namespace greenroom {

error_view no_such_hall() {
  return {refusal::unknown_hall, "No hall has this id, or it has ended."};
}

error_view describe_hall_refusal(const ledger& copy, const command& asked, const outcome& result) {
  const refusal why = *result.refused;
  const bool is_start = std::holds_alternative<start_round>(asked);
  switch (why) {
    case refusal::unknown_hall:
      if (!std::holds_alternative<create_ticket>(asked)) return no_such_hall();
      return {why, "No hall has this code, or it has ended."};
    case refusal::rate_limited:
      return {why, fmt::format("Too many wrong codes have been tried in the last {} seconds.",
                               to_seconds(copy.rules()->book.wrong_codes.within))};
    case refusal::overloaded:
      return {why,
              fmt::format("The hall has {} requests waiting.", hall_request_table::most_for_a_hall),
              {{"limit", "hall_requests"}}};
    case refusal::not_master:
      return {why, "Only a private hall's master can do that."};
    case refusal::not_a_member:
      return {why, "That player is not in the hall."};
    case refusal::stale_hall:
      return {why, is_start ? "That is not the hall's next round. Read the hall again."
                            : "The member came in after that version. Read the hall again."};
    case refusal::too_early:
      return {why, is_start ? "Nobody who would play is present."
                            : "A player cannot leave a public hall before min_stay has passed."};
    case refusal::too_late:
      return {why, "The hall's match is starting."};
    default:
      if (!std::holds_alternative<remove_member>(asked))
        return {why, "The ledger refused the request."};
      return {why, fmt::format("A hall can bar at most {} players.", most_barred)};
  }
}

}  // namespace greenroom
