#include "core/matching/search/deep_search.hpp"

#include <algorithm>
#include <iterator>

namespace greenroom {
namespace {

constexpr std::int64_t work_per_step = 10'000;
/// For each role option of the ticket.
constexpr int most_sweeps = 16;
constexpr std::size_t first_pivots_tried = 4;
/// The last tickets that a leg found stand for its crowd. A pivot turns them all away for now, or
/// one of them for good.
constexpr std::size_t crowd_sample = 3;
/// Where rules between teams turn away most groups, a leg looks for this many however small the
/// match.
constexpr int least_choice_of_players = 32;

}  // namespace

candidate_list deep_search::resolve(std::span<const name> names, ticket_finder find) {
  candidate_list present;
  for (const name& each : names) {
    if (const entrant* ticket = find(each.ticket)) present.emplace_back(*ticket, each.option);
  }
  return present;
}

std::optional<team_split> deep_search::go_on(match_search& search, ticket_finder find) {
  search.is_deep = true;
  const candidate_list group = resolve(group_, find);
  const entrant& lead = *group.front().ticket;
  search.stage = search.rules.steps().stages(lead.since, search.now).back();
  search.lead_with(lead);
  if (!legs_) plan_sweep(search, group);
  while (legs_done_ < legs_->size() && walk(search, group, (*legs_)[legs_done_])) ++legs_done_;
  next_chance_ = std::min(next_chance_, search.next_chance);
  if (legs_done_ < legs_->size()) return std::nullopt;

  candidate_list field{group.begin() + 1, group.end()};
  for (const leg& walked : *legs_)
    std::ranges::copy(resolve(walked.found, find), std::back_inserter(field));
  remove_repeats(field);
  std::optional<team_split> found = finder_for(search.seats).among(search, group.front(), field);
  next_chance_ = std::min(next_chance_, search.next_chance);
  if (search.holds_out) {
    group_.clear();
  } else if (!found) {
    const bool has_room = players_in(group) + 1 < search.seats.total;
    choose_next_group(has_room ? pivots_among(search, find) : std::vector<name>{}, lead);
  }
  return found;
}

void deep_search::plan_sweep(match_search& search, candidates group) {
  const candidate_index& index = search.waiting.index();
  candidate_index::shelf_choice fewest = index.labelled_for(*group.front().ticket);
  for (const candidate& pivot : group.subspan(1)) {
    candidate_index::shelf_choice choice = index.labelled_for(*pivot.ticket);
    if (choice.players < fewest.players) fewest = std::move(choice);
  }
  legs_.emplace();
  legs_done_ = 0;
  for (const auto& [shelf, of_label] : fewest.shelves) {
    for (const auto& [kind, of_kind] : of_label->lanes) {
      const int players =
          std::max({2 * search.seats.total, static_cast<int>(crowd_sample + 1) * kind.size,
                    search.rules.are_worth_every_deal() ? least_choice_of_players : 0});
      for (const bool upwards : {true, false}) {
        legs_->push_back({shelf, kind, upwards, {group.front().rating()}, players});
      }
    }
  }
}

/// False if the step's work ran out first.
bool deep_search::walk(match_search& search, candidates group, leg& along) {
  const candidate_index& index = search.waiting.index();
  const shelf* of_label = index.find(along.shelf);
  const lane* of_kind = of_label == nullptr ? nullptr : of_label->find(along.kind);
  if (of_kind == nullptr) return true;
  if (++search.work > work_per_step) return false;

  bool has_ended = false;
  const auto visit = [&](candidate other) {
    if (is_out_of_reach(search, group.front(), other.rating())) return !(has_ended = true);
    const auto may_meet = [&](candidate member) { return search.may_meet(member, other); };
    // A ticket that suits anybody would otherwise gather those who suit too few besides it.
    if (std::ranges::all_of(group, may_meet) &&
        index.labelled_for(*other.ticket).players >= search.seats.fewest) {
      along.found.push_back({other.ticket->serial, other.plays->index});
      along.players_wanted -= other.size();
      has_ended = along.players_wanted <= 0;
    }
    ++search.work;
    return !has_ended && search.work < work_per_step;
  };
  return of_kind->walk_on(along.reached, along.upwards, visit) || has_ended;
}

/// Rare kinds come first, since a match depends on them most.
std::vector<deep_search::name> deep_search::pivots_among(match_search& search,
                                                         ticket_finder find) const {
  std::vector<candidate_list> crowds;
  std::vector<const leg*> by_rarity;
  for (const leg& walked : *legs_) {
    by_rarity.push_back(&walked);
    if (walked.players_wanted > 0) continue;
    crowds.push_back(resolve(std::span{walked.found}.last(crowd_sample), find));
  }
  std::ranges::stable_sort(by_rarity, {}, [](const leg* walked) { return walked->found.size(); });

  std::vector<name> pivots;
  for (const leg* walked : by_rarity) {
    for (const candidate& one : resolve(walked->found, find)) {
      const auto is_turned_away = [&](candidates crowd) {
        const auto may_meet = [&](candidate other) { return search.may_meet(one, other); };
        const auto never_may = [&](candidate other) {
          return other.ticket != one.ticket && search.rules.allow_from(one, other) == never;
        };
        return std::ranges::none_of(crowd, may_meet) || std::ranges::any_of(crowd, never_may);
      };
      if (search.over_budget()) return pivots;
      if (std::ranges::none_of(crowds, is_turned_away)) continue;
      pivots.push_back({one.ticket->serial, one.plays->index});
      break;
    }
    if (pivots.size() == first_pivots_tried) break;
  }
  return pivots;
}

void deep_search::choose_next_group(std::vector<name> pivots, const entrant& ticket) {
  legs_.reset();
  if (group_.size() == 1) {
    other_pivots_.assign(pivots.rbegin(), pivots.rend());
    pivots.clear();
  }
  if (++sweeps_ < most_sweeps) {
    if (!pivots.empty()) return group_.push_back(pivots.front());
    if (!other_pivots_.empty()) {
      group_ = {group_.front(), other_pivots_.back()};
      return other_pivots_.pop_back();
    }
  }
  sweeps_ = 0;
  group_ = {{ticket.serial, group_.front().option + 1}};
  if (group_.front().option == ticket.option_count()) group_.clear();
}

}  // namespace greenroom
