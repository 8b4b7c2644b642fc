#pragma once

// How good each queue's matches are. docs/tuning.md says how to read the figures.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/quality/histogram.hpp"
#include "core/rules_in_force.hpp"

namespace greenroom {

/// What one queue did over some time.
struct quality_tally {
  std::uint64_t matched = 0;  ///< Tickets, as are the next two.
  std::uint64_t cancelled = 0;
  std::uint64_t expired = 0;
  std::uint64_t matches = 0;
  std::uint64_t rematches = 0;
  std::uint64_t ready_checks = 0;  ///< Failed ones included, as with allocations.
  std::uint64_t failed_ready_checks = 0;
  std::uint64_t allocations = 0;
  std::uint64_t failed_allocations = 0;
  std::uint64_t results = 0;
  histogram wait;        ///< Milliseconds, of each matched ticket.
  histogram rating_gap;  ///< Points, of each match with ratings. See `match_spread`.
  histogram team_gap;
  histogram ping;  ///< Milliseconds, of each seated player who gave one.

  /// Shares from 0 to 1, or nothing where there was nothing to take a share of.
  [[nodiscard]] std::optional<double> cancel_rate() const;
  [[nodiscard]] std::optional<double> expiry_rate() const;
  [[nodiscard]] std::optional<double> rematch_rate() const;
  [[nodiscard]] std::optional<double> failed_accept_rate() const;
  [[nodiscard]] std::optional<double> failed_allocation_rate() const;

  quality_tally& operator+=(const quality_tally& other);
  bool operator==(const quality_tally&) const = default;
  GREENROOM_FIELDS(matched, cancelled, expired, matches, rematches, ready_checks,
                   failed_ready_checks, allocations, failed_allocations, results, wait, rating_gap,
                   team_gap, ping)
};

/// Who won the latest games of one rating band. A match is in the band of its mean rating.
struct band_wins {
  std::optional<int> from;  ///< Left out for the lowest band, and for all matches together.
  std::optional<int> to;    ///< Not included. Left out for the highest, and for all.
  std::uint64_t games = 0;  ///< Those that one side won.
  std::uint64_t draws = 0;
  std::vector<std::uint64_t> wins;      ///< For each of the queue's sides.
  std::optional<std::size_t> favoured;  ///< The side that wins too often for it to be chance.

  /// Such as "1400-1599", "3000+" or "all".
  [[nodiscard]] std::string name() const;
  /// Zero without games.
  [[nodiscard]] double win_rate(std::size_t side) const;
};

struct queue_quality {
  queue_name name;
  quality_tally total;             ///< Since the journal began, so it only grows.
  quality_tally recent;            ///< Over the report's `recent_span`.
  std::vector<std::string> sides;  ///< The teams' names, once a result has come.
  std::vector<band_wins> bands;    ///< All matches together, then each band with results, rising.
};

/// One side of one queue wins 60% or more in one band, on enough games to mean it.
struct quality_warning {
  queue_name queue;
  std::string side;
  std::string band;
  double win_rate = 0;
  std::uint64_t games = 0;

  /// One sentence, for people.
  [[nodiscard]] std::string message() const;
};

struct quality_report {
  duration recent_span{};             ///< Ten to twelve minutes, once the journal is that old.
  std::vector<queue_quality> queues;  ///< By mode, then region.
  std::vector<quality_warning> warnings;
};

}  // namespace greenroom
