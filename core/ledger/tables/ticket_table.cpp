#include "core/ledger/tables/ticket_table.hpp"

#include <algorithm>
#include <utility>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

auto has_id(const ticket_index::table& tickets, std::string_view id) {
  return [&tickets, id](ticket_serial serial) { return tickets.at(serial).body.id() == id; };
}

auto belong_to(const ticket_index::table& tickets, std::string_view player) {
  return [&tickets, player](const ticket_index::tickets_of_player& own) {
    return tickets.at(std::max(own.live, own.last_matched)).body.has_player(player);
  };
}

bool has_none(const ticket_index::tickets_of_player& own) {
  return own.live == ticket_serial{} && own.last_matched == ticket_serial{};
}

}  // namespace

ticket_serial ticket_index::with_id(const table& tickets, std::string_view id) const {
  const ticket_serial* found = by_id_.find(id, has_id(tickets, id));
  return found == nullptr ? ticket_serial{} : *found;
}

ticket_index::tickets_of_player ticket_index::of_player(const table& tickets,
                                                        std::string_view player) const {
  const tickets_of_player* found = by_player_.find(player, belong_to(tickets, player));
  return found == nullptr ? tickets_of_player{} : *found;
}

void ticket_index::expect(std::span<const std::string_view> players) const {
  for (const std::string_view player : players) by_player_.expect(player);
}

ticket_serial ticket_index::add(const table& tickets, ticket_serial serial) {
  const ticket_record& ticket = tickets.at(serial);
  const ticket_body::ids names = ticket.body.names();
  body_bytes_ += ticket.body.size();
  const ticket_serial displaced =
      ticket.has_lost_id
          ? ticket_serial{}
          : std::exchange(by_id_.insert(names.ticket, has_id(tickets, names.ticket)), serial);
  if (ticket.state > ticket_state::matched) return displaced;
  for (const std::string_view player : names.players) {
    tickets_of_player& own = by_player_.insert(player, belong_to(tickets, player));
    if (ticket.state == ticket_state::matched) {
      note_matched(player, own, serial);
    } else {
      own.live = serial;
    }
  }
  return displaced;
}

void ticket_index::has_ended(const table& tickets, ticket_serial serial) {
  const ticket_record& ticket = tickets.at(serial);
  for (const std::string_view player : ticket.body.names().players) {
    tickets_of_player* own = by_player_.find(player, belong_to(tickets, player));
    invariant(own != nullptr && own->live == serial, "a player has one live ticket");
    own->live = {};
    if (ticket.state == ticket_state::matched) note_matched(player, *own, serial);
    if (has_none(*own)) by_player_.erase(player, *own);
  }
}

void ticket_index::remove(const table& tickets, ticket_serial serial) {
  const ticket_record& ticket = tickets.at(serial);
  const ticket_body::ids names = ticket.body.names();
  body_bytes_ -= ticket.body.size();
  expect(names.players);
  const auto is_it = [serial](ticket_serial listed) { return listed == serial; };
  if (const ticket_serial* listed = by_id_.find(names.ticket, is_it)) {
    by_id_.erase(names.ticket, *listed);
  }
  if (ticket.state != ticket_state::matched) return;
  for (const std::string_view player : names.players) {
    tickets_of_player* own = by_player_.find(player, belong_to(tickets, player));
    invariant(own != nullptr, "a matched ticket is listed under its players");
    forget_matched(player, *own, serial);
    if (has_none(*own)) by_player_.erase(player, *own);
  }
}

void ticket_index::note_matched(std::string_view player, tickets_of_player& own,
                                ticket_serial serial) {
  if (own.last_matched != ticket_serial{}) earlier_[player].push_back(own.last_matched);
  own.last_matched = serial;
}

void ticket_index::forget_matched(std::string_view player, tickets_of_player& own,
                                  ticket_serial serial) {
  const auto earlier = earlier_.find(player);
  if (earlier == earlier_.end()) {
    own.last_matched = {};
    return;
  }
  std::vector<ticket_serial>& serials = earlier->second;
  if (serial == own.last_matched) own.last_matched = serial = serials.back();
  serials.erase(std::ranges::lower_bound(serials, serial));
  if (serials.empty()) earlier_.erase(earlier);
}

}  // namespace greenroom
