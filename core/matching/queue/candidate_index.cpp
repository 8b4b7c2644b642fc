#include "core/matching/queue/candidate_index.hpp"

#include <algorithm>
#include <optional>

#include "core/matching/rules/counts.hpp"

namespace greenroom {
namespace {

lane_kind kind_of(const mode_rules& mode, candidate subject) {
  lane_kind kind{
      .size = subject.size(), .roles = subject.plays->roles, .fill = subject.ticket->fill};
  for (std::size_t i = 0; i < mode.counts.size(); ++i) {
    if (counted_players(mode.counts[i], *subject.ticket) > 0) kind.counted_by |= 1U << i;
  }
  return kind;
}

auto place_of(auto& lanes, const lane_kind& kind) {
  return std::ranges::lower_bound(lanes, kind, {}, &std::pair<lane_kind, lane>::first);
}

void put_on(shelf& onto, const lane_kind& kind, candidate added) {
  auto place = place_of(onto.lanes, kind);
  if (place == onto.lanes.end() || place->first != kind) {
    place = onto.lanes.emplace(place, kind, lane{});
  }
  place->second.insert(added);
}

void take_off(shelf& from, const lane_kind& kind, candidate gone) {
  const auto place = place_of(from.lanes, kind);
  place->second.erase(gone);
  if (place->second.size() == 0) from.lanes.erase(place);
}

}  // namespace

const lane* shelf::find(const lane_kind& kind) const {
  const auto place = place_of(lanes, kind);
  return place == lanes.end() || place->first != kind ? nullptr : &place->second;
}

void candidate_index::change(const entrant& ticket, bool is_added) {
  const int players = ticket.fill ? ticket.size() : seats_->largest_team;
  const auto change_shelf = [&](shelf& changed) {
    for (std::size_t i = 0; i < ticket.option_count(); ++i) {
      const candidate subject{ticket, i};
      (is_added ? put_on : take_off)(changed, kind_of(*mode_, subject), subject);
    }
    changed.players += is_added ? players : -players;
  };
  change_shelf(all_);
  for (std::size_t place = 0; const labelling& labels : rules_->labels_of(ticket)) {
    for (const label own : labels.own) {
      const auto changed = labelled_.try_emplace({place, own}).first;
      change_shelf(changed->second);
      if (labels.is_teams_own) whole_teams_.erase(changed->first);
      if (labels.is_teams_own && changed->second.players >= seats_->smallest_team) {
        whole_teams_.insert(changed->first);
      }
      if (changed->second.lanes.empty()) labelled_.erase(changed);
    }
    ++place;
  }
}

const shelf* candidate_index::find(const shelf_name& name) const {
  if (name == whole) return &all_;
  const auto found = labelled_.find(name);
  return found == labelled_.end() ? nullptr : &found->second;
}

const shelf* candidate_index::team_mates_of(const entrant& ticket) const {
  for (std::size_t place = 0; const labelling& labels : rules_->labels_of(ticket)) {
    if (labels.is_teams_own) return find({place, labels.own.front()});
    ++place;
  }
  return nullptr;
}

candidate_index::shelf_choice candidate_index::labelled_for(const entrant& ticket) const {
  std::optional<shelf_choice> fewest;
  const labellings all = rules_->labels_of(ticket);
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (all[place].sought.empty()) continue;
    shelf_choice choice;
    for (const label sought : all[place].sought) {
      const shelf* found = find({place, sought});
      if (found == nullptr) continue;
      choice.shelves.emplace_back(shelf_name{place, sought}, found);
      choice.players += found->players;
    }
    if (!fewest || choice.players < fewest->players) fewest = std::move(choice);
  }
  return fewest ? *std::move(fewest) : everything();
}

candidate_index::shelf_choice candidate_index::quickest_for(const entrant& ticket) const {
  if (labelled_.empty()) return everything();
  shelf_choice choice = labelled_for(ticket);
  return 2 * choice.players < all_.players ? choice : everything();
}

}  // namespace greenroom
