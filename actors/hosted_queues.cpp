#include "actors/hosted_queues.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

namespace greenroom {
namespace {

constexpr std::size_t tickets_per_slice = 4096;

}  // namespace

void hosted_queues::follow_placement(const ledger& copy, incarnation owner) {
  std::erase_if(queues_, [&](const auto& entry) {
    const auto& [id, queue] = entry;
    if (owner != incarnation{} && copy.nodes().is_current(id, queue.epoch)) return false;
    stop_actor(queue.actor);
    return true;
  });
  if (owner == incarnation{}) return;

  for (const auto& [name, id] : copy.rules()->queues) {
    if (copy.nodes().queue(id).owner != owner || queues_.contains(id)) continue;
    spdlog::info("Running the queue of {} in {}", name.mode, name.region);
    const queue_assignment assignment = copy.assignment(id);
    queues_.emplace(id,
                    hosted{assignment.epoch,
                           assignment.mode().kind == mode_kind::hall
                               ? spawn_hall_queue(system_, node_, assignment, copy.last_hall_of(id))
                               : spawn_match_queue(system_, node_, assignment)});
    filled_to_ = ticket_serial{};
  }
}

void hosted_queues::stop_all() {
  for (const auto& [id, queue] : std::exchange(queues_, {})) stop_actor(queue.actor);
  filled_to_.reset();
}

void hosted_queues::deliver(cluster_time now, std::vector<addressed_event> events) {
  std::map<queue_id, std::vector<queue_event>> shares;
  for (addressed_event& next : events) {
    if (queues_.contains(next.queue)) shares[next.queue].push_back(std::move(next.event));
  }
  for (auto& [id, queue] : queues_) {
    if (!shares.contains(id) && now < queue.due) continue;
    queue.due = never;
    tell(queue.actor, mail::queue_events{now, std::move(shares[id])});
  }
}

void hosted_queues::fill_slice(const ledger& copy) {
  // Slices are cut from the present state and share a mailbox with the events, so a queue never
  // hears that a ticket waits after it has heard that it left.
  std::vector<addressed_event> events;
  const auto& tickets = copy.state().tickets;
  for (std::size_t seen = 0; filled_to_ && seen < tickets_per_slice; ++seen) {
    filled_to_ = tickets.after(*filled_to_);
    if (!filled_to_) break;
    for (const queue_id id : tickets.at(*filled_to_).queues) {
      const auto queue = queues_.find(id);
      if (queue == queues_.end() || !queue->second.filling) continue;
      if (auto event = copy.introduction(id, *filled_to_)) {
        events.push_back({id, *std::move(event)});
      }
    }
  }
  deliver(copy.now(), std::move(events));
  if (filled_to_) return;
  for (auto& [id, queue] : queues_) queue.filling = false;
}

void hosted_queues::wake_at(const mail::wake_queue& wish) {
  const auto queue = queues_.find(wish.queue);
  if (queue != queues_.end() && queue->second.epoch == wish.epoch) queue->second.due = wish.due;
}

cluster_time hosted_queues::next_due() const {
  cluster_time earliest = never;
  for (const auto& [id, queue] : queues_) earliest = std::min(earliest, queue.due);
  return earliest;
}

bool hosted_queues::ask(const queue_question& asked) const {
  const auto queue = queues_.find(asked.queue);
  if (queue == queues_.end()) return false;
  tell(queue->second.actor, mail::question{asked});
  return true;
}

}  // namespace greenroom
