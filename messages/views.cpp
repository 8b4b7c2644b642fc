#include "messages/views.hpp"

#include <array>

namespace greenroom {

std::string_view to_string(event_kind kind) {
  constexpr std::array names{"ticket_created",   "ticket_accepting", "ticket_reserved",
                             "ticket_released",  "ticket_matched",   "ticket_cancelled",
                             "ticket_expired",   "cooldown_started", "match_started",
                             "match_backfilled", "player_left",      "match_closed",
                             "server_unused"};
  static_assert(names.size() == number_of(event_kind::server_unused) + 1);
  return names.at(number_of(kind));
}

}  // namespace greenroom
