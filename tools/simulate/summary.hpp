#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/quality/quality_report.hpp"
#include "messages/lineup.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

/// What became of one mode's tickets. A ticket counts under the mode that it played in or, if it
/// did not play, under its first.
struct mode_summary {
  struct refusals {
    std::size_t count = 0;
    std::size_t first_line = 0;
    std::string first_message;
  };

  std::size_t matches = 0;
  std::size_t cancelled = 0;
  std::size_t expired = 0;
  std::map<std::string, refusals, std::less<>> refused;  ///< By the error's name.
  std::vector<double> waits;                             ///< In seconds, of each matched ticket.
  /// Of each match with ratings: the highest ticket's mean less the lowest's, and the same of
  /// teams.
  std::vector<double> gaps;
  std::vector<double> team_gaps;

  void add_match(const lineup& players);
  void refuse(std::string_view error, std::size_t line, std::string_view message);

  [[nodiscard]] std::size_t refused_count() const;
  [[nodiscard]] std::size_t tickets() const {
    return waits.size() + cancelled + expired + refused_count();
  }
  /// Of the tickets that were not refused.
  [[nodiscard]] double expired_share() const;
};

using simulation_summary = std::map<std::string, mode_summary>;

struct simulation_result {
  simulation_summary modes;
  std::shared_ptr<const quality_report> quality;  ///< The ledger's own, at the end.
};

/// Percentiles are by nearest rank.
struct sample_figures {
  double mean = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};

[[nodiscard]] std::optional<sample_figures> figures_of(std::vector<double> sample);

/// Null where there are none.
void add_figures(record_writer& out, std::string_view name,
                 const std::optional<sample_figures>& figures);

/// Each ends in a newline.
[[nodiscard]] std::string summary_as_text(const simulation_summary& summary);
[[nodiscard]] std::string summary_as_json(const simulation_result& result);

/// Adds `modes` and `quality`.
void add_fields(record_writer& whole, const simulation_result& result);

}  // namespace greenroom
