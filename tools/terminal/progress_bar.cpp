#include "tools/terminal/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr std::chrono::milliseconds drawing_interval{100};
constexpr int bar_cells = 24;
constexpr const char* wipe_line = "\r\033[K";

}  // namespace

progress_bar::progress_bar(std::string label)
    : label_{std::move(label)},
      at_terminal_{isatty(STDERR_FILENO) == 1},
      next_drawing_{std::chrono::steady_clock::now() + drawing_interval} {}

progress_bar::~progress_bar() {
  if (drawn_) std::fputs(wipe_line, stderr);
}

void progress_bar::show(double share, std::string_view note) {
  if (!at_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + drawing_interval;
  drawn_ = true;
  share = share > 0 ? std::min(share, 1.0) : 0;
  const std::string filled(static_cast<std::size_t>(share * bar_cells), '#');
  fmt::print(stderr, "{}{} [{:.<{}}] {:3.0f}% {}", wipe_line, label_, filled, bar_cells,
             100 * share, note);
}

}  // namespace greenroom
