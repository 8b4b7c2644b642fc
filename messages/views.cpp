#include "messages/views.hpp"

#include <algorithm>
#include <array>

namespace greenroom {

const ticket_body& match_view::ticket_in(const seat& taken) const {
  const auto found =
      std::ranges::lower_bound(tickets, taken.ticket, {}, &decltype(tickets)::value_type::first);
  if (found == tickets.end() || found->first != taken.ticket) {
    throw std::out_of_range{"the seat is not one of this match's"};
  }
  return found->second;
}

std::string_view to_string(event_kind kind) {
  constexpr std::array names{"ticket_created",   "ticket_accepting", "ticket_reserved",
                             "ticket_released",  "ticket_matched",   "ticket_cancelled",
                             "ticket_expired",   "cooldown_started", "match_started",
                             "match_backfilled", "player_left",      "match_closed",
                             "server_unused",    "match_voided",     "queue_opened",
                             "queue_paused",     "queue_closed",     "player_banned",
                             "player_unbanned",  "cooldown_lifted",  "player_erased"};
  static_assert(names.size() == number_of(event_kind::player_erased) + 1);
  return names.at(number_of(kind));
}

}  // namespace greenroom
