#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace greenroom {

/// One line on standard error that shows how far long work has come, and is wiped at the end.
/// Where standard error is not a terminal it writes nothing.
class progress_bar {
public:
  explicit progress_bar(std::string label);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// `share` runs from 0 to 1. Draws at most ten times a second, so call it as often as you like.
  void show(double share, std::string_view note = {});

private:
  std::string label_;
  bool at_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace greenroom
