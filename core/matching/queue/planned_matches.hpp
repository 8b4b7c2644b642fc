#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "core/matching/search/rescue.hpp"

namespace greenroom {

/// The matches that a queue means to make. A ticket is in at most one, and must stay where it is
/// until that has been taken.
class planned_matches {
public:
  void add(planned_match plan) {
    for (const candidate& member : plan.split.tickets())
      saved_by_[member.ticket->serial] = plan.saves;
    times_.emplace(plan.at, plan.saves);
    plans_.emplace(plan.saves, std::move(plan));
  }

  /// The plan that has this ticket, or null.
  [[nodiscard]] const planned_match* find(ticket_serial member) const {
    const auto found = saved_by_.find(member);
    return found == saved_by_.end() ? nullptr : &plans_.at(found->second);
  }

  [[nodiscard]] cluster_time next_due() const {
    return times_.empty() ? never : times_.begin()->first;
  }

  [[nodiscard]] const planned_match& next() const { return plans_.at(times_.begin()->second); }

  /// The ticket must be in a plan.
  [[nodiscard]] planned_match take(ticket_serial member) {
    planned_match plan = std::move(plans_.extract(saved_by_.at(member)).mapped());
    times_.erase({plan.at, plan.saves});
    for (const candidate& each : plan.split.tickets()) saved_by_.erase(each.ticket->serial);
    return plan;
  }

private:
  std::map<ticket_serial, planned_match> plans_;
  absl::flat_hash_map<ticket_serial, ticket_serial> saved_by_;
  std::set<std::pair<cluster_time, ticket_serial>> times_;
};

}  // namespace greenroom
