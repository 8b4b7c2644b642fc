#include "actors/gateway/overview_history.hpp"

#include "core/ledger/ledger.hpp"

namespace greenroom {

void overview_history::follow(const ledger& copy, bool placement_changed, bool is_current) {
  if (placement_changed) note_departures(copy);
  if (!is_current || copy.now() < next_moment_) return;

  next_moment_ = copy.now() - copy.now().time_since_epoch() % interval + interval;
  const auto quality = copy.view_quality();
  moments_.push_back(std::make_shared<cluster_moment>(view_moment(copy, *quality)));
  const cluster_time oldest = copy.now() - kept_for;
  while (moments_.front()->time < oldest) moments_.pop_front();
}

void overview_history::note_departures(const ledger& copy) {
  for (const cluster_member& was : std::exchange(members_, copy.nodes().members())) {
    if (copy.nodes().find(was.id) != nullptr) continue;
    departures_.push_back({copy.now(), was.node.name, was.node.draining});
    if (departures_.size() > most_departures) departures_.pop_front();
  }
}

std::shared_ptr<const overview> overview_history::view(
    const ledger& copy, std::optional<cluster_time> history_after) const {
  auto seen = std::make_shared<overview>(view_overview(copy));
  seen->node = node_;
  for (const node_departure& departure : departures_) {
    if (departure.time >= copy.now() - kept_for) seen->departures.push_back(departure);
  }
  std::size_t pulses = 0;
  for (const auto& moment : moments_) {
    if (moment->time <= history_after.value_or(never) || pulses >= pulses_per_answer) continue;
    seen->history.push_back(moment);
    pulses += moment->queues.size();
  }
  return seen;
}

}  // namespace greenroom
