#pragma once

// The configuration as the journal holds it. docs/rules.md says what each key means.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/attribute_rules.hpp"
#include "messages/bounds.hpp"
#include "messages/fields.hpp"
#include "messages/hall_rules.hpp"
#include "messages/result.hpp"
#include "messages/server.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

inline constexpr int max_mode_roles = 16;

enum class mode_kind : std::uint8_t { match, hall };
enum class match_strategy : std::uint8_t { adaptive, oldest_first };
enum class window_sides : std::uint8_t { both, either };
enum class party_measure : std::uint8_t { mean, max };

struct team_rules {
  std::string name;
  std::uint16_t min = 1;  ///< Zero if it may stay empty.
  std::uint16_t max = 1;
  std::uint16_t multiple_of = 1;
  duration after{};  ///< The oldest ticket's wait from which the team may be smaller than `max`.
  std::map<std::string, std::uint16_t> roles;  ///< Seats by role, `max` in all; or no roles.
  /// For a least size that falls in steps: how far below `max` it is. It ends at `min`.
  std::optional<widening> empty_seats;
  value_filters allow;

  bool operator==(const team_rules&) const = default;
  GREENROOM_FIELDS(name, min, max, multiple_of, after, roles, since<2>(empty_seats),
                   since<2>(allow))
};

struct bot_rules {
  duration after = 30s;  ///< By the oldest ticket's wait.
  std::uint16_t min_humans = 1;
  bool humans_together = false;  ///< They fill as few teams as they can, and are not spread.

  bool operator==(const bot_rules&) const = default;
  GREENROOM_FIELDS(after, min_humans, since<2>(humans_together))
};

/// The parties that a mode takes.
struct party_limits {
  std::optional<std::uint16_t> max_size;
  std::optional<double> max_rating_spread;  ///< Between any two of its players.

  bool operator==(const party_limits&) const = default;
  GREENROOM_FIELDS(max_size, max_rating_spread)
};

/// What counts against an allowed candidate, in rating points.
struct preference_weights {
  double latency = 0.2;   ///< For each millisecond.
  double party_size = 5;  ///< For each player of difference between parties; see `premade_cost`.

  bool operator==(const preference_weights&) const = default;
  GREENROOM_FIELDS(latency, party_size)
};

/// What it costs to decline a ready check or let it run out. It doubles with each repeat.
struct cooldown_rules {
  duration start = 30s;
  duration max = 30min;
  duration forget_after = 1h;  ///< From a cooldown's end until the next is a first one again.

  bool operator==(const cooldown_rules&) const = default;
  GREENROOM_FIELDS(start, max, forget_after)
};

/// One `[modes.NAME]` table of the configuration.
struct mode_rules {
  mode_kind kind = mode_kind::match;
  std::vector<std::string> regions{"default"};
  duration timeout = 5min;
  duration avoid_rematch{};
  std::optional<duration> rematch_lapses_after;  ///< Once both tickets have waited this long.

  std::vector<team_rules> teams{{.name = "1"}, {.name = "2"}};
  std::optional<player_bound> max_size_gap;  ///< Between teams that have the same sizes.
  std::optional<widening> max_team_gap;      ///< Between the teams' mean ratings.
  std::optional<bot_rules> bots;

  match_strategy strategy = match_strategy::adaptive;
  double wait_worth = 2.5;
  preference_weights prefer;
  std::optional<widening> window = widening{.start = 50, .step = 25, .every = 10s, .max = 300};
  window_sides window_rule = window_sides::both;
  std::optional<widening> max_latency;
  bool latency_required = false;  ///< Nobody plays in a region to which they give no ping.

  party_limits party;
  party_measure party_rating = party_measure::mean;
  double premade_bonus = 0;                   ///< For each player of a party but the first.
  std::optional<player_bound> max_party_gap;  ///< Between the teams' largest parties.
  bool fill_required = false;                 ///< No party may keep seats of its team empty.

  std::map<std::string, declared_attribute> attributes;
  std::string rating_from;               ///< An attribute, or empty.
  std::vector<std::string> blocks_from;  ///< Attributes that list players' ids.
  value_filters allow;

  std::vector<named_rule> same;
  std::vector<shared_values_rule> overlap;
  std::vector<named_rule> distinct;
  std::map<std::string, band_rule> bands;
  std::map<std::string, widening> distance;
  std::vector<count_rule> counts;
  std::optional<crossplay_rule> crossplay;

  std::map<std::string, widening> team_distance;    ///< Of each team's mean from the match's.
  std::map<std::string, widening> player_distance;  ///< Of each player from the match's mean.
  std::vector<named_rule> team_same;
  std::vector<named_rule> team_distinct;
  std::vector<comparison_rule> compare;

  hall_rules hall;

  duration ready_check{};  ///< Zero for none.
  cooldown_rules cooldown;
  std::map<std::string, allocator_rules> allocators;  ///< By region. One that is left out has none.
  bool backfill = false;
  rating_system ratings = rating_system::none;
  std::optional<duration> match_timeout;  ///< See `awaits_results`.
  duration server_lease{};  ///< How long a server may be silent before its backfill stops. Zero for
                            ///< ever.
  bool one_match_at_a_time = false;  ///< It refuses tickets of those whose match is still open.

  /// Null if matches in that region get no server.
  [[nodiscard]] const allocator_rules* allocator_in(const std::string& region) const {
    const auto found = allocators.find(region);
    return found == allocators.end() ? nullptr : &found->second;
  }

  bool operator==(const mode_rules&) const = default;
  GREENROOM_FIELDS(kind, regions, timeout, avoid_rematch, teams, max_size_gap, max_team_gap, bots,
                   strategy, wait_worth, prefer, window, window_rule, max_latency, party_rating,
                   premade_bonus, max_party_gap, fill_required, same, overlap, distinct, bands,
                   distance, counts, crossplay, hall, ready_check, cooldown, allocators, backfill,
                   ratings, match_timeout, since<2>(party), since<2>(rematch_lapses_after),
                   since<2>(latency_required), since<2>(attributes), since<2>(rating_from),
                   since<2>(blocks_from), since<2>(allow), since<2>(team_distance),
                   since<2>(player_distance), since<2>(team_same), since<2>(team_distinct),
                   since<2>(compare), since<2>(server_lease), since<2>(one_match_at_a_time))
};

/// The limits on all parties, whichever modes they play.
struct party_rules {
  std::uint16_t max_size = 16;
  duration away_timeout = 10min;  ///< How long a member who is away stays one.

  bool operator==(const party_rules&) const = default;
  GREENROOM_FIELDS(max_size, away_timeout)
};

/// The rules of a whole cluster. They live in the journal.
struct rulebook {
  duration retention = 5min;
  std::uint64_t max_tickets = 30'000'000;  ///< Live and retained together.
  std::map<std::string, mode_rules> modes;
  guess_limits wrong_codes;
  std::uint64_t max_waiting = 1'000'000;  ///< In any one queue.
  std::uint64_t max_ticket_mib = 4096;    ///< Their requests, and what queues keep of them.
  party_rules parties;
  duration leader_timeout = 1min;  ///< How long a party or a hall waits for a leader who is away.
  duration history =
      std::chrono::days{30};  ///< How long what has ended is remembered. Zero for not at all.
  std::uint64_t max_history_mib = 8192;

  bool operator==(const rulebook&) const = default;
  GREENROOM_FIELDS(retention, max_tickets, modes, wrong_codes, max_waiting, max_ticket_mib,
                   since<2>(parties), since<2>(leader_timeout, duration{1min}),
                   since<2>(history, duration{std::chrono::days{30}}),
                   since<2>(max_history_mib, std::uint64_t{8192}))
};

}  // namespace greenroom
