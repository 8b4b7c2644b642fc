#include "actors/halls/hall_refusals.hpp"

#include <fmt/format.h>

#include "core/halls/private_hall.hpp"

namespace greenroom {
namespace {

/// Only the ledger knows the mode of a hall that is joined by its code.
std::optional<validation_error> unsuited_to_hall(const ledger& copy, const command& asked,
                                                 const outcome& result) {
  const auto* creation = std::get_if<create_ticket>(&asked);
  const auto* id = std::get_if<hall_id>(&result.subject);
  const auto hall = id == nullptr ? nullptr : copy.view(*id);
  if (creation == nullptr || hall == nullptr) return std::nullopt;
  const auto& modes = copy.rules()->book.modes;
  const auto mode = modes.find(hall->mode);
  if (mode == modes.end()) return std::nullopt;
  ticket_request request = creation->body.unpack();
  return read_for_private_hall(hall->mode, mode->second, request);
}

}  // namespace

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
    case refusal::hall_full:
      return {why, "The hall has too few free seats. Those who are playing keep theirs."};
    case refusal::idol_taken:
      return {why, "Members of the hall hold every idol that a player lists."};
    case refusal::blocked:
      return {why, "A player and a member of the hall cannot play together."};
    case refusal::attribute_differs:
      return {why, "An attribute that must be the same for all differs from the hall's."};
    case refusal::not_master:
      return {why, is_start ? "Only a private hall's master can start it."
                            : "Only a private hall's master can remove another member."};
    case refusal::stale_hall:
      return {why, is_start ? "That is not the hall's next round. Read the hall again."
                            : "The member came in after that version. Read the hall again."};
    case refusal::too_early:
      return {why, is_start ? "Every member is still playing."
                            : "A player cannot leave a public hall before min_stay has passed."};
    default:
      if (const auto wrong = unsuited_to_hall(copy, asked, result)) {
        return {why, wrong->message, {{"field", wrong->field}}};
      }
      return {why, "The ledger refused the request."};
  }
}

}  // namespace greenroom
