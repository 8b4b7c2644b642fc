#include "actors/gateway/news_composer.hpp"

#include <algorithm>
#include <utility>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/explanations.hpp"

namespace greenroom {
namespace {

/// Whether it answers a long poll that will go on waiting, so that nobody will see it.
bool will_be_held(const ledger_query& query, const client_view& answer) {
  const auto* poll = std::get_if<api::read>(std::get_if<api::query>(&query));
  const auto* ticket = std::get_if<ticket_view>(&answer);
  return poll != nullptr && ticket != nullptr && poll->wait > duration::zero() &&
         poll->after_version >= ticket->version;
}

}  // namespace

void news_composer::add_reads(replica::barrier barrier, std::vector<ledger_query> queries) {
  reads_.push_back({barrier, std::move(queries)});
}

std::vector<news_composer::open_question> news_composer::answer_reads() {
  std::vector<open_question> questions;
  for (; !reads_.empty(); reads_.pop_front()) {
    const auto& [barrier, queries] = reads_.front();
    const bool is_current = source_.has_passed(barrier);
    if (!is_current && !source_.has_failed(barrier)) break;
    for (const ledger_query& query : queries) {
      client_view& reply =
          news_.reads.emplace_back(is_current ? answer(copy(), overview_, query)
                                              : unavailable("it cannot read the journal"));
      if (!will_be_held(query, reply)) add_expected_waits(reply, copy(), estimates_);
      const auto* explained = std::get_if<explain_view>(&reply);
      if (explained == nullptr) continue;
      const auto& asked = std::get<api::explain_ticket>(std::get<api::query>(query));
      for (const queue_id queue : explained->queues_to_ask)
        questions.push_back({asked.number, queue, explained->ticket.serial});
    }
  }
  return questions;
}

void news_composer::answer_writes(std::span<const command> commands,
                                  std::span<const outcome> outcomes) {
  if (news_.writes.empty()) news_.writes.reserve(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i) {
    client_view& reply = news_.writes.emplace_back(answer(copy(), commands[i], outcomes[i])).view;
    auto* ticket = std::get_if<ticket_view>(&reply);
    if (ticket == nullptr) {
      add_expected_waits(reply, copy(), estimates_);
    } else if (is_unclaimed(ticket->state)) {
      ticket->expected_wait = estimates_.unasked_for(copy(), ticket->serial);
    }
  }
}

void news_composer::answer_decided(const decided_request& decided) {
  news_.decided.push_back(answer(copy(), decided));
}

void news_composer::add_changes(ledger_changes& changes) {
  // While the node cannot answer, the gateway has nobody to tell.
  if (can_answer()) {
    filter_.view(copy(), changes, news_.changes);
    std::ranges::move(changes.presences, std::back_inserter(news_.presences));
  } else {
    filter_.forget_answers();
  }
  overview_.follow(copy(), changes.placement, source_.is_current());
  if (const event_id last = copy().last_event(); std::exchange(last_event_, last) != last)
    news_.last_event = last;
}

void news_composer::start_afresh() {
  estimates_ = {};
  filter_.forget_answers();
}

std::optional<ledger_news> news_composer::take(node_status present) {
  if (present != status_) {
    status_ = present;
    news_.status = std::move(present);
  }
  filter_.note_answers(news_);
  if (news_.empty()) return std::nullopt;
  return std::exchange(news_, {});
}

}  // namespace greenroom
