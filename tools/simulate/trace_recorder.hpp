#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace greenroom {

/// Turns the event feed into a trace in JSON Lines, in order of arrival. A row is held until its
/// ticket has ended, so that it can say when its players gave up.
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
    bool has_ended = false;
  };

  void end(const std::string& ticket, std::optional<double> gave_up_at);
  void write_first();

  std::function<void(const std::string&)> write_;
  std::deque<held_row> held_;
  std::map<std::string, std::uint64_t> live_;  ///< The number of each ticket's row.
  std::uint64_t written_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace greenroom
