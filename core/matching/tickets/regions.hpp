#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/matching/tickets/entrant.hpp"

namespace greenroom {

/// Where a ticket can play.
struct reach {
  /// For each of the mode's regions, the worst of the players' pings; zero where they give none,
  /// and `unreachable` where the ticket can never play.
  absl::InlinedVector<double, 8> pings;
  bool measured = false;  ///< Whether any player gives latencies.
};

/// A ticket that names a region plays there only. One that does not plays wherever its players'
/// latencies allow.
[[nodiscard]] std::variant<reach, validation_error> reach_regions(const std::string& mode_name,
                                                                  const mode_rules& mode,
                                                                  const ticket_request& request);

/// For `entrant::extras::player_pings`.
[[nodiscard]] std::vector<double> pings_by_player(const mode_rules& mode,
                                                  const ticket_request& request);

/// The seat of one of a ticket's players in a match in `region`, with their rating and latency.
[[nodiscard]] seat seat_in(const mode_rules& mode, const std::string& region, candidate member,
                           std::size_t player);

/// The region where the worst ping of these tickets is lowest, among those that all allow by now.
/// `here` is one that they all allow.
[[nodiscard]] const std::string& best_region(const mode_rules& mode, candidates tickets,
                                             const std::string& here, cluster_time now);

/// How long a region lets another go first with a ticket whose ping there is lower by so much.
[[nodiscard]] duration head_start_for(double lower_by);

/// The worse of two tickets' pings, in the region where that is lowest. Zero if they give none.
[[nodiscard]] double shared_ping(const entrant& a, const entrant& b);

}  // namespace greenroom
