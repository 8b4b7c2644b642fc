#include "node/net/delivery_box.hpp"

#include <utility>

namespace greenroom {

bool delivery_box::put(std::vector<delivery> deliveries) {
  const std::scoped_lock held{lock_};
  if (waiting_.empty()) {
    waiting_ = std::move(deliveries);
    return true;
  }
  const bool full = waiting_.size() >= room;
  for (delivery& each : deliveries) {
    if (full && !each.reply_to) {
      if (!dismissed_.insert(each.client).second) continue;
      each.view = error_view{refusal::overloaded, "this node has fallen behind with its pushes"};
    }
    waiting_.push_back(std::move(each));
  }
  return false;
}

std::vector<delivery> delivery_box::take() {
  const std::scoped_lock held{lock_};
  dismissed_.clear();
  return std::exchange(waiting_, {});
}

}  // namespace greenroom
