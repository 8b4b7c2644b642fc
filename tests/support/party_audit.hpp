#pragma once

// What the checks of a new match and of a backfill have in common.

#include <algorithm>
#include <deque>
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

/// With each player's declared attributes filled in, as their own.
[[nodiscard]] ticket_request with_declared(const mode_rules& mode, ticket_request request);

struct seated_party {
  const ticket_request* request = nullptr;
  duration waited{};
  std::size_t team = 0;
  std::vector<seat> seats;

  [[nodiscard]] int size() const { return static_cast<int>(request->players.size()); }
  [[nodiscard]] std::optional<attribute> get(const std::string& name,
                                             std::size_t player = 0) const {
    const attribute_map& own = request->players[player].attributes;
    return own.contains(name) ? own.at(name) : attribute_of(*request, name);
  }
  /// One for each player.
  [[nodiscard]] std::vector<std::optional<attribute>> get_all(const std::string& name) const {
    std::vector<std::optional<attribute>> all;
    for (std::size_t i = 0; i < request->players.size(); ++i) all.push_back(get(name, i));
    return all;
  }
  [[nodiscard]] bool has_by_player(const std::string& name) const {
    return std::ranges::any_of(request->players,
                               [&](const auto& p) { return p.attributes.contains(name); });
  }
  [[nodiscard]] bool has_any_of(const std::set<std::string>& ids) const {
    return std::ranges::any_of(request->players, [&](const auto& p) { return ids.contains(p.id); });
  }
};

using party_list = std::vector<seated_party>;

[[nodiscard]] party_list in_team(party_list parties, std::size_t team);
[[nodiscard]] int humans_of(const party_list& parties);

/// Whether `max_size_gap` holds between them.
[[nodiscard]] inline bool are_of_a_kind(const team_rules& one, team_rules other) {
  other.name = one.name;
  other.allow = one.allow;
  return one == other;
}

/// The values that every player lists, and `also` if it is given.
[[nodiscard]] std::set<scalar> shared_by(const party_list& parties, const std::string& name,
                                         const std::optional<attribute>& also = {});

class party_audit {
protected:
  party_audit(const rulebook& book, const std::string& name)
      : mode_{book.modes.at(name)}, name_{name} {}

  void expect(bool holds, std::string_view rule, const seated_party* who = nullptr);
  /// Every player of each ticket must have one seat.
  [[nodiscard]] std::vector<seated_party> gather(
      const lineup& match, const std::map<ticket_serial, checked_ticket>& tickets);
  [[nodiscard]] double rating_of(const seated_party& party) const;

  /// The bound by the wait that counts for it.
  [[nodiscard]] double bound_now(const widening& bound, duration usual) const;
  [[nodiscard]] bool has_lapsed(const std::optional<lapse>& lapses) const;

  void check_ticket(const seated_party& party, const std::string& region);
  /// These three hold `other` against what `one` allows.
  void check_pair(const seated_party& one, const seated_party& other);
  void check_attributes(const seated_party& one, const seated_party& other);
  void check_rematch(const seated_party& one, const seated_party& other,
                     const std::vector<earlier_match>& earlier);
  /// What the mode and the ticket's team allow, and what must hold within a party.
  void check_own_attributes(const seated_party& party);
  /// `agreed` is what a running match has settled on.
  void check_overlap(const shared_values_rule& rule, const party_list& parties,
                     const std::optional<attribute>& agreed = {});
  /// The rules between teams. What `before` breaks already may stay broken, and no gap may grow.
  void check_between_teams(const party_list& parties, const party_list& before = {});
  /// For one team, or with null for the match. So many `spare` seats can still make up for a
  /// count's minimum.
  void check_counts(const team_rules* team, const std::vector<seated_party>& parties, int spare);

  const mode_rules& mode_;
  const std::string& name_;
  duration oldest_{};  ///< Of the tickets gathered.
  duration newest_ = duration::max();
  std::vector<std::string> breaches_;

private:
  void check_players(const seated_party& one, std::size_t ours, const seated_party& other,
                     std::size_t theirs);
  void check_consent(const seated_party& one, const seated_party& other);

  std::deque<ticket_request> requests_;
};

}  // namespace greenroom::checking
