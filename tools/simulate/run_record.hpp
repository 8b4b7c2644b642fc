#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/simulate/simulation.hpp"

namespace greenroom {

/// What a report draws of one mode in one simulation.
struct mode_record {
  static constexpr std::size_t most_expiries = 25;

  struct sample {
    double time = 0;  ///< On the trace's clock, in seconds: a ticket's arrival, or a match's start.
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

  std::vector<sample> waits;     ///< Of each matched ticket.
  std::vector<sample> gaps;      ///< Of each match with ratings.
  std::vector<sample> expiries;  ///< Of each ticket: 100 if it expired, and otherwise 0.
  std::map<std::string, std::size_t> reasons;  ///< By the message, with N for its numbers.
  std::vector<expiry> first_expired;

  void add(const simulated_ticket& ticket);
  void add(const simulated_match& made);
};

}  // namespace greenroom
