#include "messages/ticket.hpp"

#include <array>
#include <climits>

#include "messages/codec.hpp"

namespace greenroom {

namespace {

void add_number(std::string& bytes, std::size_t number) {
  if (number > UINT16_MAX) throw std::length_error{"a part of a ticket is beyond every limit"};
  bytes.push_back(static_cast<char>(number & UINT8_MAX));
  bytes.push_back(static_cast<char>(number >> CHAR_BIT));
}

void add_text(std::string& bytes, std::string_view text) {
  add_number(bytes, text.size());
  bytes += text;
}

/// Reads the front of a body. It starts at the ticket's id.
struct body_reader {
  explicit body_reader(const shared_bytes& body) : rest{body.view()}, players{number()} {}

  std::string_view take(std::size_t size) {
    if (size > rest.size()) throw decode_error{"a ticket is cut short"};
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  std::size_t number() {
    const std::string_view two = take(2);
    return static_cast<std::uint8_t>(two[0]) | static_cast<std::uint8_t>(two[1]) << CHAR_BIT;
  }

  std::string_view text() { return take(number()); }

  std::string_view text_after(std::size_t others) {
    for (; others > 0; --others) text();
    return text();
  }

  std::string_view rest;
  std::size_t players;
};

}  // namespace

ticket_body::ticket_body(const ticket_request& request) {
  thread_local std::string bytes;
  bytes.clear();
  add_number(bytes, request.players.size());
  add_text(bytes, request.id);
  for (const player_request& player : request.players) add_text(bytes, player.id);
  for (const player_request& player : request.players) add_text(bytes, player.data);
  encode_to(bytes, request);
  bytes_ = shared_bytes{bytes};
}

std::string_view ticket_body::id() const {
  return body_reader{bytes_}.text();
}

ticket_body::ids ticket_body::names() const {
  body_reader front{bytes_};
  ids named{.ticket = front.text()};
  while (named.players.size() < front.players) named.players.push_back(front.text());
  return named;
}

bool ticket_body::has_player(std::string_view player) const {
  body_reader front{bytes_};
  front.text();
  for (std::size_t left = front.players; left > 0; --left) {
    if (front.text() == player) return true;
  }
  return false;
}

std::string_view ticket_body::player_id(std::size_t player) const {
  return body_reader{bytes_}.text_after(1 + player);
}

std::string_view ticket_body::player_data(std::size_t player) const {
  body_reader front{bytes_};
  return front.text_after(1 + front.players + player);
}

ticket_request ticket_body::unpack() const {
  body_reader front{bytes_};
  body_reader back = front;
  back.text_after(2 * back.players);
  auto request = decode<ticket_request>(back.rest);
  if (request.players.size() != front.players) throw decode_error{"a player has no id"};
  request.id = front.text();
  for (player_request& player : request.players) player.id = front.text();
  for (player_request& player : request.players) player.data = front.text();
  return request;
}

bool ticket_body::operator==(const ticket_body& other) const {
  return bytes_ == other.bytes_ || (size() > 0 && other.size() > 0 && unpack() == other.unpack());
}

std::string_view to_string(ticket_state state) {
  constexpr std::array names{"waiting", "seated",    "accepting", "reserved",
                             "matched", "cancelled", "expired",   "barred"};
  return names.at(number_of(state));
}

}  // namespace greenroom
