#include "actors/gateway/ledger_calls.hpp"

#include <algorithm>
#include <utility>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

/// A look for overdue calls walks all that are pending.
constexpr duration between_looks_for_overdue = 100ms;

/// Null for what history cannot answer.
std::shared_ptr<const history_question> question_for(const api::query& query) {
  const auto about = [](auto asked) {
    return std::make_shared<const history_question>(history_question{std::move(asked)});
  };
  if (const auto* read = std::get_if<api::read>(&query);
      read != nullptr && read->what.is == subject::kind::match) {
    const std::optional<match_id> id = parse_match_id(read->what.id);
    return id ? about(*id) : nullptr;
  }
  if (const auto* feed = std::get_if<api::read_events>(&query))
    return feed->after ? about(*feed) : nullptr;
  const auto* past = std::get_if<api::read_history>(&query);
  return past != nullptr ? about(*past) : nullptr;
}

}  // namespace

void ledger_calls::write(command&& asked, pending_call&& purpose) {
  count(purpose);
  writes_out_.push_back(std::move(asked));
  writes_.push_back(std::move(purpose));
}

void ledger_calls::read(ledger_query query, pending_call purpose) {
  if (const auto* asked = std::get_if<api::query>(&query))
    purpose.for_history = question_for(*asked);
  count(purpose);
  reads_out_.push_back(std::move(query));
  reads_.push_back(std::move(purpose));
}

void ledger_calls::await_ruling(hall_request_id request, pending_call&& purpose) {
  with_halls_.emplace(request, std::move(purpose));
}

std::optional<pending_call> ledger_calls::take_ruled(hall_request_id request) {
  auto waiting = with_halls_.extract(request);
  return waiting ? std::optional{std::move(waiting.mapped())} : std::nullopt;
}

std::optional<pending_call> ledger_calls::take_unruled(local_time by) {
  if (with_halls_.empty() || with_halls_.begin()->second.until > by) return std::nullopt;
  return take_ruled(with_halls_.begin()->first);
}

local_time ledger_calls::next_due() const {
  return std::min(look_for_overdue_at_,
                  with_halls_.empty() ? not_due : with_halls_.begin()->second.until);
}

bool ledger_calls::close(const pending_call& purpose) {
  if (!purpose.is_own) --in_flight_;
  return purpose.from && uncount(purpose.from->client);
}

std::vector<caller> ledger_calls::take_callers(local_time by) {
  std::vector<caller> callers;
  if (by < look_for_overdue_at_) return callers;
  local_time soonest = not_due;
  const auto look_at = [&](pending_call& purpose) {
    if (!purpose.from) return;
    if (purpose.answer_by > by) {
      soonest = std::min(soonest, purpose.answer_by);
    } else if (const caller from = *std::exchange(purpose.from, std::nullopt);
               uncount(from.client)) {
      callers.push_back(from);
    }
  };
  std::ranges::for_each(writes_, look_at);
  std::ranges::for_each(reads_, look_at);
  for (auto& [request, purpose] : with_halls_) look_at(purpose);
  look_for_overdue_at_ =
      soonest == not_due ? not_due : std::max<local_time>(soonest, by + between_looks_for_overdue);
  return callers;
}

void ledger_calls::count(pending_call& purpose) {
  purpose.is_own = !purpose.from;
  if (purpose.is_own) return;
  look_for_overdue_at_ = std::min(look_for_overdue_at_, purpose.answer_by);
  ++in_flight_;
  ++pending_of_[purpose.from->client];
}

bool ledger_calls::uncount(client_id client) {
  const auto pending = pending_of_.find(client);
  if (pending == pending_of_.end()) return false;
  if (--pending->second == 0) pending_of_.erase(pending);
  return true;
}

pending_call ledger_calls::take_first(std::deque<pending_call>& pending) {
  invariant(!pending.empty(), "the ledger answers only what it was asked");
  pending_call purpose = std::move(pending.front());
  pending.pop_front();
  return purpose;
}

}  // namespace greenroom
