#include <utility>

#include <spdlog/spdlog.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/explanations.hpp"
#include "actors/ledger_actor.hpp"
#include "actors/ticket_log.hpp"
#include "messages/overloaded.hpp"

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

void ledger_actor::submit(std::vector<command> commands, const sender& from) {
  if (commands.empty()) return;
  if (outbox_.member() == incarnation{}) return settle_as_lost(std::move(commands), from);
  outbox_.add(std::move(commands), from, copy().format(),
              [&](const submission& sent) { uplink_.send(sent); });
}

void ledger_actor::settle(std::vector<command> commands, std::vector<outcome> outcomes,
                          const sender& from) {
  invariant(commands.size() == outcomes.size(), "the ledger reads every command of ours");
  if (is_ticket_log_wanted()) {
    for (std::size_t i = 0; i < commands.size(); ++i) log_outcome(copy(), commands[i], outcomes[i]);
  }
  std::visit(overloaded{
                 [&](const mail::submitter_handle& actor) {
                   tell(actor, mail::settled{std::move(commands), std::move(outcomes)});
                 },
                 [&](for_gateway) {
                   if (news_.writes.empty()) news_.writes.reserve(commands.size());
                   for (std::size_t i = 0; i < commands.size(); ++i) {
                     client_view& reply =
                         news_.writes.emplace_back(answer(copy(), commands[i], outcomes[i])).view;
                     if (auto* ticket = std::get_if<ticket_view>(&reply)) {
                       if (is_unclaimed(ticket->state))
                         ticket->expected_wait = estimates_.unasked_for(copy(), ticket->serial);
                     } else {
                       add_expected_waits(reply, copy(), estimates_);
                     }
                   }
                 },
                 [&](for_rules) {
                   // Rules that older nodes cannot read are left out, like any that differ.
                   const std::optional<refusal> refused = outcomes.front().refused;
                   if (refused && refused != refusal::format_not_in_force) return;
                   rules_are_loaded_ = true;
                   if (copy().rules()->book == node_.setup.rules.rules) return;
                   spdlog::warn(
                       "The configuration differs from the journal's rules, which stay in force. "
                       "`greenroom rules apply` changes them");
                 },
             },
             from);
}

void ledger_actor::settle_as_lost(std::vector<command> commands, const sender& from) {
  std::vector outcomes(commands.size(), refuse(refusal::unavailable));
  settle(std::move(commands), std::move(outcomes), from);
}

void ledger_actor::change_membership(incarnation member) {
  if (member == outbox_.member()) return;
  for (auto& lost : outbox_.reset(member)) settle_as_lost(std::move(lost.commands), lost.sender);
  if (member == incarnation{})
    return spdlog::info("This node is no longer a member of the cluster");

  spdlog::info("Joined the cluster, whose sequencer is {}", copy().nodes().sequencer()->node.name);
  news_.rejoined = true;
  if (!rules_are_loaded_) submit({node_.setup.rules}, for_rules{});
}

void ledger_actor::answer_reads() {
  while (!reads_.empty()) {
    const auto& [barrier, queries] = reads_.front();
    const bool can_answer = replica_.has_passed(barrier);
    if (!can_answer && !replica_.has_failed(barrier)) return;
    for (const ledger_query& query : queries) {
      client_view& reply = news_.reads.emplace_back(
          can_answer ? answer(copy(), history_, query) : unavailable("it cannot read the journal"));
      if (!will_be_held(query, reply)) add_expected_waits(reply, copy(), estimates_);
      if (const auto* explained = std::get_if<explain_view>(&reply)) {
        ask_queues(*explained, std::get<api::explain_ticket>(std::get<api::query>(query)).number);
      }
    }
    reads_.pop_front();
  }
}

void ledger_actor::ask_queues(const explain_view& explained, std::uint64_t question) {
  for (const queue_id queue : explained.queues_to_ask) {
    const cluster_member* owner = copy().nodes().find(copy().nodes().queue(queue).owner);
    uplink_.send(relayed{owner->node.token, queue_question{uplink_.self().token, question, queue,
                                                           explained.ticket.serial}});
  }
}

void ledger_actor::take_relayed(const relayed& passed) {
  std::visit(overloaded{
                 [&](const queue_question& asked) {
                   if (queues_.ask(asked, copy().now())) return;
                   uplink_.send(relayed{asked.asker, queue_answer{asked.number}});
                 },
                 [&](const queue_answer& answered) {
                   tell(node_.gateway, mail::answer_for{passed.to, answered});
                 },
             },
             passed.content);
}

void ledger_actor::send_news() {
  if (node_status present = status(); present != status_) {
    status_ = present;
    news_.status = std::move(present);
  }
  filter_.note_answers(news_);
  if (!news_.empty()) tell(node_.gateway, mail::news{std::exchange(news_, {})});
}

bool ledger_actor::has_successor() const {
  return std::ranges::any_of(copy().nodes().members(), [&](const cluster_member& other) {
    return other.node.token != uplink_.self().token && !other.node.draining;
  });
}

node_status ledger_actor::status() {
  const membership& nodes = copy().nodes();
  const node_token token = uplink_.self().token;
  const bool is_served = served_at_ && now() < *served_at_ + timing::patience;

  node_status present{.rules = is_served && rules_are_loaded_ ? copy().rules() : nullptr,
                      .linked = uplink_.is_live() && outbox_.member() != incarnation{},
                      .dispensable = !has_successor() ||
                                     (queues_.empty() && nodes.sequencer()->node.token != token),
                      .journal_is_full = copy().is_journal_full()};
  if (present.rules && present.linked) return present;

  if (!replica_.trouble().empty()) {
    present.trouble = "it cannot read the journal";
  } else if (uplink_.name_is_in_use()) {
    present.trouble = "another node has its name";
  } else if (!replica_.is_current()) {
    present.trouble = "it is catching up with the journal";
  } else if (present.linked || nodes.sequencer() == nullptr) {
    present.trouble = "nothing is being written to the journal";
  } else {
    present.trouble = "it has no link to a working sequencer";
  }
  return present;
}

}  // namespace greenroom
