#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/quality/quality_report.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

/// Whether a side has won 60% or more, on so many games that a fair side would hardly ever get
/// there, however often one looked.
[[nodiscard]] bool is_lopsided(std::uint64_t wins, std::uint64_t games);

/// Which side won one queue's latest games, by rating band. Each band remembers 1,000 to 1,250
/// games, so that a patch shows however long the past was, and so does its cure.
class win_record {
public:
  static constexpr std::size_t most_sides = 8;

  /// Ignores a match with one side, or too many. Starts afresh when the sides' names change.
  void add(const lineup& players, const std::vector<std::uint32_t>& ranks);

  [[nodiscard]] const std::vector<std::string>& sides() const { return sides_; }
  [[nodiscard]] std::vector<band_wins> bands() const;

  GREENROOM_FIELDS(sides_, bands_)

private:
  struct block {
    std::uint32_t games = 0;
    std::uint32_t draws = 0;
    std::array<std::uint32_t, most_sides> wins{};
    GREENROOM_FIELDS(games, draws, wins)
  };

  void count(std::uint8_t band, std::optional<std::size_t> winner);

  std::vector<std::string> sides_;
  std::map<std::uint8_t, std::vector<block>> bands_;  ///< Oldest first. Band 0 has every match.
};

}  // namespace greenroom
