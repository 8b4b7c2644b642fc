#pragma once

#include "core/ledger/transitions/transitions.hpp"

namespace greenroom {

/// Refuses a match that is unknown or still forming.
[[nodiscard]] outcome check_has_begun(const ledger_data& db, match_id id);

}  // namespace greenroom
