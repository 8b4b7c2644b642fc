#include "call_table.hpp"

#include <algorithm>
#include <utility>

#include "packing.hpp"

namespace greenroom::client {

void call_table::open(std::string_view op, std::string_view body, continuation after,
                      clock::time_point now) {
  if (free_.empty()) {
    free_.push_back(static_cast<number>(slots_.size()));
    slots_.emplace_back();
  }
  const number which = free_.back();
  free_.pop_back();
  slots_[which].order = opened_++;

  open_call& call = slots_[which].call;
  call.message.clear();
  object_packer{call.message}.add("id", which).add("op", op).key("body") += body;
  call.after = std::move(after);
  call.tries = {.asked = now};
  put_back(which);
}

void call_table::close(number which) {
  slots_[which].at = stage::free;
  free_.push_back(which);
}

const open_call* call_table::first_in_line() const {
  return line_.empty() ? nullptr : &slots_[line_.front()].call;
}

call_table::number call_table::send(clock::time_point now) {
  const number which = line_.front();
  slot& first = slots_[which];
  line_.pop_front();
  first.at = stage::sent;
  first.call.tries.last_sent = now;
  ++first.call.tries.count;
  return which;
}

bool call_table::is_sent(std::uint64_t which) const {
  return which < slots_.size() && slots_[which].at == stage::sent;
}

void call_table::put_back(number which) {
  slots_[which].at = stage::in_line;
  line_.push_back(which);
}

std::vector<call_table::number> call_table::recall() {
  line_.clear();
  std::vector<number> all;
  all.reserve(size());
  for (number which = 0; which < slots_.size(); ++which) {
    if (slots_[which].at != stage::free) all.push_back(which);
  }
  std::ranges::sort(all, {}, [this](number which) { return slots_[which].order; });
  return all;
}

call_table::number call_table::oldest_sent() const {
  const auto oldest = std::ranges::min_element(slots_, {}, [](const slot& one) {
    return std::pair{one.at != stage::sent, one.order};
  });
  return static_cast<number>(oldest - slots_.begin());
}

}  // namespace greenroom::client
