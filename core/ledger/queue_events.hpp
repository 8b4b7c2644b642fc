#pragma once

// How the ledger describes tickets, halls and free seats to the queues.

#include <optional>

#include "core/ledger/ledger_data.hpp"

namespace greenroom {

[[nodiscard]] ticket_waiting waiting_event(const ledger_data& db, ticket_serial serial);
/// Adds the ratings that the queue's mode keeps of the ticket's players, if it keeps any.
void add_kept_ratings(const ledger_data& db, ticket_waiting& event, queue_id queue);

/// Of a public hall it has only those members who wait in the queue `listener`. A hall that has no
/// record is a private one that is being opened, or was not.
[[nodiscard]] hall_changed hall_event(const ledger_data& db, hall_id id, queue_id listener);
[[nodiscard]] bool is_starting(const ledger_data& db, const hall_record& hall);
[[nodiscard]] bool is_full(const ledger_data& db, const hall_record& hall);

/// For a match with backfill. Empty if it has no seat to offer.
[[nodiscard]] std::optional<match_has_room> room_in(const ledger_data& db, match_id id);
/// Those who play, and those whose claims on its seats are open.
[[nodiscard]] lineup roster_of(const ledger_data& db, match_id id);

}  // namespace greenroom
