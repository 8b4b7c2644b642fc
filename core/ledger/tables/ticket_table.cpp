#include "core/ledger/tables/ticket_table.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

auto has_id(const ticket_table& tickets, std::string_view id) {
  return [&tickets, id](ticket_serial serial) { return tickets.at(serial).body.id() == id; };
}

/// For a player's place in a ticket, which has at most 200.
constexpr std::uint64_t places_in_a_ticket = 256;

}  // namespace

ticket_table::ticket_table(stored rows) : basic_table{std::move(rows)} {
  rows_.for_each([this](ticket_serial serial, const auto& ticket) {
    index(serial, ticket);
    rows_.drop_unpacked();
  });
}

ticket_serial ticket_table::with_id(std::string_view id) const {
  return by_id_.find(id, has_id(*this, id));
}

ticket_table::ticket_place ticket_table::place_in(ticket_serial serial, std::size_t player) {
  return ticket_place{number_of(serial) * places_in_a_ticket + player % places_in_a_ticket};
}

ticket_serial ticket_table::ticket_of(ticket_place place) {
  return ticket_serial{number_of(place) / places_in_a_ticket};
}

ticket_table::ticket_place ticket_table::find_in(const player_index& index,
                                                 std::string_view player) const {
  return index.find(player, [&](ticket_place place) {
    return at(ticket_of(place)).body.player_id(number_of(place) % places_in_a_ticket) == player;
  });
}

ticket_serial ticket_table::live_of(std::string_view player) const {
  return ticket_of(find_in(live_, player));
}

ticket_serial ticket_table::last_matched_of(std::string_view player) const {
  return ticket_of(find_in(last_matched_, player));
}

ticket_serial ticket_table::newest_of(std::string_view player) const {
  return std::max(
      {live_of(player), last_matched_of(player), ticket_of(find_in(last_unmatched_, player))});
}

std::optional<ticket_serial> ticket_table::live_after(ticket_serial serial) const {
  std::optional<ticket_serial> next = rows_.unsettled_after(serial);
  while (next && has_ended(at(*next).state)) next = rows_.unsettled_after(*next);
  return next;
}

void ticket_table::expect_match_of(const ticket_record& ticket) const {
  last_matched_.expect(ticket.body.player_id(0));
}

const absl::btree_set<ticket_serial>& ticket_table::in_queue(queue_id queue) const {
  static const absl::btree_set<ticket_serial> none;
  const auto found = by_queue_.find(queue);
  return found == by_queue_.end() ? none : found->second.tickets;
}

std::uint64_t ticket_table::players_in_queue(queue_id queue) const {
  const auto found = by_queue_.find(queue);
  return found == by_queue_.end() ? 0 : found->second.players;
}

std::vector<ticket_serial> ticket_table::matched_tickets_of(std::string_view player) const {
  const ticket_serial last = last_matched_of(player);
  if (last == ticket_serial{}) return {};
  std::vector<ticket_serial> serials{last};
  const auto earlier = earlier_.find(player);
  if (earlier != earlier_.end()) {
    std::transform(earlier->second.rbegin(), earlier->second.rend(), std::back_inserter(serials),
                   ticket_of);
  }
  return serials;
}

void ticket_table::unlist(queue_id queue, ticket_serial serial, std::size_t players) {
  queue_index& listed = by_queue_[queue];
  listed.players -= listed.tickets.erase(serial) * players;
}

ticket_serial ticket_table::add(ticket_record ticket) {
  const ticket_serial serial = next_id(rows_.last);
  index(serial, rows_.insert(serial, std::move(ticket)));
  return serial;
}

void ticket_table::account_for(const ticket_record& ticket, bool is_added) {
  const auto change = [is_added](std::uint64_t& total, std::uint64_t amount) {
    total = is_added ? total + amount : total - amount;
  };
  const std::uint64_t bytes = ticket.body.size() + ticket.queues.size() * ticket.queue_bytes;
  change(bytes_, bytes);
  if (ticket.queue_bytes == 0) return;
  holding& of_home = holdings_[ticket.home];
  change(of_home.tickets, 1);
  change(of_home.bytes, bytes);
}

void ticket_table::index(ticket_serial serial, const ticket_record& ticket) {
  const ticket_body::ids names = ticket.body.names();
  account_for(ticket, true);
  if (!ticket.queues.empty()) ++in_any_queue_;
  for (const queue_id queue : ticket.queues) {
    queue_index& listed = by_queue_[queue];
    listed.tickets.insert(listed.tickets.end(), serial);
    listed.players += names.players.size();
  }
  if (!ticket.has_lost_id) {
    if (const ticket_serial displaced = with_id(names.ticket); displaced != ticket_serial{}) {
      by_id_.erase(names.ticket, displaced);
      edit(displaced).has_lost_id = true;
    }
    by_id_.add(names.ticket, serial);
  }
  if (ticket.state == ticket_state::barred) return;
  for (std::size_t index = 0; const std::string_view player : names.players) {
    const ticket_place place = place_in(serial, index++);
    has_ended(ticket.state) ? note_ended(player, place, ticket.state) : live_.add(player, place);
  }
}

void ticket_table::leave_queue(ticket_serial serial, queue_id queue) {
  ticket_record& ticket = edit(serial);
  account_for(ticket, false);
  ticket.queues.erase(std::ranges::find(ticket.queues, queue));
  account_for(ticket, true);
  unlist(queue, serial, ticket.body.names().players.size());
}

void ticket_table::end(ticket_serial serial, ticket_record& ticket) {
  const ticket_body::ids names = ticket.body.names();
  for (const queue_id queue : ticket.queues) unlist(queue, serial, names.players.size());
  if (!ticket.queues.empty()) --in_any_queue_;
  account_for(ticket, false);
  ticket.queues.clear();
  account_for(ticket, true);
  for (std::size_t index = 0; const std::string_view player : names.players) {
    const ticket_place place = place_in(serial, index++);
    invariant(live_.erase(player, place), "a player has one live ticket");
    note_ended(player, place, ticket.state);
  }
}

void ticket_table::erase(ticket_serial serial) {
  unindex(serial);
  basic_table::erase(serial);
}

void ticket_table::replace_body(ticket_serial serial, ticket_body body) {
  ticket_record& ticket = edit(serial);
  unindex(serial);
  ticket.has_lost_id = ticket.has_lost_id || body.id() != ticket.body.id();
  ticket.body = std::move(body);
  index(serial, ticket);
}

void ticket_table::unindex(ticket_serial serial) {
  const ticket_record& ticket = at(serial);
  const ticket_body::ids names = ticket.body.names();
  const bool was_matched = ticket.state == ticket_state::matched;
  by_id_.expect(names.ticket);
  for (std::size_t index = 0; const std::string_view player : names.players) {
    const ticket_place place = place_in(serial, index++);
    was_matched ? forget_matched(player, place) : void(last_unmatched_.erase(player, place));
  }
  by_id_.erase(names.ticket, serial);
  account_for(ticket, false);
}

void ticket_table::count(table_counts& counts) const {
  counts.insert({{"tickets", size()},
                 {"ticket_ids", by_id_.size()},
                 {"ticket_bytes", bytes_},
                 {"players",
                  live_.size() + last_matched_.size() + last_unmatched_.size() + earlier_.size()}});
}

void ticket_table::note_ended(std::string_view player, ticket_place place, ticket_state how) {
  player_index& last = how == ticket_state::matched ? last_matched_ : last_unmatched_;
  const ticket_place other = find_in(last, player);
  if (place > other) {
    if (other != ticket_place{}) last.erase(player, other);
    last.add(player, place);
  }
  if (how != ticket_state::matched || other == ticket_place{}) return;
  std::vector<ticket_place>& places = earlier_[player];
  const ticket_place older = std::min(other, place);
  places.insert(std::ranges::upper_bound(places, older), older);
}

void ticket_table::forget_matched(std::string_view player, ticket_place place) {
  const bool was_last = last_matched_.erase(player, place);
  const auto earlier = earlier_.find(player);
  if (earlier == earlier_.end())
    return invariant(was_last, "a matched ticket is listed under its players");
  std::vector<ticket_place>& places = earlier->second;
  if (was_last) last_matched_.add(player, place = places.back());
  places.erase(std::ranges::lower_bound(places, place));
  if (places.empty()) earlier_.erase(earlier);
}

}  // namespace greenroom
