#include "messages/ticket.hpp"

#include <array>

namespace greenroom {

ticket_body::ticket_body(const ticket_request& request) {
  ids named{.ticket = request.id};
  for (const player_request& player : request.players) named.players.emplace_back(player.id);
  std::string bytes = encode(named);
  encode_to(bytes, request);
  bytes_ = shared_bytes{bytes};
}

ticket_body::ids ticket_body::names() const {
  return decode<ids>(bytes_.view());
}

ticket_request ticket_body::unpack() const {
  std::string_view rest = bytes_.view();
  const auto named = decode_next<ids>(rest);
  auto request = decode_next<ticket_request>(rest);
  if (request.players.size() != named.players.size()) throw decode_error{"a player has no id"};
  request.id = named.ticket;
  for (std::size_t i = 0; i < named.players.size(); ++i) request.players[i].id = named.players[i];
  return request;
}

std::string_view to_string(ticket_state state) {
  constexpr std::array names{"waiting", "seated",    "accepting", "reserved",
                             "matched", "cancelled", "expired",   "barred"};
  return names.at(number_of(state));
}

}  // namespace greenroom
