#include "core/matching/teams/balance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/matching/teams/deals.hpp"
#include "core/matching/teams/role_assignment.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

/// The rating points of balance that spreading the strongest players may cost.
constexpr double spreading_allowance = 10;
constexpr std::size_t exact_tickets_in_two_teams = 12;
constexpr std::size_t exact_tickets_in_three_teams = 9;
/// For each of the two rounds of swaps.
constexpr std::int64_t swapping_work = 100'000;

constexpr std::int64_t breaks_a_rule = std::numeric_limits<std::int64_t>::max();

/// From the lowest key upwards, for as long as `visit` returns true. It sorts no further than that.
template <class Key, class Visit>
void visit_in_order(std::vector<deal>& deals, Key key, Visit visit) {
  std::ranges::make_heap(deals, std::greater{}, key);
  for (auto end = deals.end(); end != deals.begin(); --end) {
    std::ranges::pop_heap(deals.begin(), end, std::greater{}, key);
    if (!visit(*std::prev(end))) return;
  }
}

struct team_figures {
  std::int64_t regret = 0;
  double mean = 0;
  double strongest = 0;
};

struct split_figures {
  std::int64_t regret = 0;
  double gap = 0;
  double strongest = 0;  ///< Summed over the teams.
};

class balancer {
public:
  balancer(match_search& search, const team_split& playable)
      : search_{search}, split_{playable}, figures_(playable.teams.size()) {
    for (std::size_t team = 0; team < playable.teams.size(); ++team) {
      const candidates members = playable.teams[team];
      sizes_.push_back(players_in(members));
      if (members.empty() || is_closed(members)) continue;
      open_teams_.push_back(team);
      movable_.insert(movable_.end(), members.begin(), members.end());
    }
    std::ranges::sort(movable_, {}, [](candidate ticket) {
      return std::tuple{-ticket.size(), -ticket.rating(), ticket.ticket->serial};
    });
  }

  std::optional<team_split> best(double widest_gap) {
    if (open_teams_.size() <= 1) {
      if (appraise_all()) keep();
    } else if ((open_teams_.size() == 2 && movable_.size() <= exact_tickets_in_two_teams) ||
               (open_teams_.size() <= 3 && movable_.size() <= exact_tickets_in_three_teams)) {
      return best_of_every_deal(widest_gap);
    } else {
      const team_split given = split_;
      if (!deal_greedily() || !appraise_teams() || strain_of(split_) > strain_of(given)) {
        split_ = given;
        appraise_teams();
      }
      strain_ = strain_of(split_);
      for (const bool spreading : {true, false}) {
        swap_while_it_helps(spreading);
        keep();
      }
    }
    return choose(widest_gap);
  }

private:
  struct option {
    split_figures figures;
    team_split split;
  };

  void clear_open_teams() {
    for (const std::size_t team : open_teams_) split_.teams[team].clear();
  }

  /// Empty if the team breaks a rule.
  std::optional<team_figures> appraise(std::size_t team) {
    const candidates members = split_.teams[team];
    search_.work += sizes_[team];
    if (members.empty()) return team_figures{};
    const int bots = split_.with_bots ? bots_for(search_.mode.teams[team], members) : 0;
    const auto roles = search_.seats.roles.size() == 1
                           ? role_assignment{}
                           : assign_roles(members, search_.seats.teams[team].seats);
    if (!roles || !search_.counts.are_kept(&search_.mode.teams[team], members, bots))
      return std::nullopt;

    team_figures figures{.regret = roles->regret, .strongest = strongest_in(members.front())};
    for (const candidate& member : members) {
      figures.mean += weight_of(member);
      figures.strongest = std::max(figures.strongest, strongest_in(member));
    }
    figures.mean /= sizes_[team];
    return figures;
  }

  double strain_of(const team_split& split) {
    return search_.strain_of(split, team_progress::dealt);
  }

  bool appraise_all() { return appraise_teams() && strain_of(split_) == 0; }

  bool appraise_teams() {
    for (std::size_t team = 0; team < sizes_.size(); ++team) {
      const std::optional<team_figures> figures = appraise(team);
      if (!figures) return false;
      figures_[team] = *figures;
    }
    return true;
  }

  void keep() {
    if (strain_of(split_) > 0) return;
    split_figures whole{.regret = total_regret()};
    double lowest = unreachable;
    double highest = -unreachable;
    for (std::size_t team = 0; team < sizes_.size(); ++team) {
      if (sizes_[team] == 0) continue;
      whole.strongest += figures_[team].strongest;
      lowest = std::min(lowest, figures_[team].mean);
      highest = std::max(highest, figures_[team].mean);
    }
    whole.gap = highest - lowest;
    const auto is_no_worse = [&](const option& kept) {
      return kept.figures.regret <= whole.regret && kept.figures.gap <= whole.gap &&
             kept.figures.strongest >= whole.strongest;
    };
    if (std::ranges::none_of(options_, is_no_worse)) options_.push_back({whole, split_});
  }

  std::optional<team_split> choose(double widest_gap) {
    std::erase_if(options_, [&](const option& kept) { return kept.figures.gap > widest_gap; });
    if (options_.empty()) return std::nullopt;
    const split_figures closest = std::ranges::min_element(options_, {}, [](const option& kept) {
                                    return std::pair{kept.figures.regret, kept.figures.gap};
                                  })->figures;
    const auto rank = [&](const option& kept) {
      const auto& [regret, gap, strongest] = kept.figures;
      return std::tuple{regret, gap > closest.gap + spreading_allowance, -strongest, gap};
    };
    return std::move(std::ranges::min_element(options_, {}, rank)->split);
  }

  /// Ratings are quick to compare and roles are not, so it ranks the deals by ratings, and looks at
  /// the roles of as few as it can.
  std::optional<team_split> best_of_every_deal(double widest_gap) {
    std::vector<deal> deals = every_deal(search_, split_, open_teams_, movable_, widest_gap);
    const std::int64_t floor = least_regret();
    const auto regret_of = [&](deal& dealt) {
      if (!dealt.regret) {
        lay_out(dealt);
        dealt.regret = appraise_all() ? total_regret() : breaks_a_rule;
      }
      return *dealt.regret;
    };

    deal closest{.regret = breaks_a_rule};
    visit_in_order(
        deals,
        [](const deal& dealt) {
          return std::pair{dealt.cost, dealt.teams};
        },
        [&](deal& dealt) {
          if (regret_of(dealt) < *closest.regret) closest = dealt;
          return *closest.regret > floor;
        });
    if (closest.regret == breaks_a_rule) return std::nullopt;

    std::erase_if(deals, [&](const deal& dealt) {
      return dealt.cost > closest.cost + spreading_allowance ||
             dealt.strongest <= closest.strongest;
    });
    deal chosen = closest;
    visit_in_order(
        deals,
        [](const deal& dealt) {
          return std::tuple{-dealt.strongest, dealt.cost, dealt.teams};
        },
        [&](deal& dealt) {
          if (regret_of(dealt) != closest.regret) return true;
          chosen = dealt;
          return false;
        });
    lay_out(chosen);
    return std::move(split_);
  }

  /// No deal has less regret than all of the players would have in one team with all of the seats.
  [[nodiscard]] std::int64_t least_regret() const {
    if (search_.seats.roles.size() == 1) return 0;
    absl::InlinedVector<int, max_mode_roles> seats(search_.seats.roles.size());
    for (const seating::team& team : search_.seats.teams) {
      std::ranges::transform(seats, team.seats, seats.begin(), std::plus{});
    }
    return assign_roles(split_.tickets(), seats).value().regret;
  }

  [[nodiscard]] std::int64_t total_regret() const {
    std::int64_t regret = 0;
    for (const team_figures& team : figures_) regret += team.regret;
    return regret;
  }

  void lay_out(const deal& dealt) {
    clear_open_teams();
    for (std::size_t i = 0; i < movable_.size(); ++i) {
      split_.teams[open_teams_[dealt.team_of(i)]].push_back(movable_[i]);
    }
  }

  /// Large parties and strong players first, each to the weakest team that has room. A party goes
  /// to one that has the fewest players.
  bool deal_greedily() {
    clear_open_teams();
    std::vector<int> room{sizes_.begin(), sizes_.end()};
    std::vector<double> strength(sizes_.size());
    const bool spreads_parties = search_.mode.prefer.party_size > 0;
    for (const candidate& ticket : movable_) {
      const std::size_t team = std::ranges::min(open_teams_, {}, [&](std::size_t other) {
        const int seated = spreads_parties && ticket.size() > 1 ? sizes_[other] - room[other] : 0;
        return std::tuple{room[other] < ticket.size(), seated, strength[other], -room[other]};
      });
      if (room[team] < ticket.size()) return false;
      split_.teams[team].push_back(ticket);
      room[team] -= ticket.size();
      strength[team] += weight_of(ticket) / sizes_[team];
    }
    return true;
  }

  void swap_while_it_helps(bool spreading) {
    const std::int64_t limit = search_.work + swapping_work;
    for (bool helped = true; std::exchange(helped, false);) {
      for (const std::size_t one : open_teams_) {
        for (const std::size_t other : open_teams_) {
          if (other <= one) continue;
          for (candidate& ours : split_.teams[one]) {
            for (candidate& theirs : split_.teams[other]) {
              if (++search_.work > limit) return;
              helped = try_swap(one, ours, other, theirs, spreading) || helped;
            }
          }
        }
      }
    }
  }

  /// It helps if the rules between teams come nearer to allowing them, or else if they are better.
  bool try_swap(std::size_t one, candidate& ours, std::size_t other, candidate& theirs,
                bool spreading) {
    if (ours.size() != theirs.size()) return false;
    const team_figures a = figures_[one];
    const team_figures b = figures_[other];
    const double gain = weight_of(theirs) - weight_of(ours);
    const double apart = a.mean - b.mean;
    const bool closer =
        std::abs(apart + gain / sizes_[one] + gain / sizes_[other]) < std::abs(apart);
    const bool may_spread =
        spreading && (strongest_in(ours) > b.strongest || strongest_in(theirs) > a.strongest);
    if (!closer && !may_spread && a.regret + b.regret == 0 && strain_ == 0) return false;

    const auto rank = [&](const team_figures& x, const team_figures& y) {
      return std::tuple{x.regret + y.regret, spreading ? -x.strongest - y.strongest : 0,
                        std::abs(x.mean - y.mean)};
    };
    std::swap(ours, theirs);
    const std::optional<team_figures> new_a = appraise(one);
    const std::optional<team_figures> new_b = new_a ? appraise(other) : std::nullopt;
    const bool is_better = new_b && rank(*new_a, *new_b) < rank(a, b);
    const double strain = is_better || (new_b && strain_ > 0) ? strain_of(split_) : unreachable;
    if (strain > strain_ || (strain == strain_ && !is_better)) {
      std::swap(ours, theirs);
      return false;
    }
    strain_ = strain;
    figures_[one] = *new_a;
    figures_[other] = *new_b;
    return true;
  }

  match_search& search_;
  team_split split_;
  absl::InlinedVector<team_figures, 4> figures_;
  absl::InlinedVector<int, 4> sizes_;
  absl::InlinedVector<std::size_t, 4> open_teams_;  ///< Those with players who can move.
  candidate_list movable_;
  std::vector<option> options_;
  double strain_ = 0;  ///< Of `split_`, while it swaps.
};

}  // namespace

std::optional<team_split> balance(match_search& search, const team_split& playable) {
  // Only for speed: deals beyond `max_team_gap` are dropped before their roles are looked at.
  const std::optional<widening>& cap = search.mode.max_team_gap;
  const cluster_time since = cap ? ages_of(playable.tickets()).since(cap->by) : search.now;
  auto balanced =
      balancer{search, playable}.best(cap ? width_after(*cap, search.now - since) : unreachable);
  if (!balanced && cap) search.reached(next_widening(*cap, since, search.now));
  if (balanced && !search.allows(*balanced, team_progress::balanced)) balanced.reset();
  return balanced;
}

}  // namespace greenroom
