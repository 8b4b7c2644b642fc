#pragma once

#include <cstdint>
#include <optional>

#include "core/matching/explain/rule_parts.hpp"
#include "core/matching/search/search.hpp"

namespace greenroom {

/// Asks the real search what would be: whether a ticket has a match among some others without one
/// part of the rules, or later. It takes any match that the rules allow, and changes nothing.
class trial_search {
public:
  /// The `field` is of the ticket's own pool. All must outlive this.
  trial_search(const match_search& like, const entrant& ticket, candidates field)
      : like_{like}, ticket_{ticket}, field_{field} {}

  [[nodiscard]] std::optional<team_split> now() {
    return find(like_.mode, like_.rules, like_.now, like_.now);
  }
  /// Among those whom it may meet as the rules are.
  [[nodiscard]] std::optional<team_split> without(const rule_part& part);

  struct later_match {
    cluster_time at = never;
    bool with_bots = false;
  };
  /// When waiting first gives it a match, if nobody comes or goes but by timing out.
  [[nodiscard]] later_match soonest();

  [[nodiscard]] std::int64_t work() const { return work_; }
  /// It then finds nothing more.
  [[nodiscard]] bool is_exhausted() const { return work_ > work_budget; }

private:
  static constexpr std::int64_t work_budget = 100'000;

  [[nodiscard]] std::optional<team_split> find(const mode_rules& mode, const hard_rules& rules,
                                               cluster_time at, cluster_time present_at);

  const match_search& like_;
  const entrant& ticket_;
  candidates field_;
  std::int64_t work_ = 0;
  cluster_time next_chance_ = never;  ///< Of the last search.
};

}  // namespace greenroom
