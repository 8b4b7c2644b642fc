#include "core/matching/teams/selection.hpp"

#include <algorithm>
#include <cmath>

#include "core/matching/queue/supply.hpp"
#include "core/matching/rules/counts.hpp"
#include "core/matching/search/premades.hpp"
#include "core/matching/teams/balance.hpp"
#include "core/matching/teams/team_checks.hpp"

namespace greenroom {
namespace {

enum good : std::size_t { solos, large_parties, first_demand, seats_filled = first_demand };

/// What one attempt may spend on backing up, on top of what going straight down takes.
constexpr std::int64_t backtracking_work = 3000;
constexpr std::int64_t deep_backtracking_work = 24'000;
/// With so few candidates, a deep search goes on to try them in every team, for this much work.
constexpr std::size_t thorough_field = 20;
constexpr std::int64_t thorough_work = 200'000;
/// Leaving out candidates with too little company leaves others with too little, and so on.
constexpr int thinning_rounds = 4;

void add_amounts(std::span<int> total, std::span<const int> more, int times) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i] += times * more[i];
}

}  // namespace

selection::selection(match_search& search, std::vector<candidate> field, bool parties_wait)
    : search_{search},
      field_{std::move(field)},
      kinds_of_amounts_{first_demand + search.seats.demands.size() + search.counts.size()},
      brings_(field_.size() * kinds_of_amounts_) {
  count_amounts();
  const int widest_gap = widest_party_gap();
  floors_.reserve(field_.size());
  for (const candidate& one : field_) {
    const int wanted = parties_wait ? party_floor_of(search.mode, *one.ticket, search.now) : 1;
    floors_.push_back(std::max(wanted, one.size() - widest_gap));
  }
}

/// Only the rule itself decides `max_party_gap`. As a floor it is something that every team needs,
/// which ends a hopeless attempt early.
int selection::widest_party_gap() {
  const std::optional<player_bound>& gap = search_.mode.max_party_gap;
  if (!gap || std::ranges::count(search_.mode.teams, 0, &team_rules::min) > 0)
    return max_match_players;
  const cluster_time oldest = ages_of(field_).oldest;
  search_.reached(next_widening(*gap, oldest, search_.now));
  return static_cast<int>(
      std::min<double>(width_after(*gap, search_.now - oldest), max_match_players));
}

void selection::count_amounts() {
  auto brought = brings_.begin();
  for (const candidate& ticket : field_) {
    brought[solos] = ticket.size() == 1 ? 1 : 0;
    brought += first_demand;
    for (const seating::demand& wanted : search_.seats.demands) {
      *brought++ = seats_settled(search_.seats, ticket, wanted.roles);
    }
    for (const count_rule* rule : search_.counts) {
      *brought++ = counted_players(*rule, *ticket.ticket);
    }
  }
}

std::span<const int> selection::amounts_of(std::uint32_t member) const {
  return std::span{brings_}.subspan(member * kinds_of_amounts_, kinds_of_amounts_);
}

selection::amounts selection::amounts_needed() const {
  const mode_rules& mode = search_.mode;
  const auto teams = static_cast<int>(mode.teams.size());
  amounts needed(kinds_of_amounts_);
  if (shape_->with_bots) {
    needed[seats_filled] = mode.bots->min_humans;
    return needed;
  }
  needed[large_parties] = party_floor_ > 1 ? teams : 0;
  auto* next = &needed[first_demand];
  for (const seating::demand& wanted : search_.seats.demands) {
    for (std::size_t team = 0; team < mode.teams.size(); ++team) {
      int seats = shape_->teams[team].least - mode.teams[team].max;
      for (std::size_t role = 0; const int of_role : search_.seats.teams[team].seats) {
        seats += (wanted.roles >> role++ & 1U) != 0 ? of_role : 0;
      }
      *next += std::max(0, seats);
    }
    ++next;
  }
  for (const count_rule* rule : search_.counts)
    *next++ = rule->min * (rule->per_team && rule->team.empty() ? teams : 1);
  return needed;
}

bool selection::compatible(std::uint32_t a, std::uint32_t b) {
  ++search_.work;
  if (std::abs(field_[a].rating() - field_[b].rating()) > widest_spread_) return false;
  const auto [first, second] = std::minmax(a, b);
  if (first == 0) return true;
  if (verdicts_.empty()) verdicts_.resize(field_.size() * field_.size());
  verdict& known = verdicts_[first * field_.size() + second];
  if (known == verdict::unknown) {
    known = search_.may_meet(field_[a], field_[b]) ? verdict::together : verdict::apart;
  }
  return known == verdict::together;
}

std::optional<team_split> selection::find(const match_shape& shape, double widest_spread) {
  shape_ = &shape;
  widest_spread_ = widest_spread;
  const int highest = std::ranges::max(floors_);
  for (int floor = floors_.front(); floor <= highest; ++floor) {
    if (std::ranges::count(floors_, floor) == 0) continue;
    if (try_with_floor(floor)) return std::move(found_);
    if (search_.over_budget()) break;
  }
  return std::nullopt;
}

bool selection::try_with_floor(int floor) {
  party_floor_ = floor;
  index_list open;
  for (std::uint32_t i = 0; i < field_.size(); ++i) {
    brings_[i * kinds_of_amounts_ + large_parties] = field_[i].size() >= floor ? 1 : 0;
    if (i > 0 && floors_[i] <= floor) open.push_back(i);
  }
  teams_were_refused_ = false;
  if (start(open)) return true;
  // An early pick that few others may meet is a dead end too deep to back out of.
  if (exhausted() && start(most_compatible_first(open))) return true;
  const bool could_try_more = teams_were_refused_ && search_.rules.are_worth_every_deal();
  search_.cut_short = search_.cut_short || exhausted() || could_try_more;
  return could_try_more && search_.is_deep && field_.size() <= thorough_field && start(open, true);
}

selection::index_list selection::most_compatible_first(index_list open) {
  amounts needed = amounts_needed();
  add_amounts(needed, amounts_of(0), -1);
  std::vector<int> company(field_.size());
  for (int round = 0; round < thinning_rounds; ++round) {
    for (const std::uint32_t one : open) {
      amounts lacking = needed;
      for (const std::uint32_t other : open) {
        if (one == other || compatible(one, other)) add_amounts(lacking, amounts_of(other), -1);
      }
      company[one] = std::ranges::max(lacking) > 0 ? -1 : -lacking[seats_filled];
    }
    const auto is_hopeless = [&](std::uint32_t one) { return company[one] < 0; };
    const auto hopeless = std::ranges::remove_if(open, is_hopeless);
    open.erase(hopeless.begin(), hopeless.end());
    if (hopeless.empty() || search_.over_budget()) break;
  }
  std::ranges::stable_sort(open, std::greater{}, [&](std::uint32_t one) { return company[one]; });
  return open;
}

bool selection::start(const index_list& open, bool is_thorough) {
  const std::int64_t straight_down = 4 * std::ssize(field_) * search_.seats.total;
  const std::int64_t backing_up = search_.is_deep ? deep_backtracking_work : backtracking_work;
  work_limit_ = search_.work + straight_down + (is_thorough ? thorough_work : backing_up);
  tries_every_deal_ = is_thorough && search_.rules.judge_once(team_progress::dealt);
  draft_.emplace(search_, *shape_, party_floor_, tries_every_deal_);
  lacking_ = amounts_needed();
  return take(0, open);
}

bool selection::take(std::uint32_t pick, std::span<const std::uint32_t> rest) {
  std::optional<index_list> open;
  add_amounts(lacking_, amounts_of(pick), -1);
  for (const draft::place team : draft_->places_for(field_[pick])) {
    if (exhausted() || !draft_->add(field_[pick], team)) continue;
    if (!open) {
      if (!search_.reached(search_.rules.allow_group_from(draft_->tickets(), search_.ages))) {
        draft_->remove_last();
        break;
      }
      open.emplace();
      std::ranges::copy_if(rest, std::back_inserter(*open),
                           [&](std::uint32_t other) { return compatible(pick, other); });
    }
    if (extend(*open)) return true;
    draft_->remove_last();
  }
  add_amounts(lacking_, amounts_of(pick), 1);
  return false;
}

bool selection::extend(std::span<const std::uint32_t> open) {
  if (draft_->free_seats() == 0) return finish();
  amounts shortfall = lacking_;
  shortfall[solos] = draft_->solos_lacking();
  for (const std::uint32_t other : open) add_amounts(shortfall, amounts_of(other), -1);

  // What is scarce is settled first, or every choice of the rest would be tried against its lack.
  std::size_t scarcest = seats_filled;
  for (std::size_t i = large_parties; i < lacking_.size(); ++i) {
    if (i == seats_filled || lacking_[i] <= 0) continue;
    if (scarcest == seats_filled || shortfall[i] > shortfall[scarcest]) scarcest = i;
  }
  index_list rest{open.begin(), open.end()};
  for (const std::uint32_t pick : open) {
    if (amounts_of(pick)[scarcest] == 0) continue;
    if (exhausted()) break;
    if (std::ranges::max(shortfall) > 0) return false;
    ++search_.work;
    rest.erase(std::ranges::find(rest, pick));
    if (take(pick, rest)) return true;
    add_amounts(shortfall, amounts_of(pick), 1);
  }
  return shape_->is_loose() && lacking_[seats_filled] <= 0 && finish();
}

bool selection::finish() {
  found_ = draft_->split();
  if (!is_playable(search_, *shape_, *found_)) return false;
  // Pairs have settled whether each of several tickets may play.
  const candidates tickets = draft_->tickets();
  if (tickets.size() == 1 &&
      !search_.reached(search_.rules.allow_alone_from(*tickets.front().ticket, search_.ages))) {
    return false;
  }
  if (!search_.rules.has_team_rules() || find_allowed_deal()) return true;
  teams_were_refused_ = true;
  return false;
}

bool selection::find_allowed_deal() {
  const hard_rules& rules = search_.rules;
  if (tries_every_deal_) return search_.allows(*found_, team_progress::balanced);
  if (!rules.judge_once(team_progress::balanced) && search_.allows(*found_, team_progress::dealt)) {
    return true;
  }
  if (exhausted() || !search_.allows(*found_, team_progress::picked)) return false;
  found_ = balance(search_, *found_);
  return found_.has_value();
}

}  // namespace greenroom
