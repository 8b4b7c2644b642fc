#pragma once

#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "tests/promises/checkers.hpp"

namespace greenroom {

/// Gathers breaches, each once.
class findings {
public:
  template <class... Values>
  void unless(bool holds, fmt::format_string<Values...> sentence, Values&&... values) {
    if (!holds) found_.insert(fmt::format(sentence, std::forward<Values>(values)...));
  }
  void add(const breaches& more) { found_.insert(more.begin(), more.end()); }
  [[nodiscard]] breaches list() const { return {found_.begin(), found_.end()}; }

private:
  std::set<std::string> found_;
};

}  // namespace greenroom
