#include <algorithm>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

void ledger::publish(event_kind what, ticket_serial serial, ticket_record& ticket, match_id about,
                     std::shared_ptr<event_details> details) {
  ticket.last_event = publish({.kind = what,
                               .ticket = serial,
                               .match = about,
                               .previous = ticket.last_event,
                               .details = std::move(details)});
}

event_id ledger::publish(event_record event) {
  event.at = now();
  absorb(number_of(event.kind));
  state_.events.insert(next_id(state_.last_event), std::move(event));
  return state_.last_event;
}

void ledger::report_unused(match_id id, queue_id queue, const std::optional<game_server>& server) {
  if (number_of(queue) >= nodes().queues().size()) return;
  auto details = std::make_shared<event_details>(event_details{.queue = queue});
  if (server) details->server = std::make_shared<game_server>(*server);
  publish({.kind = event_kind::server_unused, .match = id, .details = std::move(details)});
}

event_id ledger::feed_start() const {
  return event_id{number_of(state_.last_event) - state_.events.size()};
}

void ledger::trim_feed(event_id last) {
  while (state_.events.size() > 0) {
    const event_id oldest{number_of(feed_start()) + 1};
    if (oldest > last && now() < state_.events.at(oldest).at + state_.rules->book.retention) return;
    state_.events.erase(oldest);
  }
}

event_view ledger::view(event_id id) const {
  const event_record& event = state_.events.at(id);
  event_view seen{.id = id,
                  .kind = event.kind,
                  .time = event.at,
                  .about = event.match,
                  .term = cursor_at(id).term};
  if (!event.details) return seen;
  seen.player = event.details->player;
  seen.cooldown = event.details->cooldown;
  if (event.kind == event_kind::server_unused) {
    const queue_name& place = nodes().queue(event.details->queue).name;
    seen.mode = place.mode;
    seen.region = place.region;
    seen.server = event.details->server;
  }
  return seen;
}

std::optional<feed_view> ledger::view_feed(event_id after, std::size_t limit) const {
  if (after < feed_start() || after > state_.last_event) return std::nullopt;
  // A page of large matches is cut short, so that it holds up neither the ledger nor its reader.
  constexpr std::size_t most_tickets_shown = 10'000;
  feed_view page;
  for (std::size_t shown = 0;
       page.events.size() < limit && after < state_.last_event && shown < most_tickets_shown;) {
    event_view& seen = page.events.emplace_back(view(next_id(after)));
    const event_record& event = state_.events.at(seen.id);
    if (event.ticket != ticket_serial{}) {
      seen.ticket = view(event.ticket);
    } else if (event.kind != event_kind::server_unused) {
      seen.match = view(event.match);
    }
    const auto& match = seen.ticket ? seen.ticket->match : seen.match;
    shown += match ? match->tickets.size() : 1;
  }
  page.next = cursor_at(after);
  return page;
}

std::vector<event_view> ledger::story_of(ticket_serial serial) const {
  constexpr std::size_t longest_story = 100;
  std::vector<event_view> story;
  for (event_id id = state_.tickets.at(serial).last_event;
       id > feed_start() && story.size() < longest_story; id = state_.events.at(id).previous) {
    story.push_back(view(id));
  }
  std::ranges::reverse(story);
  return story;
}

}  // namespace greenroom
