#include <algorithm>

#include "core/halls/hall_queue.hpp"
#include "core/halls/merging.hpp"

namespace greenroom {
namespace {

/// Those of a hall's tickets that this queue may move.
hall_group within_reach(const hall_directory::listing& hall, cluster_time now) {
  hall_group tickets;
  for (const hall_ticket* ticket : hall.tickets) {
    if (!hall.is_foreign || now >= ticket->since + hall_policy::region_patience) {
      tickets.push_back(ticket);
    }
  }
  return tickets;
}

}  // namespace

std::size_t hall_queue::seat(tracked_ticket& newcomer, cluster_time now) {
  const hall_ticket& ticket = *newcomer.ticket;
  if (ticket.playable_from() > now || ticket.expires <= now) return 0;

  // It insists on its first idols even when it is old, as after an outage: a merge can yield them.
  hall_id best{};
  const std::size_t looks = directory_.visit_open(
      ticket, ticket.size(), halls_per_join, [&](hall_id id, const listing& hall) {
        if (hall.is_foreign) return true;
        if (policy_->obstacle(hall.tickets, ticket, now, true).empty()) best = id;
        return best != hall_id{};
      });
  offer(newcomer, best != hall_id{} ? best : next_id(last_hall_));
  return looks;
}

std::size_t hall_queue::merge(hall_id id, cluster_time now) {
  const listing& ours = directory_.at(id);
  std::optional<merge_plan> best;
  const std::size_t looks = directory_.visit_open(
      *ours.tickets.front(), 1, halls_per_merge, [&](hall_id other, const listing& theirs) {
        // A hall that is not settled will be touched when it is, and then looks for itself.
        if (other == id || !theirs.is_settled) return false;
        auto found =
            *ours.place < *theirs.place ? plan(ours, theirs, now) : plan(theirs, ours, now);
        if (found && (!best || !found->costs_idols)) best = std::move(found);
        return best && !best->costs_idols;
      });
  if (!best) return looks;

  const hall_id into = best->into != hall_id{} ? best->into : next_id(last_hall_);
  for (const hall_ticket* ticket : best->tickets) {
    tracked_ticket& subject = *directory_.find(ticket->serial);
    if (subject.seat != into) offer(subject, into);
  }
  return looks;
}

std::optional<hall_queue::merge_plan> hall_queue::plan(const listing& fuller,
                                                       const listing& thinner,
                                                       cluster_time now) const {
  std::optional<hall_group> merged =
      fill_from(*policy_, within_reach(fuller, now), within_reach(thinner, now), now);
  // Only a match is worth leaving one's best region for.
  if (!merged && !thinner.is_foreign) {
    merged = gather_into(*policy_, fuller.tickets, thinner.tickets, now);
  }
  if (!merged && thinner.is_foreign && !fuller.is_foreign &&
      policy_->starts_at(fuller.tickets) > now) {
    merged = gather_into(*policy_, fuller.tickets, within_reach(thinner, now), now);
    if (merged && policy_->starts_at(*merged) > now) merged.reset();
  }
  if (!merged) return std::nullopt;

  merge_plan planned{.tickets = *std::move(merged)};
  planned.costs_idols =
      policy_->concessions(planned.tickets, now) >
      policy_->concessions(fuller.tickets, now) + policy_->concessions(thinner.tickets, now);
  for (const listing* hall : {&thinner, &fuller}) {
    const bool stays_whole = std::ranges::includes(planned.tickets, hall->tickets, {},
                                                   &hall_ticket::serial, &hall_ticket::serial);
    if (stays_whole && !hall->is_foreign) planned.into = hall->place->hall;
  }
  return planned;
}

void hall_queue::offer(tracked_ticket& subject, hall_id hall) {
  orders_[hall].offers.push_back({subject.ticket, subject.seat});
  directory_.move(subject, subject.seat, hall);
}

}  // namespace greenroom
