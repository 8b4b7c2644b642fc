#include "actors/gateway/privacy.hpp"

#include <algorithm>

#include "messages/overloaded.hpp"

namespace greenroom {

bool concerns(const client_view& seen, const std::string& player) {
  const auto is_in = [&](const ticket_view& ticket) { return ticket.body.has_player(player); };
  const auto is_seated = [&](const match_view& match) {
    bool found = false;
    match.players->for_each_place([&](const seat& taken, std::size_t /*team*/) {
      found = found || match.player_in(taken) == player;
    });
    return found;
  };
  return std::visit(
      overloaded{
          [&](const ticket_view& ticket) { return is_in(ticket); },
          [&](const explain_view& explained) { return is_in(explained.ticket); },
          [&](const match_view& match) { return is_seated(match); },
          [&](const player_view& named) { return named.id == player; },
          [&](const hall_view& hall) {
            return std::ranges::count(hall.members, player, &hall_view::member::id) > 0;
          },
          [&](const party_view& party) { return find_member(party.members, player) != nullptr; },
          [](const error_view&) { return true; }, [](const nothing_view&) { return true; },
          [](const queues_view&) { return true; }, [](const auto&) { return false; }},
      seen);
}

error_view not_theirs() {
  return {refusal::forbidden, "This player has no part in that."};
}

client_view shown_to_outsider(client_view seen, bool answers_a_write) {
  if (!answers_a_write) return not_theirs();
  // A master can start a round that has no seat for them. They are shown only its id and state.
  if (std::holds_alternative<match_view>(seen)) return seen;
  // Leaving is safe to repeat, so anybody can seem to have just done it.
  if (const auto* party = std::get_if<party_view>(&seen))
    return party_view{party->serial, party->id, party->version};
  if (const auto* hall = std::get_if<hall_view>(&seen))
    return hall_view{hall->id, hall->version, hall->mode};
  return not_theirs();
}

}  // namespace greenroom
