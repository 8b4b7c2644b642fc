#include "core/matching/queue/pool.hpp"

namespace greenroom {

pool::pool(const mode_rules& mode, const seating& seats, const hard_rules& rules)
    : overdue{mode, seats, rules}, index_{mode, seats, rules} {
  if (!seats.is_duel) whole_.emplace(whole{.players = supply{seats}});
}

void pool::insert(const entrant& ticket) {
  index_.insert(ticket);
  for (std::size_t i = 0; whole_ && i < ticket.option_count(); ++i) {
    whole_->everyone.insert(candidate{ticket, i});
    whole_->players.add(candidate{ticket, i});
  }
}

void pool::erase(const entrant& ticket) {
  index_.erase(ticket);
  for (std::size_t i = 0; whole_ && i < ticket.option_count(); ++i) {
    whole_->everyone.erase(candidate{ticket, i});
    whole_->players.remove(candidate{ticket, i});
  }
}

}  // namespace greenroom
