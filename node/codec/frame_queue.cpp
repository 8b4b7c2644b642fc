#include "node/codec/frame_queue.hpp"

#include <utility>

#include "node/codec/writer.hpp"

namespace greenroom {

void frame_queue::add(encoding spoken, std::string_view message) {
  if (groups_.empty() || groups_.back().spoken != spoken ||
      groups_.back().messages.size() + message.size() > shared_frame_bytes) {
    groups_.push_back({.spoken = spoken});
  }
  ++groups_.back().count;
  groups_.back().messages += message;
  bytes_ += message.size();
}

std::optional<socket_frame> frame_queue::next_frame() {
  if (groups_.empty()) return std::nullopt;
  group first = std::move(groups_.front());
  groups_.pop_front();
  bytes_ -= first.messages.size();

  std::string header;
  if (first.count > 1) writer{header}.list_of(first.count);
  std::string& packed = first.messages.insert(0, header);
  return socket_frame{first.spoken,
                      first.spoken == encoding::json ? to_json(packed) : std::move(packed)};
}

}  // namespace greenroom
