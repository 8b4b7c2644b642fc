#include "messages/erasure.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "messages/codec.hpp"
#include "messages/envelope.hpp"

namespace greenroom {
namespace {

/// Every string of a value, keys too, in no particular order.
std::vector<msgpack::object_str*> strings_in(msgpack::object& whole) {
  std::vector<msgpack::object_str*> strings;
  for (std::vector<msgpack::object*> unseen{&whole}; !unseen.empty();) {
    msgpack::object& value = *unseen.back();
    unseen.pop_back();
    if (value.type == msgpack::type::STR) {
      strings.push_back(&value.via.str);
    } else if (value.type == msgpack::type::ARRAY) {
      for (msgpack::object& item : value.via.array) unseen.push_back(&item);
    } else if (value.type == msgpack::type::MAP) {
      for (msgpack::object_kv& entry : value.via.map)
        unseen.insert(unseen.end(), {&entry.key, &entry.val});
    }
  }
  return strings;
}

}  // namespace

std::uint64_t id_checksum_in(match_id match, std::string_view player) {
  return checksum(to_string(match).append(" ").append(player));
}

std::string erased_name(ticket_serial ticket, std::size_t place) {
  return fmt::format("{}-{}-{}", erased_player, number_of(ticket), place);
}

ticket_body without_player(const ticket_body& body, ticket_serial ticket, std::size_t place) {
  const std::string_view player = body.player_id(place);
  ticket_request request = body.unpack();
  request.players.at(place) = {.id = erased_name(ticket, place)};
  if (request.players.size() == 1) request.attributes.clear();
  if (request.id.find(player) != std::string::npos)
    request.id = fmt::format("{}-{}", erased_player, number_of(ticket));
  if (request.party.find(player) != std::string::npos) request.party = erased_player;
  return ticket_body{request};
}

match_ending without_player(match_ending ending, std::string_view player, const std::string& name) {
  std::erase_if(ending.ratings,
                [&](const rating_change& change) { return change.player == player; });
  ending.result = renamed(std::move(ending.result), [&](std::string_view text) {
    return text == player ? name : std::string{text};
  });
  return ending;
}

void forget_figures(lineup& players, std::vector<departure>& departed,
                    const std::function<bool(const seat&)>& is_erased) {
  const auto forget = [&](seat& taken) {
    if (is_erased(taken)) taken.rating = taken.latency = std::nullopt;
  };
  for (team_lineup& team : players.teams) std::ranges::for_each(team.seats, forget);
  std::ranges::for_each(players.spectators, forget);
  for (departure& gone : departed) forget(gone.was);
}

match_result renamed(match_result result,
                     const std::function<std::string(std::string_view)>& rename) {
  for (std::string& leaver : result.leavers) leaver = rename(leaver);
  std::ranges::sort(result.leavers);
  if (result.data.empty()) return result;

  std::string_view packed = result.data;
  msgpack::object data = parse_next(packed);
  std::deque<std::string> new_names;
  for (msgpack::object_str* text : strings_in(data)) {
    std::string name = rename({text->ptr, text->size});
    if (name == std::string_view{text->ptr, text->size}) continue;
    const std::string& kept = new_names.emplace_back(std::move(name));
    *text = {static_cast<std::uint32_t>(kept.size()), kept.data()};
  }
  if (!new_names.empty()) result.data = encode(data);
  return result;
}

}  // namespace greenroom
