#pragma once

#include <memory>
#include <string>

#include "messages/views.hpp"

namespace greenroom {

/// What only the rarer events have.
struct event_details {
  std::string player;
  duration cooldown{};
  queue_id queue{};
  std::shared_ptr<game_server> server;

  GREENROOM_FIELDS(player, cooldown, queue, server)
};

/// An entry of the feed. It only refers to its ticket or match, which outlives it.
struct event_record {
  event_kind kind{};
  cluster_time at{};
  ticket_serial ticket{};
  match_id match{};
  event_id previous{};  ///< Of the same ticket.
  std::shared_ptr<event_details> details;

  GREENROOM_FIELDS(kind, at, ticket, match, previous, details)
};

}  // namespace greenroom
