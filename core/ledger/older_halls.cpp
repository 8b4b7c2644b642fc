#include "core/ledger/older_halls.hpp"

#include "core/halls/idols.hpp"
#include "core/ledger/groups.hpp"
#include "core/ledger/transitions/transitions.hpp"

namespace greenroom::older_formats {
namespace {

std::variant<hall_ruling, refusal> seats_then(const ticket_request& request,
                                              const hall_record& hall, const mode_rules& mode) {
  std::vector<const hall_member*> others;
  for (const hall_member& member : hall.members) {
    if (std::ranges::count(request.players, member.id, &player_request::id) == 0)
      others.push_back(&member);
  }
  if (others.size() + request.players.size() > mode.hall.size) return refusal::hall_full;

  hall_ruling ruling;
  for (const named_rule& rule : mode.same) {
    const auto given = request.attributes.find(rule.attribute);
    if (given == request.attributes.end()) continue;
    const auto agreed = hall.room->attributes.find(rule.attribute);
    if (agreed != hall.room->attributes.end() && *agreed != *given)
      return refusal::attribute_differs;
    ruling.attributes.insert(*given);
  }

  std::vector<idol_wish> wishes;
  for (const hall_member* member : others) {
    const auto clashes = [&](const player_request& player) {
      return std::ranges::count(player.blocks, member->id) +
                 std::ranges::count(member->blocks, player.id) >
             0;
    };
    if (std::ranges::any_of(request.players, clashes)) return refusal::blocked;
    if (!member->idol.empty()) wishes.push_back({.idols = {&member->idol, 1}});
  }
  std::size_t next = wishes.size();
  for (const player_request& player : request.players)
    wishes.push_back({player.idols, true, ticket_serial{1}});
  const std::optional<idol_deal> deal = deal_idols(wishes);
  if (!deal) return refusal::idol_taken;
  for (const player_request& player : request.players) {
    ruling.seats.push_back({.idol = std::string{(*deal)[next++]}, .blocks = player.blocks});
  }
  return ruling;
}

}  // namespace

outcome enter_hall(ledger_data& db, hall_id id, const create_ticket& asked) {
  const bool opens = id == hall_id{};
  hall_record hall =
      opens ? hall_record{.queue = asked.queues.front(), .room = private_room{}} : db.halls.at(id);
  const mode_rules& mode = *db.hall_mode_of(hall.queue);
  const auto ruled = seats_then(asked.body.unpack(), hall, mode);
  if (const refusal* why = std::get_if<refusal>(&ruled)) return refuse(*why, id);
  if (opens) {
    hall.room->code = draw_code(db, asked.entry->entropy, mode.hall.code_length);
    id = next_id(db.last_private_hall);
    db.halls.add(id, std::move(hall));
  }
  return seat_in_private_hall(db, id, asked, std::get<hall_ruling>(ruled));
}

outcome start_hall(ledger_data& db, const start_round& asked) {
  const hall_record& hall = db.halls.at(asked.hall);
  const queue_name& place = db.nodes.queue(hall.queue).name;
  const mode_rules& mode = *db.hall_mode_of(hall.queue);
  team_lineup team{.name = mode.teams.front().name};
  for (const ticket_serial serial : hall.tickets()) {
    ticket_waiting seated = waiting_event(db, serial);
    add_kept_ratings(db, seated, hall.queue);
    const ticket_request request = seated.request();
    for (std::uint16_t index = 0; const player_request& player : request.players) {
      seat& taken = team.seats.emplace_back(seat{serial, index++, player.rating_in(place.mode)});
      taken.idol = hall.find(player.id)->idol;
      if (player.latency.contains(place.region)) taken.latency = player.latency.at(place.region);
    }
  }
  if (mode.bots && team.seats.size() >= mode.bots->min_humans) {
    team.bots = static_cast<std::uint16_t>(mode.hall.size - team.seats.size());
  }
  return begin_round(db, asked.hall, asked.player,
                     {place.region, hall.room->attributes, {std::move(team)}});
}

void give_halls_presence(ledger_data& db) {
  for (const hall_id id : db.halls.open_private()) {
    hall_record& hall = db.halls.edit(id);
    for (hall_member& member : hall.members) {
      member.arrived = db.now();
      if (const lease_record* lease = db.leases.find(member.ticket)) {
        set_presence(db, member.id, &presence_record::in_ticket,
                     {lease->length, db.now() + lease->length});
      }
      if (member.has_ticket()) continue;
      member.away_since = db.now();
      const ticket_record* last = db.tickets.find(db.tickets.last_matched_of(member.id));
      if (last != nullptr && db.matches.at(last->match).state == match_state::playing)
        member.match = last->match;
    }
    for (const ticket_serial serial : hall.tickets()) {
      if (db.leases.find(serial) != nullptr) db.leases.erase(serial);
    }
  }
}

}  // namespace greenroom::older_formats
