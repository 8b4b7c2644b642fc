#include "core/halls/hall_directory.hpp"

#include <algorithm>
#include <array>

#include <xxhash.h>

namespace greenroom {

hall_directory::tracked_ticket* hall_directory::find(ticket_serial ticket) {
  const auto found = tickets_.find(ticket);
  return found == tickets_.end() ? nullptr : &found->second;
}

const hall_directory::tracked_ticket* hall_directory::find(ticket_serial ticket) const {
  const auto found = tickets_.find(ticket);
  return found == tickets_.end() ? nullptr : &found->second;
}

hall_directory::listing* hall_directory::find(hall_id hall) {
  const auto found = halls_.find(hall);
  return found == halls_.end() ? nullptr : &found->second;
}

hall_directory::tracked_ticket& hall_directory::add(hall_ticket ticket) {
  tracked_ticket& added = tickets_[ticket.serial];
  added.ticket = std::make_shared<const hall_ticket>(std::move(ticket));
  return added;
}

void hall_directory::replace(tracked_ticket& subject, hall_ticket ticket) {
  const auto before =
      std::exchange(subject.ticket, std::make_shared<const hall_ticket>(std::move(ticket)));
  for (const hall_id id : {subject.seat, subject.offered}) {
    if (id != hall_id{})
      std::ranges::replace(halls_.at(id).tickets, before.get(), subject.ticket.get());
  }
}

void hall_directory::remove(tracked_ticket& leaver) {
  move(leaver, {}, {});
  tickets_.erase(ticket_serial{leaver.ticket->serial});
}

void hall_directory::move(tracked_ticket& subject, hall_id seat, hall_id offered) {
  if (offered == seat) offered = {};
  if (subject.seat == seat && subject.offered == offered) return;
  const std::array before{std::exchange(subject.seat, seat),
                          std::exchange(subject.offered, offered)};
  const std::array after{seat, offered};

  for (const hall_id id : before) {
    if (id == hall_id{} || std::ranges::count(after, id) > 0) continue;
    hall_group& tickets = halls_.at(id).tickets;
    tickets.erase(std::ranges::find(tickets, subject.ticket.get()));
    refresh(id);
  }
  for (const hall_id id : after) {
    if (id == hall_id{}) continue;
    hall_group& tickets = halls_[id].tickets;
    if (std::ranges::count(before, id) == 0) tickets = with(std::move(tickets), *subject.ticket);
    refresh(id);
  }
}

void hall_directory::describe(hall_id hall, bool is_foreign, bool is_closed) {
  listing& listed = halls_.at(hall);
  listed.is_foreign = is_foreign;
  listed.is_closed = is_closed;
  refresh(hall);
}

void hall_directory::refresh(hall_id id) {
  listing& listed = halls_.at(id);
  if (const std::optional<rank> place = std::exchange(listed.place, {})) {
    open_.erase(*place);
    touched_.erase(*place);
  }
  if (listed.tickets.empty()) {
    if (!listed.is_foreign) unlisted_.emplace_back(id, listed.due);
    halls_.erase(id);
    return;
  }

  bool has_leaver = false;
  listed.is_settled = true;
  for (const hall_ticket* ticket : listed.tickets) {
    const hall_id offered = tickets_.at(ticket->serial).offered;
    if (offered == hall_id{}) continue;
    listed.is_settled = false;
    has_leaver = has_leaver || offered != id;
  }
  const int free_seats = hall_size_ - players_of(listed.tickets);
  if (listed.is_closed || has_leaver || free_seats <= 0) return;

  const hall_ticket& oldest = *listed.tickets.front();
  listed.place = rank{hash_of(oldest), listed.is_foreign, free_seats, oldest.serial, id};
  open_.insert(*listed.place);
  touch(id);
}

void hall_directory::touch(hall_id hall) {
  const listing& listed = halls_.at(hall);
  if (listed.place && listed.is_settled) touched_.insert(*listed.place);
}

hall_id hall_directory::take_touched() {
  return touched_.extract(touched_.begin()).value().hall;
}

std::vector<std::pair<hall_id, cluster_time>> hall_directory::take_unlisted() {
  return std::exchange(unlisted_, {});
}

std::size_t hall_directory::hash_of(const hall_ticket& ticket) {
  // A collision costs a look at a hall of another class, which the policy then turns down.
  return XXH3_64bits(ticket.key.data(), ticket.key.size());
}

}  // namespace greenroom
