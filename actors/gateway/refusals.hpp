#pragma once

// The sentences that go with the ledger's refusals. Those about halls and parties have files of
// their own.

#include "actors/ports/clients.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

[[nodiscard]] error_view describe_refusal(const ledger& copy, const command& asked,
                                          const outcome& result);

[[nodiscard]] error_view ticket_id_in_use(std::string_view id);
/// Blames the mode, or if there is such a mode the region.
[[nodiscard]] error_view no_such_queue(const ledger& copy, const std::string& mode);
[[nodiscard]] error_view no_such_ticket();
[[nodiscard]] error_view no_such_match();
[[nodiscard]] error_view result_refusal(refusal why, const report_result& asked,
                                        const match_view& match);
[[nodiscard]] error_view journal_is_full();
[[nodiscard]] error_view keeps_no_ratings(const std::string& mode);

}  // namespace greenroom
