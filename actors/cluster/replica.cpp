#include "actors/cluster/replica.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/cluster/timing.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

/// More than this behind a gap are left for the journal to give.
constexpr std::size_t most_batches_ahead = 1024;

}  // namespace

void replica::offer(batch&& durable, local_time now) {
  head_ = std::max(head_, durable.position);
  const bool is_next = durable.position == position() + 1;
  if (is_next || (durable.position > position() && ahead_.size() < most_batches_ahead)) {
    const journal_position at = durable.position;
    ahead_.try_emplace(at, std::move(durable));
  }
  apply_what_follows(now);
}

void replica::apply_what_follows(local_time now) {
  while (needs_ == need::nothing && ahead_.contains(position() + 1)) {
    const batch next = std::move(ahead_.extract(position() + 1).mapped());
    if (!recent_marks_.agree_with(next.checkpoint)) {
      const std::string what = fmt::format(
          "This node's ledger differs from the sequencer's at batch {}", next.checkpoint.position);
      needs_ = need::load_to_compare;
      if (std::exchange(has_differed_, true)) return world_.fail(what + ", even after a reload");
      return spdlog::error("{}; reloading it", what);
    }

    std::vector<submission_outcomes> results;
    try {
      results = ledger_->apply(next);
    } catch (const broken_invariant& error) {
      throw broken_invariant{fmt::format("{}, in batch {}", error.what(), next.position)};
    } catch (const unknown_field& error) {
      needs_ = need::load_to_compare;
      return world_.fail(fmt::format("the journal's batch {} is from a newer Greenroom: {}",
                                     next.position, error.what()));
    }
    recent_marks_.add(ledger_->mark());
    advanced_at_ = now;
    quiet_since_.reset();
    world_.applied(next, std::move(results), ledger_->take_changes());
  }

  while (needs_ == need::nothing && !heads_to_reach_.empty() &&
         heads_to_reach_.front().head <= position()) {
    passed_ = heads_to_reach_.front().by;
    heads_to_reach_.pop_front();
  }
}

void replica::finish_read(read_result result, local_time now) {
  if (!succeeded(result.failure, now)) return;
  if (result.head + 1 < result.first) {
    return world_.fail(
        fmt::format("The journal ends at batch {}, but this node has applied batch {}. Start every "
                    "node again after a journal is restored or replaced",
                    result.head, result.first - 1));
  }

  head_ = std::max(head_, result.head);
  heads_to_reach_.push_back({started_, result.head});
  if (result.batches.empty() && result.head >= result.first && position() < result.first) {
    needs_ = need::load_past_trim;
  }
  for (batch& durable : result.batches) offer(std::move(durable), now);
  apply_what_follows(now);

  read_at_ = now;
  if (result.head == position() && !quiet_since_) quiet_since_ = now;
}

void replica::finish_load(load_result result, local_time now) {
  if (!succeeded(result.failure, now)) return;
  const journal_position loaded_at = result.loaded->mark().position;
  if (needs_ == need::load_past_trim && loaded_at <= position()) {
    return world_.fail(fmt::format(
        "The journal is damaged: batch {} is missing, and no snapshot covers it", position() + 1));
  }
  if (loaded_at > 0) spdlog::info("Loaded snapshot {}", loaded_at);

  ledger_ = std::move(result.loaded);
  needs_ = need::nothing;
  recent_marks_ = {};
  ahead_.clear();
  quiet_since_.reset();
  raise_barrier();
  world_.replaced();
}

bool replica::succeeded(const std::optional<journal_failure>& failure, local_time now) {
  calling_ = false;
  if (!failure) {
    if (!std::exchange(trouble_, {}).empty()) spdlog::info("The journal can be read again");
    return true;
  }
  if (failure->is_final) {
    world_.fail(failure->message);
  } else if (trouble_.empty()) {
    spdlog::warn("Cannot read the journal, and will keep trying: {}", failure->message);
  }
  trouble_ = failure->message;
  retry_at_ = now + timing::journal_retry;
  failed_ = started_;
  quiet_since_.reset();
  raise_barrier();
  return false;
}

local_time replica::step(local_time now) {
  if (calling_) return not_due;
  const local_time wanted = is_current() && raised_ == started_
                                ? std::max(advanced_at_ + timing::silence, read_at_ + timing::poll)
                                : now;
  if (const local_time due = std::max(wanted, retry_at_); now < due) return due;

  calling_ = true;
  if (needs_ == need::nothing) {
    raised_ = ++started_;
    world_.read_journal(position() + 1);
  } else {
    world_.load_snapshot();
  }
  return not_due;
}

replica::barrier replica::raise_barrier() {
  return raised_ = started_ + 1;
}

bool replica::is_current() const {
  return needs_ == need::nothing && passed_ > 0 && position() >= head_;
}

duration replica::quiet_for() const {
  return quiet_since_ ? std::chrono::floor<duration>(read_at_ - *quiet_since_) : duration::zero();
}

}  // namespace greenroom
