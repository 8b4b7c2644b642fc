#pragma once

#include <string>
#include <string_view>

#include "actors/ports/clients.hpp"
#include "node/metrics/node_meters.hpp"

namespace greenroom {

inline constexpr std::string_view metrics_content_type = "text/plain; version=0.0.4; charset=utf-8";

/// The body of /metrics. `cluster` is null if the node could not read the ledger; the node's own
/// figures are then all that it has.
[[nodiscard]] std::string metrics_text(const node_meters& meters, const health_view& health,
                                       const overview* cluster);

}  // namespace greenroom
