#include "core/ledger/membership.hpp"

#include <algorithm>
#include <utility>

#include "messages/overloaded.hpp"

namespace greenroom {

std::optional<incarnation> membership::apply(const member_change& change) {
  using ended = std::optional<incarnation>;
  return std::visit(overloaded{
                        [&](const admit_node& admitted) {
                          admit(admitted.node);
                          return ended{};
                        },
                        [&](const retire_node& retired) { return retire(retired.token); },
                        [&](const take_over& successor) {
                          admit(successor.node);
                          const node_token deposed =
                              std::exchange(sequencer_, successor.node.token);
                          return deposed == sequencer_ ? ended{} : retire(deposed);
                        },
                    },
                    change);
}

void membership::admit(const node_info& node) {
  for (cluster_member& member : members_) {
    if (member.node.token == node.token) {
      member.node = node;
      return;
    }
  }
  members_.push_back({.node = node, .id = next_id(last_incarnation_)});
}

std::optional<incarnation> membership::retire(node_token token) {
  const cluster_member* leaving = find(token);
  if (leaving == nullptr) return std::nullopt;
  const incarnation ended = leaving->id;
  std::erase_if(members_, [&](const cluster_member& member) { return member.id == ended; });
  return ended;
}

void membership::retire_all() {
  members_.clear();
  sequencer_ = {};
}

std::map<queue_name, queue_id> membership::set_queues(const std::vector<queue_name>& names) {
  std::map<queue_name, queue_id> known;
  for (std::uint32_t index = 0; placed_queue & queue : queues_) {
    known.emplace(queue.name, queue_id{index++});
    queue.in_force = false;
    hand_over(queue, incarnation{});
  }
  std::map<queue_name, queue_id> ids;
  for (const queue_name& name : names) {
    const auto [entry, is_new] = known.emplace(name, static_cast<queue_id>(queues_.size()));
    if (is_new) queues_.push_back({.name = name});
    queues_[number_of(entry->second)].in_force = true;
    ids.insert(*entry);
  }
  place_queues();
  return ids;
}

void membership::place_queues() {
  const bool all_drain = std::ranges::all_of(
      members_, [](const cluster_member& member) { return member.node.draining; });
  std::map<incarnation, std::size_t> load;
  for (const cluster_member& member : members_) {
    if (all_drain || !member.node.draining) load[member.id] = 0;
  }
  if (load.empty()) return;

  const auto lightest = [&] {
    return std::ranges::min_element(load, {}, [](const auto& entry) { return entry.second; });
  };
  const auto give_to_lightest = [&](placed_queue& queue) {
    const auto taker = lightest();
    ++taker->second;
    hand_over(queue, taker->first);
  };

  for (const placed_queue& queue : queues_) {
    if (load.contains(queue.owner)) ++load[queue.owner];
  }
  for (placed_queue& queue : queues_) {
    if (queue.in_force && !load.contains(queue.owner)) give_to_lightest(queue);
  }
  for (;;) {
    const auto heaviest =
        std::ranges::max_element(load, {}, [](const auto& entry) { return entry.second; });
    if (heaviest->second <= lightest()->second + 1) return;
    --heaviest->second;
    give_to_lightest(*std::ranges::find(queues_, heaviest->first, &placed_queue::owner));
  }
}

void membership::start_new_epoch(queue_id queue) {
  queues_.at(number_of(queue)).epoch = next_id(last_epoch_);
}

void membership::hand_over(placed_queue& queue, incarnation owner) {
  queue.owner = owner;
  queue.epoch = next_id(last_epoch_);
}

bool membership::take(const submission& offered) {
  const auto sender = std::ranges::find(members_, offered.sender, &cluster_member::id);
  if (sender == members_.end() || sender->next_sequence != offered.sequence) return false;
  ++sender->next_sequence;
  return true;
}

bool membership::is_current(queue_id id, queue_epoch epoch) const {
  return number_of(id) < queues_.size() && queue(id).in_force && queue(id).epoch == epoch;
}

const cluster_member* membership::find(node_token token) const {
  const auto found = std::ranges::find(
      members_, token, [](const cluster_member& member) { return member.node.token; });
  return found == members_.end() ? nullptr : &*found;
}

const cluster_member* membership::find(incarnation id) const {
  const auto found = std::ranges::find(members_, id, &cluster_member::id);
  return found == members_.end() ? nullptr : &*found;
}

}  // namespace greenroom
