#pragma once

// The figures that runs are shown and compared by. They are small, however long the trace.

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "tools/simulate/summary.hpp"

namespace greenroom {

/// Of some tickets, or of some players.
struct fate_figures {
  std::size_t matched = 0;
  std::size_t gave_up = 0;
  std::size_t declined = 0;
  std::size_t expired = 0;
  std::size_t no_answer = 0;  ///< Of those that expired.
  std::size_t still_waiting = 0;
  std::optional<sample_figures> wait;

  [[nodiscard]] std::size_t ended() const { return matched + gave_up + declined + expired; }
  [[nodiscard]] std::size_t count() const { return ended() + still_waiting; }
  /// Of those that ended. Empty if none has.
  [[nodiscard]] std::optional<double> share(std::size_t part) const;

  bool operator==(const fate_figures&) const = default;
};

struct role_figures {
  fate_figures asked;  ///< The players who listed it first.
  std::optional<double> first_choice_share;
  std::size_t played = 0;
  std::optional<sample_figures> played_wait;

  bool operator==(const role_figures&) const = default;
};

struct mode_headline {
  fate_figures all;
  std::size_t refused = 0;
  std::size_t matches = 0;
  std::optional<sample_figures> rating_gap;
  std::optional<sample_figures> team_gap;
  std::optional<sample_figures> party_gap;
  std::optional<double> uneven_party_share;  ///< Of the matches that have a party gap.
  std::optional<double> first_role_share;    ///< Of the matched players who listed any.
  std::optional<double> first_idol_share;
  std::optional<double> bot_share;
  std::map<std::string, role_figures> by_role;
  std::map<std::size_t, fate_figures> by_party_size;

  [[nodiscard]] std::size_t tickets() const { return all.count() + refused; }
  [[nodiscard]] bool has_parties() const {
    return !by_party_size.empty() && by_party_size.rbegin()->first > 1;
  }

  bool operator==(const mode_headline&) const = default;
};

using headlines = std::map<std::string, mode_headline>;

[[nodiscard]] headlines headlines_of(const simulation_summary& summary);

}  // namespace greenroom
