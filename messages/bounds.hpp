#pragma once

// How a rule gives way as tickets wait. docs/rules.md says what each key means.

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "messages/fields.hpp"

namespace greenroom {

/// Which ticket's wait counts. Each rule has its own `usual` one.
enum class wait_of : std::uint8_t { usual, oldest, newest };

/// The value of a bound that has lapsed.
inline constexpr double lifted = std::numeric_limits<double>::infinity();

struct bound_step {
  duration after{};
  double value = 0;

  bool operator==(const bound_step&) const = default;
  GREENROOM_FIELDS(after, value)
};

/// A bound that grows by `step` for each `every` of waiting, up to `max`, and to the value of each
/// of its `steps` in its time. It never shrinks.
struct widening {
  double start = 0;
  double step = 0;
  duration every = 10s;
  double max = 0;
  std::vector<bound_step> steps;  ///< Rising in time and in value.
  wait_of by = wait_of::usual;

  [[nodiscard]] static widening fixed_at(double value) { return {.start = value, .max = value}; }
  [[nodiscard]] bool is_fixed() const { return *this == fixed_at(start); }

  bool operator==(const widening&) const = default;
  GREENROOM_FIELDS(start, step, every, max, since<2>(steps), since<2>(by))
};

/// A bound on a number of players.
struct player_bound : widening {
  using short_form = std::uint16_t;
  [[nodiscard]] static player_bound from_short_form(short_form players) {
    return {fixed_at(players)};
  }
  [[nodiscard]] std::optional<short_form> shortened() const {
    return is_fixed() ? std::optional{static_cast<short_form>(start)} : std::nullopt;
  }
};

/// A rule holds no longer once the match's oldest ticket, or its newest, has waited so long.
struct lapse {
  duration after{};
  wait_of by = wait_of::newest;

  bool operator==(const lapse&) const = default;
  GREENROOM_FIELDS(after, by)
};

}  // namespace greenroom
