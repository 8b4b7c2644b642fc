#pragma once

// What the checks of a new match and of a backfill have in common.

#include <algorithm>
#include <optional>
#include <string_view>

#include "tests/support/rule_checker.hpp"

namespace greenroom::checking {

/// A mean may be summed in another order than the engine's.
inline constexpr double rounding = 1e-9;

[[nodiscard]] double bound_at(const widening& bound, duration waited);
[[nodiscard]] std::optional<attribute> attribute_of(const ticket_request& request,
                                                    const std::string& name);
[[nodiscard]] std::multiset<scalar> values_of(const std::optional<attribute>& value);

struct seated_party {
  const ticket_request* request = nullptr;
  duration waited{};
  std::size_t team = 0;
  std::vector<seat> seats;

  [[nodiscard]] int size() const { return static_cast<int>(request->players.size()); }
  [[nodiscard]] std::optional<attribute> get(const std::string& name) const {
    return attribute_of(*request, name);
  }
  [[nodiscard]] bool has_any_of(const std::set<std::string>& ids) const {
    return std::ranges::any_of(request->players, [&](const auto& p) { return ids.contains(p.id); });
  }
};

class party_audit {
protected:
  party_audit(const rulebook& book, const std::string& name)
      : mode_{book.modes.at(name)}, name_{name} {}

  void expect(bool holds, std::string_view rule, const seated_party* who = nullptr);
  /// Every player of each ticket must have one seat.
  [[nodiscard]] std::vector<seated_party> gather(
      const lineup& match, const std::map<ticket_serial, checked_ticket>& tickets);
  [[nodiscard]] double rating_of(const seated_party& party) const;

  void check_ticket(const seated_party& party, const std::string& region);
  /// These three hold `other` against what `one` allows.
  void check_pair(const seated_party& one, const seated_party& other);
  void check_attributes(const seated_party& one, const seated_party& other);
  void check_rematch(const seated_party& one, const seated_party& other,
                     const std::vector<earlier_match>& earlier);
  /// So many `spare` seats can still make up for a count's minimum.
  void check_counts(bool per_team, const std::vector<seated_party>& parties, int spare);

  const mode_rules& mode_;
  const std::string& name_;
  duration oldest_{};  ///< Of the tickets gathered.
  std::vector<std::string> breaches_;
};

}  // namespace greenroom::checking
