#include "tests/promises/ticket_story.hpp"

#include <algorithm>

namespace greenroom {

std::map<std::string, ticket_story> stories_of(const history& seen) {
  std::vector<const exchange_seen*> in_order;
  in_order.reserve(seen.exchanges.size());
  for (const exchange_seen& one : seen.exchanges) in_order.push_back(&one);
  std::ranges::stable_sort(in_order, {}, &exchange_seen::answered);

  std::map<std::string, ticket_story> stories;
  for (const exchange_seen* one : in_order) {
    ticket_story& story = stories[one->ticket];
    if (one->is == exchange_seen::kind::create) story.sent = std::min(story.sent, one->asked);
    if (one->is == exchange_seen::kind::cancel) story.cancel_was_sent = true;
    if (const auto* error = std::get_if<seen_error>(&one->answer)) {
      story.errors.push_back({one, error});
    }
    const auto* ticket = std::get_if<seen_ticket>(&one->answer);
    if (ticket == nullptr) continue;

    story.sightings.push_back({one, ticket});
    story.acknowledged = std::min(story.acknowledged, one->answered);
    if (!has_ended(ticket->state) || ticket->created) {
      story.last_live = std::max(story.last_live, one->asked);
    }
    if (has_ended(ticket->state) && story.ending == nullptr) {
      story.ending = ticket;
      story.seen_ended = one->answered;
    }
  }
  return stories;
}

}  // namespace greenroom
