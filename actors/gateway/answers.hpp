#pragma once

// Puts what the ledger knows in the form that clients are told. This runs beside the ledger.

#include <vector>

#include "actors/gateway/ledger_news.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

class overview_recorder;

[[nodiscard]] client_view answer(const ledger& copy, const overview_recorder& history,
                                 const ledger_query& query);

/// Call it before the ledger applies the batch after the command's.
[[nodiscard]] write_answer answer(const ledger& copy, const command& asked, const outcome& result);

[[nodiscard]] write_answer answer(const ledger& copy, const decided_request& decided);

[[nodiscard]] bool is_refusal(const client_view& seen, refusal why);

/// The answer when there is no truthful one.
[[nodiscard]] error_view unavailable(const std::string& cause);
/// The same where only history is at fault, so that clients stay at the node.
[[nodiscard]] error_view history_unavailable(const std::string& cause);

}  // namespace greenroom
