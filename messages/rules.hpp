#pragma once

// The configuration as the journal holds it. docs/rules.md says what each key means.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/fields.hpp"
#include "messages/hall_rules.hpp"
#include "messages/result.hpp"
#include "messages/server.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

inline constexpr int max_match_players = 200;
inline constexpr int max_mode_roles = 16;

enum class mode_kind : std::uint8_t { match, hall };
enum class match_strategy : std::uint8_t { adaptive, oldest_first };
enum class window_sides : std::uint8_t { both, either };
enum class party_measure : std::uint8_t { mean, max };

/// A bound that grows by `step` for each `every` that a ticket has waited, up to `max`.
struct widening {
  double start = 0;
  double step = 0;
  duration every = 10s;
  double max = 0;

  bool operator==(const widening&) const = default;
  GREENROOM_FIELDS(start, step, every, max)
};

struct team_rules {
  std::string name;
  std::uint16_t min = 1;
  std::uint16_t max = 1;
  std::uint16_t multiple_of = 1;
  duration after{};  ///< The oldest ticket's wait from which the team may be smaller than `max`.
  std::map<std::string, std::uint16_t> roles;  ///< Seats by role, `max` in all; or no roles.

  bool operator==(const team_rules&) const = default;
  GREENROOM_FIELDS(name, min, max, multiple_of, after, roles)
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

/// How many players of a team, or of a match, may have one value of an attribute.
struct count_rule {
  std::string attribute;
  scalar value;
  std::uint16_t min = 0;
  std::uint16_t max = max_match_players;
  bool per_team = true;

  bool operator==(const count_rule&) const = default;
  GREENROOM_FIELDS(attribute, value, min, max, per_team)
};

/// The names of the attributes that say what a ticket plays on, and whom it will play with.
struct crossplay_rule {
  std::string platform = "platform";
  std::string allow = "crossplay";

  bool operator==(const crossplay_rule&) const = default;
  GREENROOM_FIELDS(platform, allow)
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

  std::vector<team_rules> teams{{.name = "1"}, {.name = "2"}};  ///< A hall mode has one.
  std::optional<std::uint16_t> max_size_gap;  ///< Between teams that have the same sizes.
  std::optional<widening> max_team_gap;       ///< Between team means, by the oldest ticket's wait.
  std::optional<bot_rules> bots;

  match_strategy strategy = match_strategy::adaptive;
  double wait_worth = 2.5;
  preference_weights prefer;
  std::optional<widening> window = widening{.start = 50, .step = 25, .every = 10s, .max = 300};
  window_sides window_rule = window_sides::both;
  std::optional<widening> max_latency;

  party_limits party;
  party_measure party_rating = party_measure::mean;
  double premade_bonus = 0;                    ///< For each player of a party but the first.
  std::optional<std::uint16_t> max_party_gap;  ///< Between the teams' largest parties.
  bool fill_required = false;                  ///< No party may keep seats of its team empty.

  std::vector<std::string> same;
  std::vector<std::string> overlap;
  std::vector<std::string> distinct;
  std::map<std::string, std::vector<double>> bands;  ///< Where each later band begins, rising.
  std::map<std::string, widening> distance;
  std::vector<count_rule> counts;
  std::optional<crossplay_rule> crossplay;

  hall_rules hall;

  duration ready_check{};  ///< Zero for none.
  cooldown_rules cooldown;
  std::map<std::string, allocator_rules> allocators;  ///< By region. One that is left out has none.
  bool backfill = false;
  rating_system ratings = rating_system::none;
  std::optional<duration> match_timeout;  ///< Left out, it depends on `backfill` and `ratings`.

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
                   ratings, match_timeout, since<2>(party), since<2>(rematch_lapses_after))
};

/// The rules of a whole cluster. They live in the journal.
struct rulebook {
  duration retention = 5min;
  std::uint64_t max_tickets = 10'000'000;  ///< Live and retained together.
  std::map<std::string, mode_rules> modes;
  guess_limits wrong_codes;
  std::uint64_t max_waiting = 1'000'000;  ///< In any one queue.
  std::uint64_t max_ticket_mib = 2048;    ///< The requests of live and retained tickets together.

  bool operator==(const rulebook&) const = default;
  GREENROOM_FIELDS(retention, max_tickets, modes, wrong_codes, max_waiting, max_ticket_mib)
};

}  // namespace greenroom
