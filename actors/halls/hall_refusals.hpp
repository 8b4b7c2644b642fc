#pragma once

#include "core/ledger/ledger.hpp"

namespace greenroom {

[[nodiscard]] error_view no_such_hall();

/// Tells a client why the ledger refused a command on a hall. A hall words its own refusals.
[[nodiscard]] error_view describe_hall_refusal(const ledger& copy, const command& asked,
                                               const outcome& result);

}  // namespace greenroom
