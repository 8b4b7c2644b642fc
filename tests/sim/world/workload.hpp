#pragma once

#include <string>
#include <vector>

#include "messages/rules.hpp"
#include "messages/ticket.hpp"
#include "tests/sim/world/agenda.hpp"

namespace greenroom {

/// The modes of a random run. The `stricter` rules forbid most of the matches that the others make.
/// With `backfill_asks`, the mode that has backfill has a ready check too.
[[nodiscard]] rulebook workload_rules(bool stricter, bool backfill_asks);

/// A ticket for one of those modes. Players come from a small pool, so they meet again, and are
/// often still busy.
[[nodiscard]] ticket_request random_ticket(agenda& chance, const std::string& id);

[[nodiscard]] std::string random_player(agenda& chance);

/// Up to three of a few idols, one of which is the favourite of many.
[[nodiscard]] std::vector<std::string> random_idols(agenda& chance);

/// Any two of these suit each other.
[[nodiscard]] ticket_request probe_ticket(const std::string& id);

}  // namespace greenroom
