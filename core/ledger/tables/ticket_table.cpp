#include "core/ledger/tables/ticket_table.hpp"

#include <algorithm>
#include <utility>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

auto has_id(const ticket_table& tickets, std::string_view id) {
  return [&tickets, id](ticket_serial serial) { return tickets.at(serial).body.id() == id; };
}

auto belong_to(const ticket_table& tickets, std::string_view player) {
  return [&tickets, player](const ticket_table::tickets_of_player& own) {
    return tickets.at(own.newest()).body.has_player(player);
  };
}

}  // namespace

ticket_table::ticket_table(stored rows) : basic_table{std::move(rows)} {
  rows_.for_each([this](ticket_serial serial, const auto& ticket) { index(serial, ticket); });
}

ticket_serial ticket_table::with_id(std::string_view id) const {
  const ticket_serial* found = by_id_.find(id, has_id(*this, id));
  return found == nullptr ? ticket_serial{} : *found;
}

ticket_table::tickets_of_player ticket_table::of_player(std::string_view player) const {
  const tickets_of_player* found = by_player_.find(player, belong_to(*this, player));
  return found == nullptr ? tickets_of_player{} : *found;
}

void ticket_table::expect(std::span<const std::string_view> players) const {
  for (const std::string_view player : players) by_player_.expect(player);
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
  const ticket_serial last = of_player(player).last_matched;
  if (last == ticket_serial{}) return {};
  std::vector<ticket_serial> serials{last};
  const auto earlier = earlier_.find(player);
  if (earlier != earlier_.end())
    serials.insert(serials.end(), earlier->second.rbegin(), earlier->second.rend());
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

void ticket_table::index(ticket_serial serial, const ticket_record& ticket) {
  const ticket_body::ids names = ticket.body.names();
  body_bytes_ += ticket.body.size();
  if (!ticket.queues.empty()) ++in_any_queue_;
  for (const queue_id queue : ticket.queues) {
    queue_index& listed = by_queue_[queue];
    listed.tickets.insert(serial);
    listed.players += names.players.size();
  }
  if (!ticket.has_lost_id) {
    const ticket_serial displaced =
        std::exchange(by_id_.insert(names.ticket, has_id(*this, names.ticket)), serial);
    if (displaced != ticket_serial{}) edit(displaced).has_lost_id = true;
  }
  if (ticket.state == ticket_state::barred) return;
  for (const std::string_view player : names.players) {
    tickets_of_player& own = by_player_.insert(player, belong_to(*this, player));
    if (has_ended(ticket.state)) {
      note_ended(player, own, serial, ticket.state);
    } else {
      own.live = serial;
    }
  }
}

void ticket_table::leave_queue(ticket_serial serial, queue_id queue) {
  queue_list& queues = edit(serial).queues;
  queues.erase(std::ranges::find(queues, queue));
  unlist(queue, serial, at(serial).body.names().players.size());
}

void ticket_table::end(ticket_serial serial, ticket_record& ticket) {
  const ticket_body::ids names = ticket.body.names();
  for (const queue_id queue : ticket.queues) unlist(queue, serial, names.players.size());
  if (!ticket.queues.empty()) --in_any_queue_;
  ticket.queues.clear();
  for (const std::string_view player : names.players) {
    tickets_of_player* own = by_player_.find(player, belong_to(*this, player));
    invariant(own != nullptr && own->live == serial, "a player has one live ticket");
    own->live = {};
    note_ended(player, *own, serial, ticket.state);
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
  body_bytes_ -= ticket.body.size();
  expect(names.players);
  const auto is_it = [serial](ticket_serial listed) { return listed == serial; };
  if (const ticket_serial* listed = by_id_.find(names.ticket, is_it)) {
    by_id_.erase(names.ticket, *listed);
  }
  for (const std::string_view player : names.players) {
    tickets_of_player* own = by_player_.find(player, belong_to(*this, player));
    if (ticket.state == ticket_state::matched) {
      invariant(own != nullptr, "a matched ticket is listed under its players");
      forget_matched(player, *own, serial);
    }
    if (own == nullptr) continue;
    if (own->last_unmatched == serial) own->last_unmatched = {};
    if (own->newest() == ticket_serial{}) by_player_.erase(player, *own);
  }
}

void ticket_table::count(table_counts& counts) const {
  counts.insert({{"tickets", size()},
                 {"ticket_ids", by_id_.size()},
                 {"ticket_bytes", body_bytes_},
                 {"players", by_player_.size() + earlier_.size()}});
}

void ticket_table::note_ended(std::string_view player, tickets_of_player& own, ticket_serial serial,
                              ticket_state how) {
  if (how != ticket_state::matched) {
    own.last_unmatched = std::max(own.last_unmatched, serial);
    return;
  }
  const ticket_serial older = std::min(own.last_matched, serial);
  own.last_matched = std::max(own.last_matched, serial);
  if (older == ticket_serial{}) return;
  std::vector<ticket_serial>& serials = earlier_[player];
  serials.insert(std::ranges::upper_bound(serials, older), older);
}

void ticket_table::forget_matched(std::string_view player, tickets_of_player& own,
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
