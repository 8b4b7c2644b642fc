#include "node/metrics/metrics.hpp"

#include <algorithm>

#include "node/metrics/cluster_metrics.hpp"

namespace greenroom {

std::string metrics_text(const node_meters& meters, const health_view& health,
                         const overview* cluster) {
  exposition out;
  out.gauge("greenroom_node_ready", "1 if caught up, able to write and not draining.")
      .add(health.ready ? 1 : 0);
  out.gauge("greenroom_node_draining", "1 if it is draining.").add(health.draining ? 1 : 0);
  out.gauge("greenroom_node_sees_cluster", "1 if this scrape has the cluster's figures.")
      .add(cluster != nullptr ? 1 : 0);
  meters.expose(out);
  if (cluster != nullptr) {
    const cluster_view& seen = cluster->cluster;
    out.gauge("greenroom_node_is_sequencer", "1 if it is the sequencer.")
        .add(seen.sequencer == cluster->node ? 1 : 0);
    out.gauge("greenroom_node_queues", "Queues that it owns.")
        .add(static_cast<double>(
            std::ranges::count(seen.queues, cluster->node, &cluster_view::queue::node)));
    expose_cluster(out, *cluster);
  }
  return std::move(out).text();
}

}  // namespace greenroom
