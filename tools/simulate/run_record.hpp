#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/simulate/simulation.hpp"

namespace greenroom {

/// The key of the rule that a ticket's reason blames or, where it blames none, a few words.
[[nodiscard]] std::string cause_of(const end_reason& reason);

/// What a report draws of one mode in one simulation.
struct mode_record {
  static constexpr std::size_t most_expiries = 25;

  struct sample {
    double time = 0;  ///< On the trace's clock, in seconds: a ticket's arrival, or a match's start.
    /// A player's is that of the role that they played, or else of the one that they listed first.
    std::optional<double> rating;
    double value = 0;
  };

  struct expiry {
    std::size_t line = 0;
    std::string players;
    std::optional<double> rating;
    duration waited{};
    std::string why;
  };

  struct cause {
    std::size_t tickets = 0;
    std::string example;  ///< The first ticket's message.
  };

  std::vector<sample> waits;  ///< Of each matched player.
  std::vector<sample> gaps;   ///< Of each match with ratings.
  /// Both of each player whose ticket ended: 100 if it ended that way, and otherwise 0.
  std::vector<sample> expiries;
  std::vector<sample> give_ups;
  std::vector<sample> still_waiting;    ///< Of each such player, with only the time.
  std::map<std::string, cause> causes;  ///< Of expiries, by `cause_of`.
  std::vector<expiry> first_expired;

  void add(const simulated_ticket& ticket);
  void add(const simulated_match& made);
};

}  // namespace greenroom
