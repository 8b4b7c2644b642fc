#pragma once

#include <algorithm>
#include <vector>

#include "core/ledger/tables/basic_table.hpp"
#include "messages/lineup.hpp"
#include "messages/rules.hpp"

namespace greenroom {

/// The seats of a match in a mode with backfill, until it is closed.
struct backfill_record {
  bool open = true;
  std::uint32_t roster_version = 0;
  std::vector<std::uint16_t> seats;  ///< By team, as its server was told: later rules add none.
  std::vector<match_id> claims;      ///< On its free seats, oldest first.

  /// Newcomers take the empty seats first, and then the bots'.
  void add_newcomers(lineup& players, const lineup& newcomers) const {
    players.attributes = newcomers.attributes;
    for (std::size_t index = 0; index < players.teams.size(); ++index) {
      team_lineup& team = players.teams[index];
      const std::vector<seat>& added = newcomers.teams[index].seats;
      team.seats.insert(team.seats.end(), added.begin(), added.end());
      team.bots = std::min(team.bots, static_cast<std::uint16_t>(seats[index] - team.seats.size()));
    }
  }

  GREENROOM_FIELDS(open, roster_version, seats, claims)
};

class backfill_table : public basic_table<match_id, backfill_record> {
public:
  using basic_table::basic_table;
  using basic_table::edit;
  using basic_table::erase;

  void open(match_id match, const std::vector<team_rules>& teams) {
    backfill_record& backfill = rows_.insert(match, {});
    for (const team_rules& team : teams) backfill.seats.push_back(team.max);
  }

  void count(table_counts& counts) const { counts["backfills"] = size(); }
};

}  // namespace greenroom
