#pragma once

// Views in the terms of a history.

#include "messages/views.hpp"
#include "tests/promises/history.hpp"

namespace greenroom {

[[nodiscard]] seen_match as_seen(const match_view& match);
[[nodiscard]] seen_hall as_seen(const hall_view& hall);
[[nodiscard]] seen_event as_seen(const event_view& event);
[[nodiscard]] seen_party as_seen(const party_view& party);
[[nodiscard]] seen_ticket as_seen(const ticket_view& ticket, bool created);

}  // namespace greenroom
