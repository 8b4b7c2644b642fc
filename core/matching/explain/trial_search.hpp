#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "core/matching/explain/survey.hpp"
#include "core/matching/search/search.hpp"

namespace greenroom {

/// Asks the real search what would be: whether a ticket has a match among some others without some
/// parts of the rules, or later. It takes any match that the rules allow, and changes nothing.
class trial_search {
public:
  /// The `field` is of the ticket's own pool. All must outlive this. Once it has done the work of
  /// its `budget`, it finds nothing more.
  trial_search(const match_search& like, const survey& seen, candidates field, std::int64_t budget)
      : like_{like}, seen_{seen}, field_{field}, budget_{budget} {}

  [[nodiscard]] std::optional<team_split> now();
  /// Among those whom it may meet as the rules are.
  [[nodiscard]] std::optional<team_split> without(const rule_part& part);
  [[nodiscard]] std::optional<team_split> without(const std::vector<const rule_part*>& parts);

  struct later_match {
    cluster_time at = never;
    bool with_bots = false;
    bool is_in_range = false;  ///< The ticket may meet all of its players already.
  };
  /// When waiting first gives it a match, of those who can be counted on to stay until then.
  /// None if an older ticket like it would be left out of that match.
  [[nodiscard]] later_match soonest();

  [[nodiscard]] std::int64_t work() const { return work_; }
  /// Whether it may have missed a match.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_ || shares_used_ >= budget_; }

private:
  [[nodiscard]] std::optional<team_split> find(const mode_rules& mode, const hard_rules& rules,
                                               cluster_time at, cluster_time present_at);
  [[nodiscard]] std::optional<team_split> find_with(match_search& search, candidate own);
  [[nodiscard]] std::optional<team_split> lead(match_search& search, candidate first,
                                               candidates others);
  [[nodiscard]] bool stays_past(const entrant& other, cluster_time time);

  const match_search& like_;
  const survey& seen_;
  const entrant& ticket_ = seen_.ticket();
  candidates field_;
  std::int64_t budget_;
  std::int64_t work_ = 0;
  std::int64_t shares_used_ = 0;
  bool was_cut_short_ = false;
  cluster_time next_chance_ = never;  ///< Of the last search.
  absl::flat_hash_map<const entrant*, cluster_time> stays_until_;
};

}  // namespace greenroom
