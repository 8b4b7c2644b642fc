#include "core/matching/pool.hpp"

#include "core/matching/rules/counts.hpp"

namespace greenroom {
namespace {

lane_kind kind_of(const mode_rules& mode, candidate subject) {
  lane_kind kind{.size = subject.size(), .fill = subject.ticket->fill};
  for (const stance::offer& player : subject.plays->players) kind.roles |= player.roles;
  for (std::size_t i = 0; i < mode.counts.size(); ++i) {
    if (counted_players(mode.counts[i], *subject.ticket) > 0) kind.counted_by |= 1U << i;
  }
  return kind;
}

}  // namespace

void pool::insert(const mode_rules& mode, const entrant& ticket) {
  for (std::size_t i = 0; i < ticket.stances.size(); ++i) {
    const candidate added{ticket, i};
    lanes_[kind_of(mode, added)].insert(added);
  }
}

void pool::erase(const mode_rules& mode, const entrant& ticket) {
  for (std::size_t i = 0; i < ticket.stances.size(); ++i) {
    const candidate gone{ticket, i};
    const auto found = lanes_.find(kind_of(mode, gone));
    found->second.erase(gone);
    if (found->second.size() == 0) lanes_.erase(found);
  }
}

}  // namespace greenroom
