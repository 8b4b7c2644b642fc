#include "messages/time.hpp"

#include <cmath>

#include <fmt/compile.h>

namespace greenroom {

std::string to_rfc3339(calendar_time date) {
  const auto days = std::chrono::floor<std::chrono::days>(date);
  const std::chrono::year_month_day day{std::chrono::sys_days{days}};
  const std::chrono::hh_mm_ss time{date - days};
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z"),
                     static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()), time.hours().count(), time.minutes().count(),
                     time.seconds().count(), time.subseconds().count());
}

std::string in_words(duration span) {
  if (span < 10s) return fmt::format("{:g} s", std::ceil(to_seconds(span) * 10) / 10);
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(span);
  if (seconds < 2min) return fmt::format("{} s", seconds.count());
  if (seconds >= 2h)
    return fmt::format("{} h", std::chrono::round<std::chrono::hours>(span).count());
  const std::string minutes = fmt::format("{} min", seconds / 1min);
  return seconds % 1min == 0s ? minutes : fmt::format("{} {} s", minutes, (seconds % 1min).count());
}

}  // namespace greenroom
