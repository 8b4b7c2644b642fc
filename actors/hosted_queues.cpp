#include "actors/hosted_queues.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <spdlog/spdlog.h>

namespace greenroom {
namespace {

constexpr std::size_t tickets_per_slice = 4096;
constexpr std::size_t most_questions_held = 1024;

}  // namespace

void hosted_queues::follow_placement(const ledger& copy, incarnation owner,
                                     std::vector<addressed_event>& events) {
  std::erase_if(queues_, [&](const auto& entry) {
    const auto& [id, queue] = entry;
    if (owner != incarnation{} && copy.nodes().is_current(id, queue.epoch)) return false;
    stop_actor(queue.actor);
    return true;
  });

  placement present{.member = owner, .entropy = random_()};
  for (const auto& [name, id] : copy.rules()->queues) {
    if (owner != incarnation{} && copy.nodes().queue(id).owner == owner) {
      present.queues.push_back(copy.assignment(id));
    }
  }
  tell(node_.coordinator, mail::placed{present});

  std::set<queue_id> added;
  for (const queue_assignment& queue : present.queues) {
    if (queues_.contains(queue.id)) continue;
    spdlog::info("Running the queue of {} in {}", queue.name.mode, queue.name.region);
    queues_.emplace(queue.id,
                    hosted{queue.epoch, queue.mode().kind == mode_kind::hall
                                            ? spawn_hall_queue(system_, node_, queue,
                                                               id_run_start<hall_id>(random_()))
                                            : spawn_match_queue(system_, node_, queue)});
    added.insert(queue.id);
    deliver(copy.now(), copy.matches_with_room(queue.id));
    deliver(copy.now(), copy.private_halls_in(queue.id));
    filled_to_ = ticket_serial{};
  }
  std::erase_if(events, [&](const addressed_event& event) { return added.contains(event.queue); });

  server_needs inherited;
  for (const match_id claim : copy.awaiting_server()) {
    const queue_id queue = copy.queue_of(claim);
    if (added.contains(queue)) inherited.begun.push_back({queue, copy.view(claim), true});
  }
  if (!inherited.begun.empty()) tell(node_.coordinator, mail::servers_needed{std::move(inherited)});
}

void hosted_queues::pass_on_server_needs(const ledger& copy,
                                         const std::vector<match_id>& changed) const {
  server_needs needs;
  for (const match_id claim : changed) {
    if (!copy.awaiting_server().contains(claim)) {
      needs.ceased.push_back(claim);
    } else if (const queue_id queue = copy.queue_of(claim); queues_.contains(queue)) {
      needs.begun.push_back({queue, copy.view(claim)});
    }
  }
  if (!changed.empty()) tell(node_.coordinator, mail::servers_needed{std::move(needs)});
}

void hosted_queues::stop_all() {
  for (const auto& [id, queue] : std::exchange(queues_, {})) stop_actor(queue.actor);
  filled_to_.reset();
  tell(node_.coordinator, mail::placed{});
}

void hosted_queues::deliver(cluster_time now, std::vector<addressed_event> events) {
  std::map<queue_id, std::vector<queue_event>> shares;
  for (addressed_event& next : events) {
    if (!queues_.contains(next.queue)) continue;
    std::vector<queue_event>& share = shares[next.queue];
    if (share.empty()) share.reserve(events.size() / queues_.size());
    share.push_back(std::move(next.event));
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
  for (std::size_t seen = 0; filled_to_ && seen < tickets_per_slice; ++seen) {
    filled_to_ = copy.live_ticket_after(*filled_to_);
    if (!filled_to_) break;
    for (const ticket_summary ticket = *copy.summary_of(*filled_to_);
         const queue_id id : ticket.queues) {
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

void hosted_queues::hold(const queue_question& asked) {
  if (questions_.size() == most_questions_held) questions_.erase(questions_.begin());
  questions_.emplace(asked.position, asked);
}

std::vector<queue_question> hosted_queues::pass_on_questions(const ledger& copy) {
  std::vector<queue_question> misdirected;
  while (!questions_.empty() && questions_.begin()->first <= copy.mark().position) {
    const queue_question asked = questions_.extract(questions_.begin()).mapped();
    if (const auto queue = queues_.find(asked.queue); queue != queues_.end()) {
      tell(queue->second.actor, mail::question{asked, copy.now()});
    } else {
      misdirected.push_back(asked);
    }
  }
  return misdirected;
}

}  // namespace greenroom
