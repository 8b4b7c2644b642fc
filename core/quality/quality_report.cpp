#include "core/quality/quality_report.hpp"

#include <fmt/format.h>

namespace greenroom {
namespace {

std::optional<double> share_among(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::optional<double> quality_tally::cancel_rate() const {
  return share_among(cancelled, matched + cancelled + expired);
}

std::optional<double> quality_tally::expiry_rate() const {
  return share_among(expired, matched + cancelled + expired);
}

std::optional<double> quality_tally::rematch_rate() const {
  return share_among(rematches, matches);
}

std::optional<double> quality_tally::failed_accept_rate() const {
  return share_among(failed_ready_checks, ready_checks);
}

std::optional<double> quality_tally::failed_allocation_rate() const {
  return share_among(failed_allocations, allocations);
}

quality_tally& quality_tally::operator+=(const quality_tally& other) {
  using tally = quality_tally;
  for (const auto count : {&tally::matched, &tally::cancelled, &tally::expired, &tally::matches,
                           &tally::rematches, &tally::ready_checks, &tally::failed_ready_checks,
                           &tally::allocations, &tally::failed_allocations, &tally::results}) {
    this->*count += other.*count;
  }
  for (const auto values : {&tally::wait, &tally::rating_gap, &tally::team_gap, &tally::ping}) {
    this->*values += other.*values;
  }
  return *this;
}

std::string band_wins::name() const {
  if (from && to) return fmt::format("{}-{}", *from, *to - 1);
  if (from) return fmt::format("{}+", *from);
  return to ? fmt::format("under {}", *to) : "all";
}

double band_wins::win_rate(std::size_t side) const {
  return share_among(wins[side], games).value_or(0);
}

std::string quality_warning::message() const {
  return fmt::format("In {} ({}), side {} won {:.0f}% of the last {} games {}.", queue.mode,
                     queue.region, side, 100 * win_rate, games,
                     band == "all" ? "at all ratings" : "rated " + band);
}

}  // namespace greenroom
