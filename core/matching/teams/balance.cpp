#include "core/matching/teams/balance.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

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

double weight_of(candidate ticket) {
  return ticket.rating() * ticket.size();
}

double strongest_in(candidate ticket) {
  return std::ranges::max(ticket.plays->players, {}, &stance::offer::rating).rating;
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
      const std::vector<candidate>& members = playable.teams[team];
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
    const team_split given = split_;
    clear_open_teams();
    if (open_teams_.size() == 1 ||
        (open_teams_.size() == 2 && movable_.size() <= exact_tickets_in_two_teams) ||
        (open_teams_.size() <= 3 && movable_.size() <= exact_tickets_in_three_teams)) {
      deal_every_way(0);
    } else {
      if (!deal_greedily() || !appraise_all()) {
        split_ = given;
        appraise_all();
      }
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
    room_.assign(sizes_.size(), 0);
    for (const std::size_t team : open_teams_) {
      split_.teams[team].clear();
      room_[team] = sizes_[team];
    }
  }

  /// Empty if the team breaks a rule.
  std::optional<team_figures> appraise(std::size_t team) {
    const std::vector<candidate>& members = split_.teams[team];
    search_.work += sizes_[team];
    if (members.empty()) return team_figures{};
    const int bots = split_.with_bots ? bots_for(search_.mode.teams[team], members) : 0;
    const auto roles = assign_roles(members, search_.seats.teams[team].seats);
    if (!roles || !keeps_counts(search_.mode, true, members, bots)) return std::nullopt;

    team_figures figures{.regret = roles->regret, .strongest = strongest_in(members.front())};
    for (const candidate& member : members) {
      figures.mean += weight_of(member);
      figures.strongest = std::max(figures.strongest, strongest_in(member));
    }
    figures.mean /= sizes_[team];
    return figures;
  }

  bool appraise_all() {
    for (std::size_t team = 0; team < sizes_.size(); ++team) {
      const std::optional<team_figures> figures = appraise(team);
      if (!figures) return false;
      figures_[team] = *figures;
    }
    return keeps_party_gap(search_.mode, split_);
  }

  void keep() {
    split_figures whole;
    double lowest = unreachable;
    double highest = -unreachable;
    for (std::size_t team = 0; team < sizes_.size(); ++team) {
      if (sizes_[team] == 0) continue;
      whole.regret += figures_[team].regret;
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

  /// Whether an earlier team is empty too, and would do just as well.
  [[nodiscard]] bool has_empty_twin(std::size_t team) const {
    return split_.teams[team].empty() && std::ranges::any_of(open_teams_, [&](std::size_t other) {
             return other < team && split_.teams[other].empty() && sizes_[other] == sizes_[team] &&
                    search_.seats.teams[other].first_alike == search_.seats.teams[team].first_alike;
           });
  }

  void deal_every_way(std::size_t next) {
    if (next == movable_.size()) {
      if (appraise_all()) keep();
      return;
    }
    const candidate ticket = movable_[next];
    for (const std::size_t team : open_teams_) {
      if (room_[team] < ticket.size() || has_empty_twin(team)) continue;
      split_.teams[team].push_back(ticket);
      room_[team] -= ticket.size();
      deal_every_way(next + 1);
      room_[team] += ticket.size();
      split_.teams[team].pop_back();
    }
  }

  /// Large parties and strong players first, each to the weakest team that has room.
  bool deal_greedily() {
    std::vector<double> strength(sizes_.size());
    for (const candidate& ticket : movable_) {
      const std::size_t team = std::ranges::min(open_teams_, {}, [&](std::size_t other) {
        return std::tuple{room_[other] < ticket.size(), strength[other], -room_[other]};
      });
      if (room_[team] < ticket.size()) return false;
      split_.teams[team].push_back(ticket);
      room_[team] -= ticket.size();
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
    if (!closer && !may_spread && a.regret + b.regret == 0) return false;

    const auto rank = [&](const team_figures& x, const team_figures& y) {
      return std::tuple{x.regret + y.regret, spreading ? -x.strongest - y.strongest : 0,
                        std::abs(x.mean - y.mean)};
    };
    std::swap(ours, theirs);
    const std::optional<team_figures> new_a = appraise(one);
    const std::optional<team_figures> new_b = new_a ? appraise(other) : std::nullopt;
    if (!new_b || rank(*new_a, *new_b) >= rank(a, b)) {
      std::swap(ours, theirs);
      return false;
    }
    figures_[one] = *new_a;
    figures_[other] = *new_b;
    return true;
  }

  match_search& search_;
  team_split split_;
  std::vector<team_figures> figures_;
  std::vector<int> sizes_;
  std::vector<int> room_;
  std::vector<std::size_t> open_teams_;  ///< Those with players who can move.
  std::vector<candidate> movable_;
  std::vector<option> options_;
};

}  // namespace

std::optional<team_split> balance(match_search& search, const team_split& playable) {
  const std::optional<widening>& cap = search.mode.max_team_gap;
  if (!cap) return balancer{search, playable}.best(unreachable);

  cluster_time oldest = search.now;
  for (const candidate& member : playable.tickets())
    oldest = std::min(oldest, member.ticket->since);
  auto balanced = balancer{search, playable}.best(width_after(*cap, search.now - oldest));
  if (!balanced) search.reached(next_widening(*cap, oldest, search.now));
  return balanced;
}

}  // namespace greenroom
