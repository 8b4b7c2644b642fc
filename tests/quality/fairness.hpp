#pragma once

// Each prints a table, and says whether its targets are met.

#include <cstddef>
#include <cstdint>

namespace greenroom {

/// Sides, premades and expiry in 5v5, with parties, scarce roles and outliers.
[[nodiscard]] bool measure_fairness(std::uint64_t seeds, std::size_t tickets);

/// Tickets that expire although a match could have had them, by brute force on small traces.
[[nodiscard]] bool measure_passing_over(std::uint64_t seeds);

/// The waits that tickets were told to expect, against those that followed.
[[nodiscard]] bool measure_estimates(std::uint64_t seeds, std::size_t tickets);

}  // namespace greenroom
