#include "node/client/told_ticket.hpp"

namespace greenroom {
namespace {

constexpr std::size_t any_number = SIZE_MAX;

ticket_state read_state(const field& value) {
  const std::string_view name = value.name();
  for (std::uint8_t number = 0; number < number_of(ticket_state::barred); ++number) {
    if (to_string(ticket_state{number}) == name) return ticket_state{number};
  }
  value.refuse("is not a state of a ticket");
}

told_player read_told_player(const record& fields) {
  told_player player{.id = std::string{fields.need("id").name()},
                     .ticket_id = std::string{fields.need("ticket_id").name()}};
  if (const auto rating = fields.find("rating")) player.rating = rating->number();
  if (const auto role = fields.find("role")) player.role = role->name();
  if (const auto idol = fields.find("idol")) player.idol = idol->name();
  return player;
}

told_team read_told_team(const record& fields) {
  told_team team{.name = std::string{fields.need("name").name()},
                 .bots = static_cast<std::uint16_t>(fields.need("bots").whole_number())};
  fields.need("players").each_item(any_number, [&](const field& player) {
    team.players.push_back(read_told_player(record{player}));
  });
  return team;
}

told_match read_told_match(const record& fields) {
  told_match match{.id = std::string{fields.need("id").name()},
                   .mode = std::string{fields.need("mode").name()},
                   .region = std::string{fields.need("region").name()}};
  match.attributes = encode(fields.need("attributes").raw());
  fields.need("teams").each_item(
      any_number, [&](const field& team) { match.teams.push_back(read_told_team(record{team})); });
  return match;
}

}  // namespace

told_ticket read_told_ticket(const field& whole) {
  const record fields{whole};
  told_ticket ticket{.id = std::string{fields.need("id").name()},
                     .state = read_state(fields.need("state")),
                     .version = fields.need("version").whole_number(),
                     .waited = from_seconds(fields.need("waited").number())};
  if (const auto reason = fields.find("reason"))
    ticket.reason = record{*reason}.need("code").name();
  if (const auto match = fields.find("match")) ticket.match = read_told_match(record{*match});
  return ticket;
}

}  // namespace greenroom
