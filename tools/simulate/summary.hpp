#pragma once

// What a simulation counts as it runs.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/quality/quality_report.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

enum class ticket_fate : std::uint8_t {
  matched,
  gave_up,
  declined,
  no_answer,
  expired,        ///< For any other reason than an unanswered ready check.
  still_waiting,  ///< The trace ended first, so nobody knows what would have become of it.
};

/// What became of some tickets, or of some players.
struct fate_tally {
  std::vector<double> waits;  ///< In seconds, of each that was matched.
  std::size_t cancelled = 0;
  std::size_t declined = 0;  ///< Of those that were cancelled. The others gave up.
  std::size_t expired = 0;
  std::size_t no_answer = 0;  ///< Of those that expired.
  std::size_t still_waiting = 0;

  void add(ticket_fate fate, duration waited);
  /// Of those that ended.
  [[nodiscard]] double expired_share() const;
};

/// How often players got what they listed first.
struct choice_tally {
  std::size_t asked = 0;
  std::size_t granted = 0;

  void add(bool is_granted) {
    ++asked;
    granted += is_granted ? 1 : 0;
  }
};

struct role_tally {
  fate_tally asked;  ///< The players who listed it first.
  choice_tally first_choices;
  std::vector<double> played_waits;  ///< Of the players who played it, whatever they listed.
};

/// The first of a player's roles that the mode has. Empty if there is none.
[[nodiscard]] const std::string& first_role_of(const player_request& player,
                                               const mode_rules& mode);

/// What became of one mode's tickets. A ticket counts under the mode that it played in or, if it
/// did not play, under its first.
struct mode_summary : fate_tally {
  struct refusals {
    std::size_t count = 0;
    std::size_t first_line = 0;
    std::string first_message;
  };

  std::size_t matches = 0;
  std::map<std::string, refusals, std::less<>> refused;  ///< By the error's name.
  /// Of each match with ratings: the highest ticket's mean less the lowest's, and the same of
  /// teams.
  std::vector<double> gaps;
  std::vector<double> team_gaps;
  /// Of each match with people in several teams: how far their largest parties differ in size.
  std::vector<double> party_gaps;
  std::size_t seats = 0;  ///< Taken as the matches began, by people or by bots.
  std::size_t bot_seats = 0;
  choice_tally first_idols;
  std::map<std::string, role_tally> by_role;  ///< Those who list none are under the empty name.
  std::map<std::size_t, fate_tally> by_party_size;

  void add_match(const lineup& players);
  /// `places` has a seat for each player of a matched ticket, and is otherwise empty.
  void add_ticket(const ticket_request& request, const mode_rules& mode, ticket_fate fate,
                  duration waited, std::span<const seat> places);
  void refuse(std::string_view error, std::size_t line, std::string_view message);

  [[nodiscard]] std::size_t refused_count() const;
  [[nodiscard]] std::size_t tickets() const {
    return waits.size() + cancelled + expired + still_waiting + refused_count();
  }
};

using simulation_summary = std::map<std::string, mode_summary>;

struct simulation_result {
  simulation_summary modes;
  /// The ledger's own, at the end. Its totals leave out the tickets that are still waiting.
  std::shared_ptr<const quality_report> quality;
};

/// Percentiles are by nearest rank.
struct sample_figures {
  double mean = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;

  bool operator==(const sample_figures&) const = default;
};

[[nodiscard]] std::optional<sample_figures> figures_of(std::vector<double> sample);

/// Each ends in a newline.
[[nodiscard]] std::string summary_as_text(const simulation_summary& summary);
[[nodiscard]] std::string summary_as_json(const simulation_result& result);

}  // namespace greenroom
