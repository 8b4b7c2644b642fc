#pragma once

#include <memory>
#include <string>
#include <vector>

#include "messages/views.hpp"

namespace greenroom {

/// A seat that its player has left.
struct departure {
  seat was;
  std::uint16_t team = 0;

  GREENROOM_FIELDS(was, team)
};

/// A claim while it is forming; a match once it is committed.
struct match_record {
  queue_id queue{};  ///< Of the region where it is played, whose owner sees to server and backfill.
  match_state state{};
  bool awaits_server = false;
  /// Whether it is closed when its time is up. Otherwise it is simply forgotten.
  bool is_closed_in_time = false;
  std::uint32_t version = 0;
  cluster_time due = never;  ///< When the claim is released, or the match closed or forgotten.
  std::shared_ptr<lineup> players;
  match_id fills{};  ///< For a backfill's claim: the match that it merges into at its commit.
  std::shared_ptr<game_server> server;
  std::shared_ptr<match_ending> ending;
  std::vector<departure> departed;
  event_id last_event{};

  /// The id that its players know it by, given its own.
  [[nodiscard]] match_id offered_as(match_id own) const {
    return fills != match_id{} ? fills : own;
  }

  GREENROOM_FIELDS(queue, state, version, due, players, awaits_server, is_closed_in_time, fills,
                   server, ending, departed, last_event)
};

/// A claim's ready check, while it is under way.
struct check_record {
  std::vector<bool> accepted;  ///< By seat, team after team.
  bool is_excused = false;     ///< The cluster faltered meanwhile, so silence is nobody's fault.
  duration hold{};             ///< The claim's, for the step after this.

  GREENROOM_FIELDS(accepted, is_excused, hold)
};

/// The seats of a match in a mode with backfill, until it is closed.
struct backfill_record {
  bool open = true;
  std::uint32_t roster_version = 0;
  std::vector<std::uint16_t> seats;  ///< By team, as its server was told: later rules add none.
  std::vector<match_id> claims;      ///< On its free seats, oldest first.

  GREENROOM_FIELDS(open, roster_version, seats, claims)
};

/// A queue's allocations since its last that succeeded.
struct server_shortage {
  std::uint32_t failures = 0;
  cluster_time last{};

  GREENROOM_FIELDS(failures, last)
};

/// Who met in a match, for as long as its mode avoids rematches. That may outlast the match.
struct meeting_record {
  cluster_time at{};
  cluster_time due = never;
  std::vector<std::vector<std::string>> teams;

  GREENROOM_FIELDS(at, due, teams)
};

}  // namespace greenroom
