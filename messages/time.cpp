#include "messages/time.hpp"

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

}  // namespace greenroom
