#include "tests/sim/world/as_seen.hpp"

namespace greenroom {

seen_match as_seen(const match_view& match) {
  seen_match seen{to_string(match.id), match.mode, match.players->region,
                  match.players->attributes};
  for (const team_lineup& team : match.players->teams) seen.teams.push_back({team.name, team.bots});
  match.players->for_each_place([&](const seat& taken, std::size_t team) {
    const ticket_body::ids names = match.ticket_in(taken).names();
    (team < seen.teams.size() ? seen.teams[team].players : seen.spectators)
        .push_back({std::string{names.players.at(taken.player)}, std::string{names.ticket},
                    taken.rating, taken.role, taken.idol});
  });
  seen.settings = match.players->settings.view();
  if (match.server) seen.server = match.server->id;
  return seen;
}

seen_hall as_seen(const hall_view& hall) {
  seen_hall seen{to_string(hall.id), hall.version, hall.mode,  {},
                 hall.code,          hall.master,  hall.round, std::string{hall.settings.view()},
                 hall.locked};
  for (const auto& member : hall.members)
    seen.members.push_back({member.id, member.idol, member.state, member.ready, member.team});
  return seen;
}

seen_party as_seen(const party_view& party) {
  seen_party seen{party.id,   party.version, {},
                  party.code, party.leader,  party.is_queued() ? party.last_ticket_id : ""};
  for (const party_member& member : party.members) seen.members.push_back(member.id);
  return seen;
}

seen_event as_seen(const event_view& event) {
  seen_event seen{.number = number_of(event.id),
                  .type = std::string{to_string(event.kind)},
                  .match = to_string(event.about),
                  .player = event.player,
                  .server = event.server ? event.server->id : "",
                  .time = event.time.time_since_epoch()};
  if (event.ticket) {
    const ticket_request request = event.ticket->body.unpack();
    seen.ticket = request.id;
    seen.modes = request.also;
    seen.modes.insert(seen.modes.begin(), request.mode);
    for (const player_request& player : request.players) seen.players.push_back(player.id);
    if (event.ticket->reason) seen.reason = event.ticket->reason->code;
  }
  if (event.kind == event_kind::ticket_matched) {
    seen.modes = {event.ticket.value().match->mode};
    seen.region = event.ticket.value().match->players->region;
  }
  if (!event.act) return seen;
  seen.by = event.act->by;
  if (!event.act->mode.empty()) seen.modes = {event.act->mode};
  seen.region = event.act->region;
  if (event.act->ban) {
    seen.modes = event.act->ban->modes;
    seen.length = event.act->ban->length;
  }
  return seen;
}

seen_ticket as_seen(const ticket_view& ticket, bool created) {
  seen_ticket seen{ticket.state, ticket.version, ticket.waited, created};
  if (ticket.reason) seen.reason = ticket.reason->code;
  if (ticket.state == ticket_state::matched) seen.match = as_seen(*ticket.match);
  if (ticket.state == ticket_state::accepting) seen.offered = to_string(ticket.match->id);
  seen.has_early_address = !seen.match && ticket.match && ticket.match->server;
  if (ticket.hall) seen.hall = as_seen(*ticket.hall);
  return seen;
}

}  // namespace greenroom
