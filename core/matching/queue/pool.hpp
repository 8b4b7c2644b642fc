#pragma once

#include <map>
#include <optional>

#include "core/matching/queue/arrival_history.hpp"
#include "core/matching/queue/candidate_index.hpp"
#include "core/matching/queue/supply.hpp"

namespace greenroom {

/// The tickets of a queue that have one key, and so may meet.
class pool {
public:
  /// All three must outlive it.
  pool(const mode_rules& mode, const seating& seats, const hard_rules& rules);

  /// The ticket must stay where it is until it is erased.
  void insert(const entrant& ticket);
  void erase(const entrant& ticket);

  [[nodiscard]] const candidate_index& index() const { return index_; }

  /// The candidates of all kinds, and what they bring. Not for duels.
  [[nodiscard]] const lane& everyone() const { return whole_->everyone; }
  [[nodiscard]] const supply& players() const { return whole_->players; }

  arrival_history arrivals;
  std::map<int, arrival_history> party_arrivals;  ///< By size.
  candidate_index overdue;  ///< Those of its tickets that have waited long. See `rescue.hpp`.

private:
  struct whole {
    lane everyone;
    supply players;
  };

  candidate_index index_;
  std::optional<whole> whole_;
};

}  // namespace greenroom
