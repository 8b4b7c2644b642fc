#include "node/api/switchboard.hpp"

#include <utility>

namespace greenroom {

switchboard::switchboard(access_policy access, std::function<void()> flush_soon)
    : access_{std::move(access)}, flush_soon_{std::move(flush_soon)} {}

void switchboard::flush() {
  if (gateway_ != nullptr && !calls_.empty()) gateway_->called(std::exchange(calls_, {}));
}

void switchboard::deliver(const std::vector<delivery>& deliveries) {
  for (const delivery& each : deliveries) {
    if (const auto found = sessions_.find(each.client); found != sessions_.end()) {
      found->second->take(each);
    }
  }
}

client_session::client_session(switchboard& board)
    : board_{board}, id_{next_id(board.last_client_)} {
  board_.sessions_.emplace(id_, this);
}

client_session::~client_session() {
  board_.sessions_.erase(id_);
  if (calls_made_ == 0 || board_.gateway_ == nullptr) return;
  // A call that reached the gateway after this news would never be freed.
  board_.flush();
  board_.gateway_->gone(id_);
}

std::uint64_t client_session::call(api::operation operation) {
  if (board_.calls_.empty()) board_.flush_soon_();
  board_.calls_.push_back({id_, ++calls_made_, std::move(operation)});
  return calls_made_;
}

}  // namespace greenroom
