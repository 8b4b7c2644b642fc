#include "tests/promises/explanation_checks.hpp"

#include <algorithm>

#include "tests/promises/findings.hpp"

namespace greenroom {
namespace {

bool could_be_window(const rules_era& era, const seen_explanation& told) {
  const auto mode = era.rules.modes.find(told.mode);
  if (mode == era.rules.modes.end() || !mode->second.window) return false;
  const widening& bound = *mode->second.window;
  // A ticket stays live until its expiry is written, but its window stops at its deadline.
  const duration waited = std::min(told.waited, era.rules.modes.at(told.first_mode).timeout - 1ms);
  double width =
      std::min(bound.max, bound.start + bound.step * static_cast<double>(waited / bound.every));
  for (const bound_step& step : bound.steps) {
    if (step.after <= waited) width = std::max(width, step.value);
  }
  return told.window >= width;
}

}  // namespace

breaches check_explanations(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  for (const seen_explanation& told : seen.studio->explanations) {
    found.unless(told.is_live == !told.summary.empty(), "{} was explained as \"{}\" when it was {}",
                 told.ticket, told.summary, told.is_live ? "live" : "over");
    const auto explains_it = [&](const rules_era& era) { return could_be_window(era, told); };
    found.unless(!told.window || std::ranges::any_of(seen.rules, explains_it),
                 "{} was told a stale window: {} in {}, after {} ms", told.ticket,
                 told.window.value_or(0), told.mode, told.waited.count());
  }
  for (const seen_queue& queue : seen.studio->queue_screens) {
    found.unless(queue.is_open || !queue.expected_wait,
                 "{} had an expected wait while it was not open", queue.mode);
  }
  return found.list();
}

}  // namespace greenroom
