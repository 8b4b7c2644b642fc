#include "core/matching/explain/queue_explainer.hpp"

namespace greenroom {
namespace {

constexpr std::size_t surveyed_to_explain = 256;
constexpr std::size_t surveyed_on_timeout = 32;
constexpr std::int64_t work_on_timeouts_a_second = 500'000;

}  // namespace

void queue_explainer::look_around(diagnosis& found, const waiter& subject,
                                  std::size_t limit) const {
  found.look_at(*subject.home, limit);
  std::size_t pools_left = waiting_room::idle_pools_kept + limit;
  for (const auto& [key, other] : room_.pools()) {
    if (pools_left-- == 0) break;
    if (&other != subject.home) found.look_at(other, limit);
  }
  for (const ticket_serial serial : timed_out_) {
    const waiter* other = room_.find(serial);
    if (other == nullptr || other->expires <= subject.since) continue;
    // Those who time out together were there until the end.
    found.recall(*other, other->expires >= subject.expires ? never : other->expires - 1ms);
  }
  room_.gone().for_each_after(subject.since, [&](const waiter& gone, cluster_time left_at) {
    found.recall(gone, std::min(left_at, gone.expires - 1ms));
  });
}

explanation queue_explainer::explain(const waiter& subject, cluster_time now) const {
  const match_search search{mode_, seats_, rules_, *subject.home,
                            std::min(now, subject.expires - 1ms)};
  diagnosis found{search, parts_, subject};
  look_around(found, subject, surveyed_to_explain);
  return found.explain();
}

queue_explainer::timeout queue_explainer::time_out(const waiter& subject) {
  if (subject.expires >= second_began_ + 1s) {
    second_began_ = subject.expires;
    work_this_second_ = 0;
  }
  const match_search search{mode_, seats_, rules_, *subject.home, subject.expires - 1ms};
  diagnosis found{search, parts_, subject};
  look_around(found, subject, surveyed_on_timeout);
  std::string message = found.reason(work_this_second_ < work_on_timeouts_a_second);
  work_this_second_ += found.work();

  if (timed_out_.size() == surveyed_on_timeout) timed_out_.pop_front();
  timed_out_.push_back(subject.serial);
  return {{"timeout", std::move(message)}, found.work()};
}

}  // namespace greenroom
