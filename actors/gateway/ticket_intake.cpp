#include "actors/gateway/ticket_intake.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "core/invariant.hpp"

namespace greenroom {

std::optional<error_view> ticket_intake::shed(const std::string& mode, local_time now) {
  advance(now);
  const auto found = shares_.find(mode);
  if (found == shares_.end()) return std::nullopt;
  share& own = found->second;
  const bool out_of_credit = own.in_flight > 0 && own.in_flight + in_flight_ >= credit_;
  const bool too_fast = own.ahead > 0 && own.ahead + ahead_ >= rate_;
  if (!out_of_credit && !too_fast) return std::nullopt;

  ++own.shed_lately;
  return error_view{
      .why = refusal::overloaded,
      .message =
          too_fast
              ? fmt::format(
                    "This node takes at most {} tickets a second, and this mode has had its share.",
                    rate_)
              : "This node has too many of this mode's tickets in hand.",
      .retry_after = retry_after(own)};
}

void ticket_intake::took(const std::string& mode, std::size_t weight, local_time now) {
  share& own = shares_[mode];
  flights_.push_back({&own, weight, now});
  own.in_flight += weight;
  in_flight_ += weight;
  ++own.taken_lately;
  if (rate_ > 0) {
    ++own.ahead;
    ++ahead_;
  }
}

void ticket_intake::answered(local_time now) {
  invariant(!flights_.empty(), "the ledger answers only tickets that were taken");
  const flight oldest = flights_.front();
  flights_.pop_front();
  oldest.of->in_flight -= oldest.weight;
  in_flight_ -= oldest.weight;
  credit_ =
      std::clamp(now - oldest.since > slow ? credit_ - oldest.weight : credit_ + oldest.weight,
                 least_credit, most_credit);
}

void ticket_intake::advance(local_time now) {
  if (now - advanced_ < 1ms) return;
  const double seconds = std::chrono::duration<double>{now - advanced_}.count();
  advanced_ = now;
  const double faded = std::exp(-seconds);
  for (auto& [mode, each] : shares_) {
    each.taken_lately *= faded;
    each.shed_lately *= faded;
  }
  if (ahead_ > 0) pay(rate_ * seconds);
}

/// In equal parts, and what one mode does not need goes to the others.
void ticket_intake::pay(double tickets) {
  std::vector<share*> owing;
  for (auto& [mode, each] : shares_) {
    if (each.ahead > 0) owing.push_back(&each);
  }
  std::ranges::sort(owing, {}, &share::ahead);
  ahead_ = 0;
  std::size_t left = owing.size();
  for (share* each : owing) {
    const double part = std::min(each->ahead, tickets / static_cast<double>(left--));
    each->ahead -= part;
    tickets -= part;
    ahead_ += each->ahead;
  }
}

/// Spreads those who were shed in the last second over the time that the mode needs to take them.
duration ticket_intake::retry_after(const share& mode) {
  const double needed = std::ceil(mode.shed_lately / std::max(mode.taken_lately, 1.0));
  const auto choices = static_cast<std::uint64_t>(
      std::clamp(1 + needed, 2.0, static_cast<double>(longest_retry.count())));
  return std::chrono::seconds{1 + random_() % choices};
}

}  // namespace greenroom
