#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "messages/time.hpp"

namespace greenroom {

/// The last few tickets that have left a queue, so that an explanation can count those who came
/// and went. `Owner` is a pointer that keeps a ticket.
template <class Owner>
class departures {
public:
  static constexpr std::size_t most_kept = 64;

  /// Times never fall.
  void add(Owner ticket, cluster_time now) {
    if (kept_.size() == most_kept) kept_.pop_front();
    kept_.emplace_back(std::move(ticket), now);
  }
  void clear() { kept_.clear(); }

  /// Calls `visit(ticket, left_at)` for those that left after `since`, the latest first.
  template <class Visit>
  void for_each_after(cluster_time since, Visit visit) const {
    for (auto gone = kept_.rbegin(); gone != kept_.rend() && gone->second >= since; ++gone) {
      visit(*gone->first, gone->second);
    }
  }

  [[nodiscard]] std::size_t size() const { return kept_.size(); }

private:
  std::deque<std::pair<Owner, cluster_time>> kept_;
};

}  // namespace greenroom
