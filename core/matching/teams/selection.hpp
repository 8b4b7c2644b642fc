#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/matching/search/search.hpp"
#include "core/matching/teams/draft.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

/// Picks tickets that make a match, from a field of candidates whose first, the lead, must be one.
///
/// It takes candidates in their order, those that bring something scarce first, and backs up from
/// dead ends, so with a small field it finds a match if there is one. A budget cuts it short with a
/// large one.
class selection {
public:
  /// The lead may meet each of the others. If `parties_wait`, one that still waits for its like is
  /// taken only with such a party in every team.
  selection(match_search& search, std::vector<candidate> field, bool parties_wait);

  /// Teams of that shape that keep every hard rule, and whose ratings span at most `widest_spread`.
  [[nodiscard]] std::optional<team_split> find(const match_shape& shape, double widest_spread);

private:
  using index_list = absl::InlinedVector<std::uint32_t, 32>;
  /// Amounts of what a match needs: solos, large parties, each of the `demands`, each count.
  using amounts = absl::InlinedVector<int, 16>;

  [[nodiscard]] std::span<const int> amounts_of(std::uint32_t member) const;
  void count_amounts();
  [[nodiscard]] int widest_party_gap();
  [[nodiscard]] amounts amounts_needed() const;
  [[nodiscard]] bool compatible(std::uint32_t a, std::uint32_t b);
  [[nodiscard]] index_list most_compatible_first(index_list open);
  [[nodiscard]] bool try_with_floor(int floor);
  [[nodiscard]] bool start(const index_list& open, bool is_thorough = false);
  [[nodiscard]] bool take(std::uint32_t pick, std::span<const std::uint32_t> rest);
  [[nodiscard]] bool extend(std::span<const std::uint32_t> open);
  [[nodiscard]] bool finish();
  [[nodiscard]] bool find_allowed_deal();
  [[nodiscard]] bool exhausted() const { return search_.work > work_limit_; }

  match_search& search_;
  std::vector<candidate> field_;
  std::vector<int> floors_;  ///< For each candidate, the size of party that every team must have.
  enum class verdict : std::uint8_t { unknown, apart, together };
  std::vector<verdict> verdicts_;  ///< For each pair of the field.
  std::size_t kinds_of_amounts_;
  std::vector<int> brings_;  ///< The amounts of each candidate in turn.

  // Of the present attempt.
  const match_shape* shape_ = nullptr;
  double widest_spread_ = 0;
  int party_floor_ = 1;
  std::int64_t work_limit_ = 0;
  bool tries_every_deal_ = false;  ///< The draft does, so none is made anew.
  bool teams_were_refused_ = false;
  std::optional<draft> draft_;
  amounts lacking_;
  std::optional<team_split> found_;
};

}  // namespace greenroom
