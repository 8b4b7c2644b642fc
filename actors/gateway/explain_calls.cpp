#include "actors/gateway/explain_calls.hpp"

#include <utility>

#include "actors/gateway/explanations.hpp"

namespace greenroom {

void explain_calls::add(caller from, std::uint64_t question, explain_view begun, local_time until) {
  const std::size_t queues = begun.queues_to_ask.size();
  waiting_.emplace(question,
                   waiting_call{from, std::move(begun), std::vector<bool>(queues), queues, until});
}

void explain_calls::answered(const queue_answer& answer) {
  const auto found = waiting_.find(answer.number);
  if (found == waiting_.end()) return;
  waiting_call& call = found->second;
  for (std::size_t place = 0; answer.found && place < call.has_spoken.size(); ++place) {
    const explanation& blank = call.gathered.queues[place];
    if (call.has_spoken[place] || blank.mode != answer.found->mode ||
        blank.region != answer.found->region)
      continue;
    call.has_spoken[place] = true;
    fill_blank(call.gathered, place, *answer.found);
  }
  if (--call.missing == 0) reply(found);
}

void explain_calls::step(local_time now) {
  while (next_due() <= now) reply(waiting_.begin());
}

local_time explain_calls::next_due() const {
  return waiting_.empty() ? not_due : waiting_.begin()->second.until;
}

void explain_calls::reply(by_question::iterator which) {
  waiting_call call = std::move(waiting_.extract(which).mapped());
  for (std::size_t place = 0; place < call.has_spoken.size(); ++place) {
    if (call.has_spoken[place]) continue;
    call.gathered.queues[place].say(
        "The queue could not say: the ticket is on its way out of it, the queue is moving to "
        "another node, or its node is catching up.");
  }
  out_.push_back(call.from.reply(std::move(call.gathered)));
}

}  // namespace greenroom
