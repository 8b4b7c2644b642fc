#pragma once

// Random FlexMatch rule sets and arrivals. The same seed gives the same result.

#include <nlohmann/json.hpp>

#include "tools/simulate/trace.hpp"

namespace greenroom::flexmatch_test {

/// One that the importer should take exactly, with up to three teams. Its expansions only loosen,
/// and end within a minute. Now and then its rules contradict each other.
[[nodiscard]] nlohmann::json random_rule_set(int seed);

/// Enough solo players and pairs for a few matches under any valid rule set. Their attributes lie
/// around the defaults and constants that it names, and their pings are to `eu` and `us`. Tickets
/// arrive at whole seconds, and have an id but no mode.
[[nodiscard]] trace random_arrivals(const nlohmann::json& rule_set, int seed);

}  // namespace greenroom::flexmatch_test
