#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <utility>

#include "tests/promises/history.hpp"

namespace greenroom {

/// The simulation's clock, what is planned on it, and its only source of chance.
class agenda {
public:
  explicit agenda(std::uint64_t seed) : random_{seed} {}

  [[nodiscard]] moment now() const { return now_; }

  /// Plans for the same moment keep their order.
  void at(moment when, std::function<void()> action) {
    plans_.emplace(std::max(when, now_), std::move(action));
  }
  void after(moment delay, std::function<void()> action) { at(now_ + delay, std::move(action)); }

  [[nodiscard]] moment next() const {
    return plans_.empty() ? moment::max() : plans_.begin()->first;
  }

  /// No further than `next()`.
  void move_to(moment when) { now_ = when; }

  void run_one_if_due() {
    if (next() <= now_) plans_.extract(plans_.begin()).mapped()();
  }

  std::uint64_t random() { return random_(); }
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t times) { return below(times) == 0; }
  moment between(moment least, moment most) {
    return least + moment{below(static_cast<std::size_t>((most - least).count()) + 1)};
  }

private:
  moment now_{1};
  std::multimap<moment, std::function<void()>> plans_;
  std::mt19937_64 random_;
};

}  // namespace greenroom
