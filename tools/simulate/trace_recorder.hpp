#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "tools/simulate/trace.hpp"

namespace greenroom {

/// Turns the event feed into a trace in JSON Lines, in order of arrival. A row is held until its
/// ticket has ended, so that it can say when its players gave up, and how they answered a ready
/// check.
class trace_recorder {
public:
  /// `write` gets each line, with its newline.
  explicit trace_recorder(std::function<void(const std::string&)> write)
      : write_{std::move(write)} {}

  /// One event of GET /v1/events.
  void take(const nlohmann::json& event);

  /// Writes the rows of tickets whose end has not been seen.
  void write_the_rest();

  [[nodiscard]] std::uint64_t rows() const { return written_; }
  /// Tickets of private halls, which no trace can replay.
  [[nodiscard]] std::uint64_t left_out() const { return left_out_; }

private:
  struct held_row {
    double time = 0;
    std::string request;  ///< A JSON object.
    std::optional<double> cancel_after;
    check_answer answer = check_answer::accepted;  ///< To its latest ready check.
    std::optional<double> check_began;             ///< Unless that has fallen through.
    std::optional<double> check_took;
    std::optional<double> ended;

    void follow(const std::string& type, const nlohmann::json& ticket, double now);
  };

  void end(const std::string& ticket);
  void write_first();

  std::function<void(const std::string&)> write_;
  std::deque<held_row> held_;
  std::map<std::string, std::uint64_t> live_;  ///< The number of each ticket's row.
  double now_ = 0;                             ///< The time of the latest event.
  std::uint64_t written_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace greenroom
