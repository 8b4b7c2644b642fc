#include "node/metrics/metrics.hpp"

#include "node/metrics/exposition.hpp"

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
  return std::move(out).text();
}

}  // namespace greenroom
