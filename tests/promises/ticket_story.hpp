#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/promises/history.hpp"

namespace greenroom {

/// All that was seen of one ticket, and the bounds that this puts on when things happened.
struct ticket_story {
  struct sighting {
    const exchange_seen* in = nullptr;
    const seen_ticket* ticket = nullptr;
  };
  struct error_reply {
    const exchange_seen* in = nullptr;
    const seen_error* error = nullptr;
  };

  std::vector<sighting> sightings;  ///< In the order of their answers.
  std::vector<error_reply> errors;
  const seen_ticket* ending = nullptr;  ///< The first sighting of it as ended.
  bool cancel_was_sent = false;

  moment sent = moment::max();          ///< It was created no earlier,
  moment acknowledged = moment::max();  ///< and no later.
  moment last_live{};                   ///< It ended no earlier,
  moment seen_ended = moment::max();    ///< and no later.

  [[nodiscard]] bool was_acknowledged() const { return !sightings.empty(); }

  /// Calls `visit(earlier, later)` wherever one was answered before the other was asked for.
  template <class Visitor>
  void for_each_ordered_pair(Visitor visit) const {
    for (const sighting& later : sightings) {
      for (const sighting& earlier : sightings) {
        if (earlier.in->answered >= later.in->asked) break;
        visit(*earlier.ticket, *later.ticket);
      }
    }
  }
};

/// By ticket id. They point into the history.
[[nodiscard]] std::map<std::string, ticket_story> stories_of(const history& seen);

}  // namespace greenroom
