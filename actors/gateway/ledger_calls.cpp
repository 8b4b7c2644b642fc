#include "actors/gateway/ledger_calls.hpp"

#include <utility>

#include "core/invariant.hpp"

namespace greenroom {
namespace {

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
  if (with_halls_.empty() || next_due() > by) return std::nullopt;
  return take_ruled(with_halls_.begin()->first);
}

local_time ledger_calls::next_due() const {
  return with_halls_.empty() ? not_due : with_halls_.begin()->second.until;
}

bool ledger_calls::close(const pending_call& purpose) {
  if (!purpose.is_own) --in_flight_;
  return purpose.from && uncount(purpose.from->client);
}

std::vector<caller> ledger_calls::take_callers() {
  std::vector<caller> callers;
  for (std::deque<pending_call>* pending : {&writes_, &reads_}) {
    for (pending_call& purpose : *pending) {
      const std::optional<caller> from = std::exchange(purpose.from, std::nullopt);
      if (from && uncount(from->client)) callers.push_back(*from);
    }
  }
  return callers;
}

void ledger_calls::count(pending_call& purpose) {
  purpose.is_own = !purpose.from;
  if (purpose.is_own) return;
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
