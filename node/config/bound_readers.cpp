// Bounds and lapses: how a rule gives way with the wait.

#include <algorithm>
#include <cmath>

#include <absl/functional/function_ref.h>
#include <fmt/format.h>

#include "node/config/value_readers.hpp"

namespace greenroom {
namespace {

wait_of read_whose_wait(const setting* by, wait_of usual) {
  if (by == nullptr) return usual;
  return by->one_of({"oldest", "newest"}) == 0 ? wait_of::oldest : wait_of::newest;
}

/// In the order of their times.
std::vector<bound_step> read_steps(const setting& table,
                                   absl::FunctionRef<double(const setting&)> read_value) {
  if (table.entries().empty() || table.entries().size() > most_steps) {
    table.reject(fmt::format(R"(needs from 1 to {} steps, such as {{ "30s" = 2 }})", most_steps));
  }
  std::vector<bound_step> steps;
  for (const setting& entry : table.entries()) {
    const duration after = entry.key_as_span();
    if (std::ranges::count(steps, after, &bound_step::after) > 0) entry.reject("repeats a time");
    steps.push_back({after, read_value(entry)});
  }
  std::ranges::sort(steps, {}, &bound_step::after);
  return steps;
}

bool only_gives_way(const widening& bound) {
  return bound.steps.empty() || (bound.steps.front().value >= bound.max &&
                                 std::ranges::is_sorted(bound.steps, {}, &bound_step::value));
}

}  // namespace

widening read_widening(const setting& value, const std::optional<widening>& defaults) {
  if (!value.is_table()) return widening::fixed_at(value.number(0, largest_bound));
  const setting* start = value.find("start");
  const setting* step = value.find("step");
  const setting* every = value.find("every");
  const setting* max = value.find("max");
  const setting* steps = value.find("steps");
  const setting* lapses = value.find("lapses_after");
  const setting* by = value.find("by");
  value.reject_unknown_keys();
  const bool is_even = step || every || max || (!steps && (defaults || !lapses));
  const bool is_complete = start && (!is_even || (step && max));
  if (!defaults && !is_complete) {
    value.reject("needs start, step and max; or start and steps");
  }

  widening bound = defaults.value_or(widening{});
  if (start != nullptr) bound.start = start->number(0, largest_bound);
  if (!is_even) bound = widening::fixed_at(bound.start);
  if (step != nullptr) bound.step = step->number(0, largest_bound);
  if (every != nullptr) bound.every = every->span(1ms);
  if (max != nullptr) bound.max = max->number(0, largest_bound);
  if (start == nullptr) bound.start = std::min(bound.start, bound.max);
  if (max == nullptr) bound.max = std::max(bound.start, bound.max);
  if (bound.start > bound.max) value.reject("start is above max");

  if (steps != nullptr) {
    bound.steps = read_steps(*steps, [](const setting& entry) {
      return entry.is_turned_off() ? lifted : entry.number(0, largest_bound);
    });
  }
  if (lapses != nullptr) {
    const duration after = lapses->span(1ms);
    if (!bound.steps.empty() && bound.steps.back().after >= after) {
      lapses->reject("must come after the last step");
    }
    bound.steps.push_back({after, lifted});
  }
  if (bound.steps.size() > most_steps)
    value.reject(fmt::format("has more than {} steps", most_steps));
  if (!only_gives_way(bound))
    value.reject("has a step that tightens it, and a bound only gives way");
  bound.by = read_whose_wait(by, wait_of::usual);
  return bound;
}

widening read_bound(const setting& value) {
  return read_widening(value, {});
}

player_bound read_player_bound(const setting& value) {
  if (!value.is_table()) return player_bound::from_short_form(value.players(0));
  const widening bound = read_bound(value);
  if (bound.start != std::floor(bound.start) || bound.start > max_match_players) {
    value.reject(fmt::format("start must be a whole number from 0 to {}", max_match_players));
  }
  return {bound};
}

widening read_falling_size(const setting& table, std::uint16_t lowest, int most) {
  const auto empty_seats = [&](const setting& size) -> double {
    return std::max(0, most - size.players(lowest));
  };
  widening bound = widening::fixed_at(empty_seats(table.require("start")));
  bound.steps = read_steps(table.require("steps"), empty_seats);
  bound.by = read_whose_wait(table.find("by"), wait_of::usual);
  table.reject_unknown_keys();
  if (!only_gives_way(bound))
    table.reject("has a step that raises it, and a least size only falls");
  return bound;
}

std::optional<lapse> read_lapse(const setting& table) {
  const setting* after = table.find("lapses_after");
  const setting* by = table.find("by");
  if (after != nullptr) return lapse{after->span(1ms), read_whose_wait(by, wait_of::newest)};
  if (by != nullptr) by->reject("says whose wait counts for lapses_after, which is missing");
  return std::nullopt;
}

}  // namespace greenroom
