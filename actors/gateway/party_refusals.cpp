#include "actors/gateway/party_refusals.hpp"

#include <fmt/format.h>

namespace greenroom {

error_view no_such_party() {
  return {refusal::unknown_party, "No party has this id, or it has ended."};
}

error_view not_the_leader() {
  return {refusal::not_leader, "Only the party's leader can do that."};
}

std::optional<error_view> describe_party_refusal(const command& asked, const outcome& result,
                                                 const rulebook& book) {
  const refusal why = *result.refused;
  const auto* entry = std::get_if<enter_party>(&asked);
  const bool is_removal = std::holds_alternative<remove_from_party>(asked);
  const auto because = [&](std::string message) { return error_view{why, std::move(message)}; };
  if (why == refusal::unknown_party) {
    return entry == nullptr ? no_such_party() : because("No party has this code, or it has ended.");
  }
  if (entry == nullptr && !std::holds_alternative<party_serial>(result.subject))
    return std::nullopt;
  switch (why) {
    case refusal::id_in_use:
      return error_view{
          why, "This id belongs to a party that another player made.", {{"party_id", entry->id}}};
    case refusal::not_leader:
      return not_the_leader();
    case refusal::party_full:
      return because(fmt::format("The party has its limit of {} members.", book.parties.max_size));
    case refusal::blocked:
      return because("A player and a member of the party cannot play together.");
    case refusal::not_a_member:
      return because("That player is not in the party.");
    case refusal::stale_party:
      return because(is_removal ? "The member came in after that version. Read the party again."
                                : "The party changed while its ticket was being made.");
    case refusal::too_early:
      return because("The party's ticket is being matched, or is inside a hall's min_stay.");
    case refusal::member_away: {
      const std::string player{std::get<create_ticket>(asked).body.player_id(result.player)};
      return error_view{why, fmt::format("{} is away.", player), {{"player_id", player}}};
    }
    case refusal::invalid_request:
      return because(is_removal
                         ? fmt::format("A party can bar at most {} players.", most_barred)
                         : fmt::format("What a member brings may take at most {} bytes as msgpack.",
                                       most_profile_bytes));
    default:
      return std::nullopt;
  }
}

}  // namespace greenroom
