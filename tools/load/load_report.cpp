#include "tools/load/load_report.hpp"

#include <array>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "node/codec/encoding.hpp"
#include "node/codec/writer.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

struct named_share {
  std::string_view name;
  double share = 0;
};

constexpr std::array<named_share, 4> reported_shares{
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}};

template <class Unit>
std::optional<double> count_of(std::optional<time_spread::span> span) {
  if (!span) return std::nullopt;
  return std::chrono::duration<double, Unit>{*span}.count();
}

std::uint64_t refused_in(const load_outcome& result) {
  std::uint64_t total = 0;
  for (const auto& [error, alike] : result.refused) total += alike.count;
  return total;
}

double matched_per_second(const load_outcome& result) {
  if (result.counts.matched == 0) return 0;
  const double rate = static_cast<double>(result.counts.matched) / result.elapsed.count();
  return std::round(10 * rate) / 10;
}

}  // namespace

std::string load_report_text(const load_outcome& result, const match_tally& tally) {
  const audit_counts& counts = result.counts;
  text_table tickets{
      {"sent", "refused", "matched", "cancelled", "expired", "lost", "double booked"}};
  std::vector<std::string> cells;
  for (const std::uint64_t count :
       {counts.sent, refused_in(result), counts.matched, counts.cancelled, counts.expired,
        counts.unfinished(), counts.double_booked}) {
    cells.push_back(std::to_string(count));
  }
  tickets.add(cells);

  text_table times{{"milliseconds", "p50", "p90", "p99", "max"}};
  const auto add_times = [&](const std::string& name, const time_spread& spread) {
    std::vector<std::string> row{name};
    for (const named_share& each : reported_shares) {
      const std::optional<double> span = count_of<std::milli>(spread.at(each.share));
      row.push_back(span ? fmt::to_string(*span) : "-");
    }
    times.add(row);
  };
  add_times("to a reply", result.replies);
  if (result.pushes.at(1)) add_times("to all pushes", result.pushes);
  add_times("to a match", result.waits);

  std::string text = tickets.to_string() + '\n' + times.to_string() + '\n';
  if (!result.refused.empty()) {
    text_table refusals{{"refusal", "tickets", "first message"}};
    for (const auto& [error, alike] : result.refused) {
      refusals.add({error, std::to_string(alike.count), alike.first_message});
    }
    text += refusals.to_string() + '\n';
  }
  if (const std::optional<double> share = tally.first_idol_share()) {
    text +=
        fmt::format("{:.1f}% of the players who listed idols play their first.\n", 100 * *share);
  }
  return text +
         fmt::format("{} tickets matched a second, over {:.1f} s. {} requests were repeated.\n",
                     matched_per_second(result), result.elapsed.count(), result.repeats);
}

std::string load_report_json(const load_outcome& result, const match_tally& tally) {
  std::string packed;
  writer out{packed};
  // There are more fields than a `record_writer` holds.
  std::size_t fields = 0;
  const auto key = [&](std::string_view name) -> writer& {
    ++fields;
    out.value(name);
    return out;
  };
  key("sent").value(result.counts.sent);
  key("acknowledged").value(result.counts.acknowledged);
  key("refused").value(refused_in(result));
  key("matched").value(result.counts.matched);
  key("cancelled").value(result.counts.cancelled);
  key("expired").value(result.counts.expired);
  key("lost").value(result.counts.unfinished());
  key("double_booked").value(result.counts.double_booked);
  key("seconds").value(std::chrono::round<duration>(result.elapsed));
  key("tickets_per_second").value(matched_per_second(result));
  key("matched_in_grace").value(result.matched_in_grace);
  key("repeated").value(result.repeats);
  key("refusals").map_of(result.refused.size());
  for (const auto& [error, alike] : result.refused) {
    out.value(error);
    out.value(alike.count);
  }
  const auto add_times = [&](std::string_view name, const time_spread& spread) {
    record_writer times{key(name)};
    for (const named_share& each : reported_shares) {
      times.add(each.name, count_of<std::ratio<1>>(spread.at(each.share)));
    }
  };
  add_times("reply", result.replies);
  add_times("pushes", result.pushes);
  add_times("wait", result.waits);
  if (const auto mean = tally.mean_wait()) key("mean_wait").value(*mean);
  if (const auto share = tally.first_idol_share()) key("first_idol_share").value(*share);

  std::string whole;
  writer{whole}.map_of(fields);
  return to_json(whole + packed) + '\n';
}

void require_clean_run(const load_outcome& result) {
  if (!result.failure.empty()) {
    throw std::runtime_error{result.failure + ". Tickets whose end is unknown count as lost"};
  }
  if (result.counts.unfinished() + result.counts.double_booked > 0) {
    throw std::runtime_error{fmt::format("the cluster lost {} tickets, and booked {} twice",
                                         result.counts.unfinished(), result.counts.double_booked)};
  }
}

}  // namespace greenroom
