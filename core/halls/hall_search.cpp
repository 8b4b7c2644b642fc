#include <algorithm>

#include <fmt/format.h>

#include "core/halls/hall_queue.hpp"
#include "core/halls/merging.hpp"
#include "core/matching/explain/diagnosis.hpp"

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

std::optional<explanation> hall_queue::explain(ticket_serial serial, cluster_time now) const {
  const tracked_ticket* subject = directory_.find(serial);
  if (subject == nullptr) return std::nullopt;
  const hall_ticket& ticket = *subject->ticket;
  const queue_name& name = policy_->assignment().name;
  explanation why{name.mode, name.region};
  if (policy_->assignment().is_paused) {
    why.summary = paused_summary;
    return why;
  }

  directory_.visit_open(ticket, 1, halls_per_merge, [&](hall_id id, const listing& hall) {
    if (hall.is_foreign) return true;
    if (id == subject->seat || id == subject->offered) return false;
    ++why.candidates;
    const std::string_view rule = policy_->obstacle(hall.tickets, ticket, now);
    if (!rule.empty()) ++why.turned_away[std::string{rule}];
    return false;
  });
  explain_window(why, policy_->mode(), ticket, now);

  if (ticket.playable_from() > now) {
    why.summary = fmt::format("The ticket waits because {}.",
                              why_it_cannot_play(policy_->rules(), ticket, now));
    return why;
  }
  if (subject->seat == hall_id{}) {
    why.summary = "The ticket has no seat yet.";
  } else if (const listing& hall = directory_.at(subject->seat); hall.is_foreign) {
    why.summary = "The ticket has a seat in another region.";
  } else {
    why.summary =
        fmt::format("Its hall has {} of {} players.", players_of(hall.tickets), policy_->size());
  }
  const auto commonest =
      std::ranges::max_element(why.turned_away, {}, [](const auto& entry) { return entry.second; });
  if (commonest != why.turned_away.end()) {
    why.summary += fmt::format(" The rule on {} keeps it out of {} of the {} other halls.",
                               commonest->first, commonest->second, why.candidates);
  } else if (why.candidates == 0) {
    why.summary += " No other hall is open to players with its attributes.";
  }
  return why;
}

}  // namespace greenroom
