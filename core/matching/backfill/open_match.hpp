#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/matching/search/search.hpp"

namespace greenroom {

/// A kind of free seat: one for this role, in a team that has so many free in all.
struct vacancy {
  std::size_t role = 0;
  int seats = 0;

  [[nodiscard]] bool suits(role_set roles, int party) const {
    return party <= seats && (roles >> role & 1U) != 0;
  }
  auto operator<=>(const vacancy&) const = default;
};

/// A running match with seats to fill: the tickets that sit in it, the newcomers that have been
/// added since the ledger reported it, and the rules on who else may come.
class open_match {
public:
  struct team {
    std::vector<candidate> members;  ///< Those who sit, and then the newcomers.
    std::size_t sitting = 0;
    int bots = 0;                            ///< Before any newcomer.
    absl::InlinedVector<int, 4> role_seats;  ///< That those who sit leave, by role.

    [[nodiscard]] candidates newcomers() const { return candidates{members}.subspan(sitting); }
  };

  /// Null if the rules have changed so that nobody could join it. What is given by reference, but
  /// for the report, must outlive it. Tickets that sat in `earlier` go on ageing from there.
  [[nodiscard]] static std::unique_ptr<open_match> read(const mode_rules& mode,
                                                        const seating& seats,
                                                        const hard_rules& rules,
                                                        const match_has_room& report,
                                                        const open_match* earlier);

  /// With nobody in it yet. It is for `read`.
  open_match(const mode_rules& mode, const seating& seats, const hard_rules& rules,
             const match_has_room& report);
  open_match(const open_match&) = delete;
  open_match& operator=(const open_match&) = delete;

  [[nodiscard]] const std::vector<team>& teams() const { return teams_; }
  [[nodiscard]] match_teams as_judged() const;
  /// The tickets of all teams: those who sit, and then the newcomers.
  [[nodiscard]] candidates everyone() const { return candidates{with_agreement_}.subspan(1); }
  [[nodiscard]] candidates newcomers() const { return everyone().subspan(sitting_.size()); }

  /// The key of the tickets that may come. With nobody there, what their keys start with.
  [[nodiscard]] std::string key() const;
  /// Half of the highest rating less the lowest: no window that is narrower can include them all.
  [[nodiscard]] double half_spread() const {
    return everyone().empty() ? 0 : spread_of(everyone()) / 2;
  }
  /// Halfway between the lowest rating and the highest. Empty with nobody there.
  [[nodiscard]] std::optional<double> middle_rating() const;
  /// Those of bots too. A team that refuses fill has none.
  [[nodiscard]] int free_seats(std::size_t index) const;
  /// The players that a team has if these are its tickets, with the bots that then stay.
  [[nodiscard]] int size_with(std::size_t index, candidates members) const;
  /// Sorted, and each once.
  [[nodiscard]] std::vector<vacancy> vacancies() const;

  /// Whether the team can hold the ticket, by size, roles, `allow`, `fill` and `counts`, and
  /// by the rules that judge teams as they fill.
  [[nodiscard]] bool has_seat_for(match_search& search, candidate ticket, std::size_t index) const;
  /// Whether the rules let a ticket of the right key share the match with all who are there.
  [[nodiscard]] bool welcomes(match_search& search, candidate ticket) const;
  /// Whether it `welcomes` the ticket, and some team has a seat for it.
  [[nodiscard]] bool could_take(match_search& search, candidate ticket) const;

  /// The ticket must stay where it is until it is removed.
  void add(candidate newcomer, std::size_t index);
  void remove(ticket_serial newcomer);

  /// The newcomers in their seats, as a backfill's proposal has them.
  [[nodiscard]] lineup line_up_newcomers(const std::string& region) const;

private:
  [[nodiscard]] bool sit(const match_has_room& report, const open_match* earlier);
  /// A newcomer's own wait counts as that of the newest.
  [[nodiscard]] match_ages ages_with(candidate ticket) const;
  [[nodiscard]] bool has_roles_for(candidate ticket, const team& side) const;
  [[nodiscard]] bool suits_team_mates(match_search& search, candidate ticket,
                                      std::size_t index) const;
  [[nodiscard]] bool keeps_counts_with(match_search& search, candidate ticket,
                                       std::size_t index) const;

  const mode_rules& mode_;
  const seating& seats_;
  const hard_rules& rules_;
  match_id id_;
  entrant agreement_;
  std::vector<entrant> sitting_;
  std::vector<team> teams_;
  std::vector<candidate> with_agreement_;  ///< The agreement, and then everyone.
};

}  // namespace greenroom
