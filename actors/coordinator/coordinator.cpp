#include "actors/coordinator/coordinator.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

/// How long a claim stands if its coordinator neither commits nor releases it.
constexpr duration claim_hold = 10s;

constexpr duration first_retry = 100ms;
constexpr duration starting_poll = 1s;

allocation_failure failure_of(allocation::verdict last) {
  using enum allocation::verdict;
  if (last == starting) return allocation_failure::overdue;
  if (last == no_server || last == contended) return allocation_failure::none_free;
  if (last == unanswered) return allocation_failure::unanswered;
  return last == garbled ? allocation_failure::garbled : allocation_failure::failed;
}

}  // namespace

void coordinator::heard(const placement& present) {
  if (std::exchange(member_, present.member) != present.member) {
    last_match_ = id_run_start<match_id>(present.entropy);
  }
  std::map<queue_id, owned_queue> kept;
  for (const queue_assignment& queue : present.queues) {
    owned_queue* known = owned_queue_for(queue.id, queue.epoch);
    kept.emplace(queue.id,
                 known != nullptr
                     ? std::move(*known)
                     : owned_queue{queue, queue.mode().allocator_in(queue.name.region),
                                   queue.mode().ready_check > duration::zero(),
                                   queue.mode().allocators.size() == queue.mode().regions.size()});
  }
  owned_queues_ = std::move(kept);

  std::vector<match_id> orphans;
  for (const auto& [match, each] : allocations_) {
    if (owned_queue_for(each.queue, each.epoch) == nullptr) orphans.push_back(match);
  }
  for (const match_id match : orphans) drop(match);
  if (member_ == incarnation{}) return;
  for (commit_match& lost : std::exchange(lost_commits_, {}))
    output_.commands.emplace_back(std::move(lost));
}

void coordinator::heard(const server_needs& needs) {
  for (const match_id match : needs.ceased) drop(match);
  for (const auto& [queue, match, is_inherited] : needs.begun) {
    owned_queue& at = owned_queues_.at(queue);
    const auto [entry, is_new] = allocations_.try_emplace(
        match->id, pending_allocation{queue, at.queue.epoch, match, is_inherited});
    pending_allocation& wanted = entry->second;
    if (is_new) {
      at.line.push_back(match->id);
    } else if (wanted.at == pending_allocation::stage::calling && wanted.epoch != at.queue.epoch) {
      // The queue has come back to this node while a call of its last stay is still open.
      // Whoever had it meanwhile may have called too.
      wanted.may_have_server = true;
      wanted.epoch = at.queue.epoch;
      wanted.is_wanted = true;
      ++at.being_served;
    }
  }
}

void coordinator::propose(proposal proposed, local_time now) {
  owned_queue* at = owned_queue_for(proposed.queue, proposed.epoch);
  if (at == nullptr) return;
  if (at->allocator == nullptr || proposed.backfill) return claim(*at, std::move(proposed));
  at->held.push_back(std::move(proposed));
  serve(*at, now);
}

void coordinator::claim(const owned_queue& from, proposal proposed) {
  const match_id match = next_id(last_match_);
  const bool may_need_no_server = proposed.backfill || !from.has_servers_everywhere;
  output_.commands.emplace_back(claim_tickets{match, std::move(proposed), claim_hold});
  // The commit does nothing if the claim was refused, or is for a region that has an allocator.
  if (may_need_no_server && !from.has_ready_check)
    output_.commands.emplace_back(commit_match{match});
}

void coordinator::settled(command asked, const outcome& result, local_time now) {
  if (auto* claimed = std::get_if<claim_tickets>(&asked)) {
    invariant(result.refused != refusal::invalid_request, "a proposal is well formed");
    proposal& proposed = claimed->proposed;
    owned_queue* at = owned_queue_for(proposed.queue, proposed.epoch);
    if (at != nullptr && at->allocator != nullptr && !proposed.backfill) {
      --at->claims_in_flight;
      if (result.refused) at->pace.probe_was_stale(now);
    }
    if (result.refused) output_.returned.push_back(std::move(proposed));
  } else if (auto* commit = std::get_if<commit_match>(&asked)) {
    if (!commit->server) return;
    // Its server must be published or reported, and a commit is safe to repeat.
    if (result.refused == refusal::unavailable) {
      commit->is_resent = true;
      return lost_commits_.push_back(std::move(*commit));
    }
    if (result.refused) {
      spdlog::info("Match {} fell through while its server was allocated",
                   to_string(commit->match));
    }
    allocations_.erase(commit->match);
  } else {
    allocations_.erase(std::get<release_claim>(asked).match);
  }
}

void coordinator::answered(match_id match, allocation result, local_time now) {
  using enum allocation::verdict;
  pending_allocation& served = allocations_.at(match);
  owned_queue* at = owned_queue_for(served.queue, served.epoch);
  served.may_have_server |=
      result.is == starting || result.is == garbled || result.is == unanswered;
  if (result.is == allocated) {
    if (at != nullptr) at->pace.succeeded();
    return finish(match, served, std::move(result));
  }
  if (at == nullptr) {
    // The queue's new owner finishes it, and knows that a call may have been made.
    allocations_.erase(match);
    return;
  }

  const bool goes_on =
      result.is == starting
          ? now < served.since + at->allocator->start_timeout
          : (result.is == unanswered || result.is == contended) && ++served.tries < most_tries;
  if (goes_on && served.is_wanted) {
    served.at = pending_allocation::stage::pausing;
    pauses_.emplace(
        now + (result.is == starting ? starting_poll : first_retry * (1 << served.tries) / 2),
        match);
    return;
  }
  if (!goes_on) {
    // While many calls fail for one cause, the first and each probe say it for all.
    const bool is_news = !at->pace.is_on() || at->being_served == 1;
    spdlog::log(is_news ? spdlog::level::warn : spdlog::level::debug,
                "No server for match {} of {} in {}: {}", to_string(match), at->queue.name.mode,
                at->queue.name.region,
                result.is == starting ? "it did not start in time" : result.cause);
    at->pace.failed(result.is == no_server, now);
  }
  finish(match, served, std::move(result));
}

void coordinator::call(pending_allocation& wanted, const owned_queue& at) {
  wanted.at = pending_allocation::stage::calling;
  wanted.is_idempotent = at.allocator->kind == allocator_kind::webhook;
  output_.calls.push_back({*at.allocator, wanted.match});
}

void coordinator::finish(match_id match, pending_allocation& served, allocation result) {
  if (owned_queue* at = owned_queue_for(served.queue, served.epoch)) --at->being_served;
  served.at = pending_allocation::stage::reporting;
  if (result.is == allocation::verdict::allocated) {
    output_.commands.emplace_back(commit_match{match, std::move(result.server), served.queue,
                                               served.may_have_server && !served.is_idempotent});
  } else {
    output_.commands.emplace_back(release_claim{match, served.may_have_server, served.queue,
                                                served.epoch, failure_of(result.is)});
  }
}

void coordinator::drop(match_id match) {
  const auto found = allocations_.find(match);
  if (found == allocations_.end()) return;
  pending_allocation& dropped = found->second;
  dropped.is_wanted = false;
  if (dropped.at == pending_allocation::stage::calling ||
      dropped.at == pending_allocation::stage::reporting)
    return;
  owned_queue* at = owned_queue_for(dropped.queue, dropped.epoch);
  if (at != nullptr && dropped.at == pending_allocation::stage::pausing) --at->being_served;
  if (at != nullptr && dropped.at == pending_allocation::stage::in_line)
    std::erase(at->line, match);
  allocations_.erase(found);
}

void coordinator::serve(owned_queue& at, local_time now) {
  const std::size_t most = at.allocator->max_calls;
  for (; !at.line.empty() && at.being_served < most; at.line.pop_front()) {
    ++at.being_served;
    pending_allocation& next = allocations_.at(at.line.front());
    next.since = now;
    call(next, at);
  }
  while (!at.held.empty() && at.being_served + at.claims_in_flight < most && at.pace.admits(now)) {
    at.pace.admitted(now);
    ++at.claims_in_flight;
    claim(at, std::move(at.held.front()));
    at.held.pop_front();
  }
}

void coordinator::return_held(owned_queue& at) {
  // A hall's start keeps its place here, because nothing would propose it again.
  std::deque<proposal> starts;
  for (proposal& proposed : at.held) {
    if (proposed.hall) {
      starts.push_back(std::move(proposed));
    } else {
      output_.returned.push_back(std::move(proposed));
    }
  }
  at.held = std::move(starts);
}

local_time coordinator::step(local_time now) {
  while (!pauses_.empty() && pauses_.begin()->first <= now) {
    const auto paused = allocations_.find(pauses_.extract(pauses_.begin()).value().second);
    if (paused == allocations_.end() || paused->second.at != pending_allocation::stage::pausing)
      continue;
    call(paused->second, owned_queues_.at(paused->second.queue));
  }

  local_time due = pauses_.empty() ? not_due : pauses_.begin()->first;
  for (auto& [id, at] : owned_queues_) {
    if (at.allocator == nullptr) continue;
    // What is held goes stale as its tickets leave, so its queue gets to search again.
    if (now >= at.held_until) return_held(at);
    serve(at, now);
    if (at.held.empty()) {
      at.held_until = not_due;
    } else if (!at.pace.admits(now)) {
      at.held_until = at.pace.next_probe();
    } else if (at.held_until == not_due || now >= at.held_until) {
      at.held_until = now + back_off::longest_pause;
    }
    due = std::min(due, at.held_until);
  }
  return due;
}

coordinator::owned_queue* coordinator::owned_queue_for(queue_id queue, queue_epoch epoch) {
  const auto found = owned_queues_.find(queue);
  return found != owned_queues_.end() && found->second.queue.epoch == epoch ? &found->second
                                                                            : nullptr;
}

}  // namespace greenroom
