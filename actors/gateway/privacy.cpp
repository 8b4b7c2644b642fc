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

}  // namespace greenroom
