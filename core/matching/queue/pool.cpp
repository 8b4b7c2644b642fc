#include "core/matching/queue/pool.hpp"

#include <algorithm>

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

}  // namespace

lane::entry lane::entry_of(candidate who) {
  return {who.rating(), number_of(who.ticket->serial) << option_bits | who.plays->index,
          who.ticket};
}

void lane::insert(candidate added) {
  entries_.insert(entry_of(added));
}

void lane::erase(candidate gone) {
  entries_.erase(entries_.find(entry_of(gone)));
}

pool::pool(const mode_rules& mode, const seating& seats) : mode_{&mode}, seats_{&seats} {
  if (!is_duel(mode)) whole_.emplace(whole{.players = supply{seats}});
}

void pool::insert(const entrant& ticket) {
  for (std::size_t i = 0; i < ticket.option_count(); ++i) {
    const candidate added{ticket, i};
    const lane_kind kind = kind_of(*mode_, added);
    auto place = std::ranges::lower_bound(lanes_, kind, {}, &std::pair<lane_kind, lane>::first);
    if (place == lanes_.end() || place->first != kind) place = lanes_.emplace(place, kind, lane{});
    place->second.insert(added);
    if (!whole_) continue;
    whole_->everyone.insert(added);
    whole_->players.add(added);
  }
}

void pool::erase(const entrant& ticket) {
  for (std::size_t i = 0; i < ticket.option_count(); ++i) {
    const candidate gone{ticket, i};
    const auto found = std::ranges::lower_bound(lanes_, kind_of(*mode_, gone), {},
                                                &std::pair<lane_kind, lane>::first);
    found->second.erase(gone);
    if (found->second.size() == 0) lanes_.erase(found);
    if (!whole_) continue;
    whole_->everyone.erase(gone);
    whole_->players.remove(gone);
  }
}

}  // namespace greenroom
