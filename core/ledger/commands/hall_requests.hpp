// A command that needs a hall's ruling is checked twice: when it comes, and again with the ruling.
#pragma once

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {

// Each gives the outcome of a repeat, or a refusal that needs no ruling. None changes anything.

[[nodiscard]] std::optional<outcome> early_answer(const ledger_data& db,
                                                  const create_ticket& asked);
[[nodiscard]] std::optional<outcome> early_answer(const ledger_data& db, const start_round& asked);
[[nodiscard]] std::optional<outcome> early_answer(const ledger_data& db,
                                                  const change_hall_member& asked);

[[nodiscard]] inline std::optional<outcome> answer_without_hall(const ledger_data& db,
                                                                const hall_command& asked) {
  return std::visit([&](const auto& held) { return early_answer(db, held); }, asked);
}

/// The last step of a `create_ticket` with an `entry`: it finds the hall by its code, or draws an
/// id for a new one, and asks that hall. See `try_code` for a wrong code.
[[nodiscard]] outcome enter_private_hall(ledger_data& db, const create_ticket& asked);

/// Refuses a ticket for a queue that is closed, or for a mode that one of its players is banned
/// from.
[[nodiscard]] outcome check_way_into(const ledger_data& db, const create_ticket& asked,
                                     queue_id queue);

/// For a mode with `one_match_at_a_time`. A member can come back to the hall that keeps their seat.
[[nodiscard]] outcome check_not_playing(const ledger_data& db,
                                        std::span<const std::string_view> players, hall_id joining);

/// Tells the node whose client waits.
void report_decision(ledger_data& db, hall_request_id id, hall_request_record request,
                     const outcome& result, std::optional<hall_objection> objection = {});

/// Why these members cannot share a hall of the mode, if they cannot.
[[nodiscard]] std::optional<refusal> check_seats(const std::vector<hall_member>& members,
                                                 const mode_rules& mode);

/// Whether each player of its tickets has one place, nobody else has any, and ratings are finite.
[[nodiscard]] bool is_sound_lineup(const ledger_data& db, const lineup& players);

/// Asks the hall, once it has ruled on those before. Refuses if too many wait for it.
outcome pass_to_hall(ledger_data& db, hall_id id, queue_id queue, hall_command asked);

}  // namespace greenroom
