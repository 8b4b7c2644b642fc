#pragma once

#include <type_traits>

#include "core/ledger/tables/acceptance_table.hpp"
#include "core/ledger/tables/backfill_table.hpp"
#include "core/ledger/tables/ban_table.hpp"
#include "core/ledger/tables/cooldown_table.hpp"
#include "core/ledger/tables/erasure_table.hpp"
#include "core/ledger/tables/event_feed.hpp"
#include "core/ledger/tables/hall_request_table.hpp"
#include "core/ledger/tables/hall_table.hpp"
#include "core/ledger/tables/idol_choice_table.hpp"
#include "core/ledger/tables/lease_table.hpp"
#include "core/ledger/tables/leaver_table.hpp"
#include "core/ledger/tables/match_table.hpp"
#include "core/ledger/tables/meeting_table.hpp"
#include "core/ledger/tables/party_table.hpp"
#include "core/ledger/tables/presence_table.hpp"
#include "core/ledger/tables/rating_table.hpp"
#include "core/ledger/tables/ready_check_table.hpp"
#include "core/ledger/tables/ticket_table.hpp"
#include "core/ledger/tables/void_table.hpp"
#include "core/ledger/tables/wrong_code_table.hpp"

namespace greenroom {

/// The one list of the ledger's tables. Loading, snapshots, deadlines and counts all follow it.
template <template <class Table> class As>
struct all_tables {
  As<ticket_table> tickets;
  As<lease_table> leases;
  As<match_table> matches;
  As<meeting_table> meetings;
  As<hall_table> halls;
  As<wrong_code_table> wrong_codes;
  As<ready_check_table> checks;
  As<backfill_table> backfills;
  As<cooldown_table> cooldowns;
  As<rating_table> ratings;
  As<event_feed> events;
  As<hall_request_table> hall_requests;
  As<idol_choice_table> idol_choices;
  As<presence_table> presences;
  As<party_table> parties;
  As<acceptance_table> acceptances;
  As<leaver_table> leavers;
  As<server_lease_table> server_leases;
  As<ban_table> bans;
  As<erasure_table> erasures;
  As<void_table> voids;

  /// Calls `visit` once for each table, with that table of each of `sets`. This order is stored, so
  /// a new table goes at the end: a snapshot from before it existed simply stops short.
  static void for_each_table(auto visit, auto&... sets) {
    visit(sets.tickets...);
    visit(sets.leases...);
    visit(sets.matches...);
    visit(sets.meetings...);
    visit(sets.halls...);
    visit(sets.wrong_codes...);
    visit(sets.checks...);
    visit(sets.backfills...);
    visit(sets.cooldowns...);
    visit(sets.ratings...);
    visit(sets.events...);
    visit(sets.hall_requests...);
    visit(sets.idol_choices...);
    visit(sets.presences...);
    visit(sets.parties...);
    visit(sets.acceptances...);
    visit(sets.leavers...);
    visit(sets.server_leases...);
    visit(sets.bans...);
    visit(sets.erasures...);
    visit(sets.voids...);
  }
};

template <class Table>
using rows_of = typename Table::stored;

using indexed_tables = all_tables<std::type_identity_t>;
using stored_tables = all_tables<rows_of>;

}  // namespace greenroom
