#include "actors/gateway/explanations.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/estimates/wait_estimates.hpp"
#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {
namespace {

explanation blank_for(const ledger& copy, queue_id queue) {
  const queue_name& name = copy.nodes().queue(queue).name;
  explanation blank{.mode = name.mode, .region = name.region};
  if (const std::optional<server_shortage_view> shortage = copy.shortage_of(queue)) {
    blank.short_of_servers = true;
    blank.say(
        fmt::format("There is no capacity: for {}, no game server could be had in this region.",
                    in_words(shortage->lasted)));
    blank.say_to_studio(shortage->cause);
  }
  return blank;
}

std::string state_in_words(const ticket_view& ticket) {
  if (ticket.ready) {
    return fmt::format(
        "A match has been found. {} of its {} players have accepted, and the rest have {} left.",
        ticket.ready->accepted, ticket.ready->needed, in_words(ticket.ready->expires_in));
  }
  if (ticket.match) {
    return ticket.match->can_last > 0ms ? "A match has been found, and waits for its game server."
                                        : "A match has been found, and is about to begin.";
  }
  const auto ready = std::ranges::count(ticket.hall->members, true, &hall_view::member::ready);
  return fmt::format(
      "The ticket has a seat in a private hall, and waits for its master to start a round. "
      "Members: {}, of whom ready: {}.",
      ticket.hall->members.size(), ready);
}

/// With the ratings and the attributes that its mode goes by.
ticket_request request_as_read(const ledger& copy, const ticket_view& ticket) {
  ticket_request request = copy.view_waiting(ticket.serial).request();
  const auto& modes = copy.rules()->book.modes;
  if (const auto mode = modes.find(request.mode); mode != modes.end())
    apply_attributes(mode->first, mode->second, request);
  return request;
}

}  // namespace

explain_view begin_explanation(const ledger& copy, ticket_serial serial) {
  explain_view seen{.ticket = copy.view(serial), .story = copy.story_of(serial), .now = copy.now()};
  seen.request = std::make_shared<ticket_request>(request_as_read(copy, seen.ticket));
  const ticket_summary ticket = *copy.summary_of(serial);
  if (has_ended(ticket.state)) return seen;
  if (seen.ticket.match || ticket.queues.empty()) {
    const queue_id queue =
        seen.ticket.match ? copy.queue_of(ticket.match) : seen.ticket.hall->queue;
    seen.queues.emplace_back(blank_for(copy, queue)).say(state_in_words(seen.ticket));
    return seen;
  }
  for (const queue_id queue : ticket.queues) {
    explanation& blank = seen.queues.emplace_back(blank_for(copy, queue));
    if (ticket.is_suspended) {
      blank.say(
          "The ticket has not been followed or read since an outage, and is held back until it "
          "is.");
    }
  }
  if (!ticket.is_suspended) seen.queues_to_ask = ticket.queues;
  return seen;
}

void add_expected_waits(client_view& reply, const ledger& copy, const wait_estimates& estimates) {
  const auto estimate = [&](ticket_view& ticket) {
    if (is_unclaimed(ticket.state)) ticket.expected_wait = estimates.of_ticket(copy, ticket.serial);
  };
  if (auto* ticket = std::get_if<ticket_view>(&reply)) estimate(*ticket);
  if (auto* player = std::get_if<player_view>(&reply); player != nullptr && player->ticket)
    estimate(*player->ticket);
  if (auto* queues = std::get_if<queues_view>(&reply)) estimates.describe(copy, *queues);
  if (auto* explained = std::get_if<explain_view>(&reply)) {
    estimate(explained->ticket);
    for (std::size_t i = 0; i < explained->queues_to_ask.size(); ++i) {
      explained->queues[i].expected_wait =
          estimates.of_ticket(copy, explained->ticket.serial, explained->queues_to_ask[i]);
    }
  }
}

void fill_blank(explain_view& explained, std::size_t place, explanation answer) {
  explanation& blank = explained.queues.at(place);
  for (std::string explanation::*text :
       {&explanation::summary, &explanation::summary_for_players}) {
    if (!(blank.*text).empty()) (answer.*text).insert(0, blank.*text + ' ');
  }
  answer.short_of_servers = blank.short_of_servers;

  // Those who wait now make a match by the queue's time, and like tickets may have had one sooner.
  const std::optional<duration> usual = answer.is_stuck ? std::nullopt : blank.expected_wait;
  if (usual && (!answer.expected_wait || usual < answer.expected_wait))
    answer.expected_wait = usual;
  if (answer.short_of_servers) answer.expected_wait.reset();
  blank = std::move(answer);

  std::optional<duration>& least = explained.ticket.expected_wait = std::nullopt;
  for (const explanation& each : explained.queues) {
    if (each.expected_wait && (!least || each.expected_wait < least)) least = each.expected_wait;
  }
}

}  // namespace greenroom
