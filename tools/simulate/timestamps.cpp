#include <algorithm>
#include <optional>

#include <absl/time/time.h>

#include "tools/simulate/trace_formats.hpp"

namespace greenroom {
namespace {

enum class date_order : std::uint8_t { day_first, month_first };

std::vector<std::string> timestamp_formats(date_order order) {
  std::vector<std::string> dates{"%E4Y-%m-%dT",
                                 "%E4Y-%m-%d ",
                                 "%E4Y/%m/%d ",
                                 "%E4Y.%m.%d ",
                                 "%d.%m.%E4Y ",
                                 "%d.%m.%y ",
                                 "%d %b %E4Y ",
                                 "%d-%b-%E4Y ",
                                 "%b %d %E4Y ",
                                 "%b %d, %E4Y ",
                                 "%a, %d %b %E4Y ",
                                 "%d/%b/%E4Y:",
                                 ""};
  const std::string both = order == date_order::day_first ? "%d/%m/" : "%m/%d/";
  const std::string dashed = order == date_order::day_first ? "%d-%m-" : "%m-%d-";
  dates.insert(dates.end(), {both + "%E4Y ", both + "%E4Y, ", both + "%y ", dashed + "%E4Y "});

  std::vector<std::string> formats;
  for (const std::string& date : dates) {
    for (const char* time : {"%H:%M:%E*S", "%H:%M", "%I:%M:%E*S %p", "%I:%M %p"}) {
      // Without a date, two numbers could as well be minutes and seconds.
      if (date.empty() && std::string_view{time} == "%H:%M") continue;
      for (const char* zone : {"", " %Ez", " UTC", " GMT"}) formats.push_back(date + time + zone);
    }
  }
  return formats;
}

/// The times from the earliest, as far as they can be read.
std::vector<duration> read_in_order(const std::vector<std::string>& stamps, date_order order) {
  std::vector<std::string> formats = timestamp_formats(order);
  std::vector<duration> times;
  for (std::string stamp : stamps) {
    // A decimal comma in the seconds.
    if (const auto comma = stamp.find(',', stamp.find(':')); comma != std::string::npos) {
      stamp[comma] = '.';
    }
    absl::Time time;
    const auto fitting = std::ranges::find_if(formats, [&](const std::string& format) {
      return absl::ParseTime(format, stamp, &time, nullptr) && time != absl::InfiniteFuture() &&
             time != absl::InfinitePast();
    });
    if (fitting == formats.end()) break;
    // The next row is likely spelt the same way.
    std::iter_swap(formats.begin(), fitting);
    times.emplace_back(absl::ToUnixMillis(time));
  }
  const duration earliest = times.empty() ? 0ms : std::ranges::min(times);
  for (duration& time : times) time -= earliest;
  return times;
}

/// Rows may be in any order, so without dates a long step back could as well be the next day.
void refuse_unmarked_midnight(const std::vector<std::string>& stamps,
                              const std::vector<trace_row>& rows) {
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const bool has_date = stamps[i].find(':') > 2;
    if (has_date || rows[i - 1].time - rows[i].time <= 12h) continue;
    throw bad_line{rows[i].line, "time is " + quoted_cell(stamps[i]) +
                                     ", which could be on this day or the next; add the dates"};
  }
}

}  // namespace

void read_timestamps(const std::vector<std::string>& stamps, std::vector<trace_row>& rows) {
  const std::vector<duration> day_first = read_in_order(stamps, date_order::day_first);
  const std::vector<duration> month_first = read_in_order(stamps, date_order::month_first);
  const std::vector<duration>& times =
      day_first.size() > month_first.size() ? day_first : month_first;
  if (times.size() < stamps.size()) {
    throw bad_line{rows[times.size()].line,
                   "time is " + quoted_cell(stamps[times.size()]) +
                       ", but all must be seconds, or all timestamps such as 2024-05-31 18:00:00"};
  }
  if (day_first.size() == month_first.size() && day_first != month_first) {
    const auto row = static_cast<std::size_t>(std::ranges::mismatch(day_first, month_first).in1 -
                                              day_first.begin());
    throw bad_line{rows[row].line, "time is " + quoted_cell(stamps[row]) +
                                       ", which could have the day or the month first; write "
                                       "dates as 2024-05-31"};
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].time = times[i];
  refuse_unmarked_midnight(stamps, rows);
}

}  // namespace greenroom
