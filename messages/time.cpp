#include "messages/time.hpp"

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

namespace greenroom {

std::string to_rfc3339(calendar_time date) {
  // Nearly every reply has a date, and most of those are of the same minute.
  thread_local std::optional<std::chrono::minutes> known;
  thread_local std::string up_to_seconds;
  const auto minute = std::chrono::floor<std::chrono::minutes>(date);
  if (std::exchange(known, minute) != minute) {
    const auto days = std::chrono::floor<std::chrono::days>(minute);
    const std::chrono::year_month_day day{std::chrono::sys_days{days}};
    const std::chrono::hh_mm_ss time{minute - days};
    up_to_seconds =
        fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:", static_cast<int>(day.year()),
                    static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()),
                    time.hours().count(), time.minutes().count());
  }
  // The leading 1 keeps the zeros.
  const fmt::format_int padded{(date - minute + 100s).count()};
  const char* digit = padded.data() + 1;
  const std::array rest{digit[0], digit[1], '.', digit[2], digit[3], digit[4], 'Z'};
  std::string text;
  text.reserve(up_to_seconds.size() + rest.size());
  text.append(up_to_seconds).append(rest.data(), rest.size());
  return text;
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
