#include "core/matching/rules/wait_steps.hpp"

#include <algorithm>

namespace greenroom {
namespace {

constexpr std::size_t most_stages = 8;

/// The wait from which the bound includes `width`.
duration wait_for(const widening& bound, double width) {
  return std::max(includes_from(bound, width, cluster_time{}), cluster_time{}).time_since_epoch();
}

}  // namespace

void wait_steps::add(const widening& bound, wait_of usual) {
  if (widest(bound) <= bound.start) return;
  const wait_of whose = bound.by == wait_of::usual ? usual : bound.by;
  bounds_.at(static_cast<std::size_t>(whose)).push_back(bound);
}

void wait_steps::add(const std::optional<lapse>& lapses) {
  if (lapses) add(widening{.steps = {{lapses->after, lifted}}, .by = lapses->by});
}

cluster_time wait_steps::next(wait_of whose, cluster_time since, cluster_time now) const {
  cluster_time soonest = never;
  for (const widening& bound : bounds_of(whose)) {
    soonest = std::min(soonest, next_widening(bound, since, now));
  }
  return soonest;
}

duration wait_steps::to_widen(duration timeout) const {
  duration longest{};
  for (const wait_of whose : {wait_of::usual, wait_of::newest}) {
    for (const widening& bound : bounds_of(whose)) {
      longest = std::max(longest, wait_for(bound, widest(bound)));
    }
  }
  return std::min(longest, timeout);
}

duration wait_steps::last_step_of_newest(duration waited) const {
  duration last{};
  for (const widening& bound : bounds_of(wait_of::newest)) {
    last = std::max(last, wait_for(bound, width_after(bound, waited)));
  }
  return last;
}

absl::InlinedVector<wait_steps::stage, 4> wait_steps::stages(cluster_time since,
                                                             cluster_time now) const {
  absl::InlinedVector<stage, 4> found;
  for (duration step = last_step_of_newest(now - since); step > 0ms && found.size() < most_stages;
       step = last_step_of_newest(step - 1ms)) {
    found.push_back({now - step, now - step});
  }
  found.push_back({never, now});
  found.front().newest = since;
  std::ranges::reverse(found);
  return found;
}

}  // namespace greenroom
