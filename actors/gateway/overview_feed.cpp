#include "actors/gateway/overview_feed.hpp"

#include <algorithm>

#include "core/ledger/ledger.hpp"

namespace greenroom {
namespace {

/// A node that has loaded a snapshot looks no further back for matches.
constexpr std::uint64_t most_events_followed = 1U << 18U;

std::vector<recent_match> view_match_starts(const ledger& copy, const auto& starts) {
  std::vector<recent_match> matches;
  for (const event_id start : starts) {
    if (start <= copy.feed_start() || start > copy.last_event()) continue;
    const event_view event = copy.view(start);
    if (event.kind != event_kind::match_started) continue;
    matches.push_back({event.date, copy.view(event.about)});
  }
  return matches;
}

}  // namespace

void overview_feed::follow(const ledger& copy) {
  const std::uint64_t last = number_of(copy.last_event());
  const std::uint64_t earliest =
      last - std::min(most_events_followed, last - number_of(copy.feed_start()));
  const bool is_unbroken = followed_ && number_of(followed_->after) >= earliest &&
                           number_of(followed_->after) <= last &&
                           copy.cursor_at(followed_->after) == *followed_;
  if (!is_unbroken) match_starts_.clear();

  for (std::uint64_t at = is_unbroken ? number_of(followed_->after) : earliest; at < last;) {
    if (copy.kind_of(event_id{++at}) != event_kind::match_started) continue;
    const event_view event = copy.view(event_id{at});
    std::deque<event_id>& starts = match_starts_[copy.queue_of(event.about)];
    starts.push_front(event.id);
    if (starts.size() > matches_shown_of_one_queue) starts.pop_back();
  }
  followed_ = copy.cursor_at(copy.last_event());
}

std::vector<recent_match> overview_feed::view_matches(const ledger& copy) const {
  std::vector<event_id> newest;
  for (const auto& [queue, starts] : match_starts_) {
    std::copy_n(starts.begin(), std::min(starts.size(), matches_shown_of_each_queue),
                std::back_inserter(newest));
  }
  std::ranges::sort(newest, std::greater{});
  newest.resize(std::min(newest.size(), matches_shown));
  return view_match_starts(copy, newest);
}

std::vector<recent_match> overview_feed::view_matches(const ledger& copy, queue_id queue) const {
  const auto found = match_starts_.find(queue);
  if (found == match_starts_.end()) return {};
  return view_match_starts(copy, found->second);
}

}  // namespace greenroom
