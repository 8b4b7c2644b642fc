#include "actors/gateway/history_calls.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/privacy.hpp"

namespace greenroom {
namespace {

constexpr duration between_questions = 25ms;
/// After this long, what history has is the answer.
constexpr duration patience_with_the_writer = 2s;
constexpr duration patience_with_history = 4s;

}  // namespace

history_answer ask_history(history_store& store, const history_question& question) {
  try {
    return store.answer(question);
  } catch (const std::exception& error) {
    spdlog::debug("Cannot read history: {}", error.what());
    return {history_unavailable("its database cannot be read")};
  }
}

void history_calls::add(call asked, local_time now) {
  if (waiting_.size() >= most_waiting)
    return reply(asked,
                 error_view{refusal::overloaded, "Too many calls wait for history at this node."});
  asked.answer_by = std::min<local_time>(asked.answer_by, now + patience_with_history);
  waiting_.push_back({std::move(asked), now, now});
}

std::optional<history_question> history_calls::take_question(local_time now) {
  if (is_asking_) return std::nullopt;
  const auto next = std::ranges::min_element(waiting_, {}, &waiting_call::ask_at);
  if (next == waiting_.end() || next->ask_at > now) return std::nullopt;
  is_asking_ = true;
  const waiting_call& taken = asked_.emplace(std::move(*next));
  waiting_.erase(next);
  return taken.question;
}

std::optional<history_calls::call> history_calls::answered(const history_answer& answer,
                                                           local_time now) {
  is_asking_ = false;
  std::optional<waiting_call> asked = std::exchange(asked_, std::nullopt);
  if (!asked || answer.first) return asked;
  if (answer.is_final || now >= asked->came + patience_with_the_writer) {
    reply(*asked, answer.view);
  } else {
    asked->ask_at = now + between_questions;
    const auto place = std::ranges::upper_bound(waiting_, asked->came, {}, &waiting_call::came);
    waiting_.insert(place, *std::move(asked));
  }
  return std::nullopt;
}

void history_calls::step(local_time now) {
  const auto give_up_on = [&](const waiting_call& one) {
    const bool is_overdue = now >= one.answer_by;
    if (is_overdue) reply(one, history_unavailable("its database is too slow"));
    return is_overdue;
  };
  if (asked_ && give_up_on(*asked_)) asked_.reset();
  std::erase_if(waiting_, give_up_on);
}

local_time history_calls::next_due() const {
  local_time due = asked_ ? asked_->answer_by : not_due;
  for (const waiting_call& one : waiting_)
    due = std::min({due, one.answer_by, is_asking_ ? not_due : one.ask_at});
  return due;
}

void history_calls::reply(const call& to, client_view seen) {
  const bool may_be_repeated =
      is_refusal(seen, refusal::unavailable) || is_refusal(seen, refusal::overloaded);
  if (to.refusal && !may_be_repeated) {
    error_view told = *to.refusal;
    if (!std::holds_alternative<error_view>(seen))
      told.message =
          "The match has timed out, so the result moves no rating. History has recorded it.";
    seen = std::move(told);
  }
  if (!to.player.empty() && !concerns(seen, to.player)) seen = not_theirs();
  out_.push_back(to.from.reply(std::move(seen)));
}

}  // namespace greenroom
