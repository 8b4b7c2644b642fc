#pragma once

#include "actors/gateway/overview.hpp"
#include "node/metrics/exposition.hpp"

namespace greenroom {

/// Adds the figures that every node has alike, which are named `greenroom_cluster_` and
/// `greenroom_queue_`. Their labels come from the rules and the nodes' names, never from clients.
void expose_cluster(exposition& out, const overview& seen);

}  // namespace greenroom
