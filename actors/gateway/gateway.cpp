#include "actors/gateway/gateway.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/call_limits.hpp"
#include "actors/gateway/party_tickets.hpp"
#include "actors/gateway/privacy.hpp"
#include "actors/gateway/refusals.hpp"
#include "core/hidden_passwords.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

/// For all the steps of a call together, apart from the time that a long poll is held.
constexpr duration patience_with_a_call = 4500ms;
/// How long a call waits for a hall's ruling, from when it came.
constexpr duration patience_with_halls = 4s;
constexpr duration patience_with_erasure = 4s;

/// The ledger does not report what it forgets, so followers of matches and halls are swept.
constexpr duration sweep_interval = 10s;

pending_call::then reply_and_follow_if(bool follows) {
  return follows ? pending_call::then::reply_and_follow : pending_call::then::reply;
}

bool is_unavailable(const client_view& seen) {
  return is_refusal(seen, refusal::unavailable);
}

ledger_query query_for(const watch_key& key) {
  return std::visit(
      overloaded{[](const player_key& player) -> ledger_query {
                   return api::read{{subject::kind::player, std::string{player.id()}}};
                 },
                 [](auto id) -> ledger_query { return id; }},
      key);
}

}  // namespace

gateway::gateway(std::uint64_t seed, std::function<std::uint64_t()> draw_secret, double ticket_rate,
                 bool has_history)
    : random_{seed},
      draw_secret_{std::move(draw_secret)},
      has_history_{has_history},
      tickets_{ledger_, output_.deliveries, {ticket_rate, seed}, [this] { return secret(); }} {}

void gateway::called(client_call&& call, local_time now) {
  incoming taken{
      {call.client, call.number}, std::move(call.player), now, now + patience_with_a_call};
  std::visit(overloaded{[&](api::read_health&) { reply(taken.from, health()); },
                        [&](api::drain&) {
                          if (!std::exchange(draining_, true)) output_.drain = true;
                          reply(taken.from, health());
                        },
                        [&](auto& asked) {
                          if (!status_.rules)
                            return reply(taken.from, unavailable(status_.trouble));
                          if (ledger_.in_flight() < room_for(call)) return take(taken, asked);
                          reply(taken.from, no_room_for(call, random_()));
                        }},
             call.operation);
}

void gateway::take(incoming& call, api::create_ticket& asked) {
  if (draining_) return reply(call.from, unavailable("it is draining"));
  // Even a command that the ledger refuses takes up room in the journal.
  if (status_.journal_is_full) return reply(call.from, journal_is_full());
  if (asked.request.id.empty()) asked.request.id = random_id('t');
  if (!asked.request.party.empty() && !call.player.empty())
    subscriptions_.presence().heard_from(call.player);
  pending_call purpose{.next = reply_and_follow_if(asked.follow),
                       .from = call.from,
                       .answer_by = call.answer_by,
                       .until = call.now + patience_with_halls,
                       .player = std::move(call.player)};
  tickets_.take(std::move(asked), std::move(purpose), status_.rules, call.now);
}

void gateway::take(incoming& call, api::enter_party& asked) {
  if (status_.journal_is_full) return reply(call.from, journal_is_full());
  const bool makes_one = asked.code.empty();
  if (makes_one && asked.id.empty()) asked.id = random_id('p');
  const auto next = reply_and_follow_if(asked.follow);
  auto made = party_entry(std::move(asked), !call.player.empty());
  if (auto* refused = std::get_if<error_view>(&made)) return reply(call.from, std::move(*refused));
  auto& entry = std::get<enter_party>(made);
  if (makes_one) entry.entropy = secret();
  ledger_.write(std::move(entry), {.next = next,
                                   .from = call.from,
                                   .answer_by = call.answer_by,
                                   .player = std::move(call.player)});
}

std::string gateway::random_id(char letter) {
  return fmt::format("{}{:016x}{:08x}", letter, random_(), random_() >> 32);
}

void gateway::take(incoming& call, command& asked) {
  if (status_.journal_is_full && std::holds_alternative<import_ratings>(asked)) {
    return reply(call.from, journal_is_full());
  }
  if (auto* change = std::get_if<apply_rules>(&asked)) {
    if (const auto unknown = fill_in_passwords(change->rules, status_.rules->book)) {
      return reply(call.from, error_view{refusal::invalid_request, *unknown, {{"field", "text"}}});
    }
  }
  if (!call.player.empty() && std::holds_alternative<start_round>(asked)) {
    // Before the command, so that a master who was away plays in the round that they start.
    subscriptions_.presence().heard_from(call.player);
    write_renewals();
  }
  pending_call purpose{.from = call.from,
                       .answer_by = call.answer_by,
                       .until = call.now + patience_with_halls,
                       .player = std::move(call.player)};
  if (const auto* result = std::get_if<report_result>(&asked);
      result != nullptr && result->match != match_id{}) {
    purpose.for_history = std::make_shared<history_question>(history_question{*result});
  } else if (const auto* erasure = std::get_if<erase_player>(&asked)) {
    purpose.next = pending_call::then::await_erasure;
    purpose.until = call.now + patience_with_erasure;
    purpose.erasure = std::make_shared<erasure_of>(erasure_of{erasure->player});
  }
  ledger_.write(std::move(asked), std::move(purpose));
}

void gateway::take(incoming& call, api::query& asked) {
  if (std::holds_alternative<api::follow>(asked) &&
      subscriptions_.present().count_for(call.from.client) >= most_watched_by_a_client) {
    return reply(call.from, error_view{refusal::overloaded,
                                       fmt::format("A connection can follow at most {} things.",
                                                   most_watched_by_a_client)});
  }
  const auto expect = [this](const subject& what) {
    followed_.players = followed_.players || what.is == subject::kind::player;
    followed_.matches = followed_.matches || what.is == subject::kind::match;
  };
  // Most queries are simply answered. These go on after the ledger's answer.
  using enum pending_call::then;
  pending_call purpose =
      std::visit(overloaded{[&](api::read& poll) -> pending_call {
                              if (!poll.after_version || poll.wait == duration::zero())
                                return {.is_lookup = !poll.renews};
                              expect(poll.what);
                              return {.next = hold,
                                      .after_version = *poll.after_version,
                                      .until = call.now + poll.wait};
                            },
                            [&](api::read_events& poll) -> pending_call {
                              return {.next = hold_for_events,
                                      .until = call.now + poll.wait,
                                      .most_events = poll.limit};
                            },
                            [&](api::explain_ticket& why) -> pending_call {
                              return {.next = explain, .question = why.number = ++last_question_};
                            },
                            [&](api::follow& wish) -> pending_call {
                              expect(wish.what);
                              return {follow};
                            },
                            [](api::unfollow&) -> pending_call { return {unfollow}; },
                            [](auto&) -> pending_call { return {}; }},
                 asked);
  purpose.from = call.from;
  purpose.answer_by = call.answer_by;
  // A player stops following even what they have no part in any more.
  if (purpose.next != unfollow) purpose.player = std::move(call.player);
  ledger_.read(std::move(asked), std::move(purpose));
}

health_view gateway::health() const {
  const bool able = status_.rules != nullptr;
  return {.ready = able && status_.linked && !draining_,
          .draining = draining_,
          .drained = draining_ && (!able || status_.dispensable),
          .message = draining_ ? "it is draining" : status_.trouble};
}

void gateway::write_renewals() {
  for (const renew_lease& renewal : subscriptions_.take_renewals())
    ledger_.write(renewal, pending_call{});
  for (command& renewal : subscriptions_.presence().take_renewals())
    ledger_.write(std::move(renewal), pending_call{});
}

void gateway::heard(ledger_news news, local_time now) {
  last_event_ = news.last_event.value_or(last_event_);
  // A ticket that waited for one of these reads is admitted by the rules that came with it.
  if (news.status && news.status->rules) status_.rules = news.status->rules;
  output_.deliveries.reserve(output_.deliveries.size() + news.writes.size() + news.changes.size());
  for (write_answer& done : news.writes) finish_write(std::move(done), now);
  for (write_answer& done : news.decided) {
    if (auto waiting = ledger_.take_ruled(done.request))
      finish(*std::move(waiting), true, std::move(done), now);
  }
  for (const client_view& seen : news.changes) subscriptions_.changed(seen);
  for (const std::string& player : news.presences) subscriptions_.presence().lease_began(player);
  for (client_view& seen : news.reads) finish(ledger_.take_read(), false, {std::move(seen)}, now);
  if (news.last_event) feed_readers_.feed_has_reached(*news.last_event);
  if (news.status) {
    status_ = std::move(*news.status);
    if (!status_.rules) give_up(now);
  }
  if (news.rejoined) {
    give_up_on_halls(not_due, now);
    subscriptions_.presence().keep_all_again();
    refresh(subscriptions_.present().keys());
  }
}

void gateway::finish_write(write_answer&& done, local_time now) {
  pending_call purpose = ledger_.take_write();
  if (purpose.is_ticket) tickets_.answered(now);
  if (done.request == hall_request_id{})
    return finish(std::move(purpose), true, std::move(done), now);
  ledger_.await_ruling(done.request, std::move(purpose));
}

void gateway::give_up_on_halls(local_time until, local_time now) {
  while (std::optional<pending_call> waiting = ledger_.take_unruled(until))
    finish(*std::move(waiting), true, {unavailable("it has not heard from the hall")}, now);
}

void gateway::finish(pending_call&& purpose, bool is_write, write_answer&& answered,
                     local_time now) {
  client_view& seen = answered.view;
  const bool is_awaited = ledger_.close(purpose);
  if (purpose.refresh) return refreshed(*purpose.refresh, seen);
  if (!is_awaited || pass_to_history(purpose, seen, now)) return;

  using enum pending_call::then;
  const bool is_by_player = !purpose.player.empty();
  if (is_by_player && !concerns(seen, purpose.player)) {
    seen = shown_to_outsider(std::move(seen), is_write);
  } else if (is_by_player && (purpose.next == follow || purpose.next == reply_and_follow)) {
    subscriptions_.identify(purpose.from->client, purpose.player);
  }
  if (purpose.unadmitted && tickets_.resume(purpose, seen, status_.rules, now)) return;
  carry_on(std::move(purpose), is_write, std::move(answered), now);
}

void gateway::carry_on(pending_call&& purpose, bool is_write, write_answer&& answered,
                       local_time now) {
  client_view& seen = answered.view;
  const bool is_new = answered.is_new;
  const caller from = *purpose.from;
  switch (purpose.next) {
    case pending_call::then::reply:
      if (auto* cluster = std::get_if<cluster_view>(&seen)) {
        cluster->counts.merge(subscriptions_.counts());
        cluster->counts.emplace("feed_readers", feed_readers_.size());
      }
      reply(from, seen, is_new);
      break;
    case pending_call::then::reply_and_follow:
    case pending_call::then::follow:
      reply(from, seen, is_new);
      subscriptions_.follow(from.client, seen, purpose.next == pending_call::then::follow);
      break;
    case pending_call::then::unfollow:
      subscriptions_.unfollow(from.client, seen);
      return reply(from, is_unavailable(seen) ? seen : nothing_view{});
    case pending_call::then::hold:
      if (!subscriptions_.hold(from, purpose.player, seen, purpose.after_version, purpose.until))
        reply(from, seen);
      break;
    case pending_call::then::hold_for_events:
      if (const auto* page = std::get_if<feed_view>(&seen);
          page != nullptr && page->events.empty() && now < purpose.until) {
        return feed_readers_.hold(
            {from, {.after = page->next, .limit = purpose.most_events}, purpose.until});
      }
      return reply(from, std::move(seen));
    case pending_call::then::await_erasure:
      return await_erasure(std::move(purpose), std::move(seen), now);
    case pending_call::then::explain:
      if (auto* begun = std::get_if<explain_view>(&seen);
          begun != nullptr && !begun->queues_to_ask.empty()) {
        return explains_.add(from, purpose.question, std::move(*begun),
                             std::min<local_time>(now + explain_calls::timeout, purpose.answer_by));
      }
      return reply(from, std::move(seen));
  }
  // To ban a player, say, is no sign that they are there.
  if (purpose.is_lookup || (is_write && std::holds_alternative<player_view>(seen))) return;
  // The end of a long poll has renewed the presence of those that it kept.
  purpose.is_overdue ? subscriptions_.renew_lease_of(seen)
                     : subscriptions_.was_read(purpose.player, seen);
}

bool gateway::pass_to_history(const pending_call& purpose, const client_view& seen,
                              local_time now) {
  if (!purpose.for_history || !has_history_ || !status_.rules || status_.rules->book.history == 0ms)
    return false;
  const bool is_too_late = is_refusal(seen, refusal::match_closed);
  const bool is_voided =
      purpose.for_history->is_voided_in_ledger && std::holds_alternative<nothing_view>(seen);
  if (!is_too_late && !is_voided && !is_refusal(seen, refusal::unknown_match) &&
      !is_refusal(seen, refusal::cursor_expired) && !is_refusal(seen, refusal::no_history)) {
    return false;
  }
  history_calls_.add({*purpose.from,
                      purpose.answer_by,
                      purpose.player,
                      {.asked = purpose.for_history->asked,
                       .needs = last_event_,
                       .is_voided_in_ledger = is_voided},
                      is_too_late ? std::optional{std::get<error_view>(seen)} : std::nullopt},
                     now);
  return true;
}

void gateway::heard(const history_answer& answered, local_time now) {
  std::optional<history_calls::call> call = history_calls_.answered(answered, now);
  if (!call) return;
  call->question.is_voided_in_ledger = true;
  ledger_.write(command{answered.first.value()},
                {.from = call->from,
                 .answer_by = call->answer_by,
                 .for_history = std::make_shared<history_question>(std::move(call->question))});
}

void gateway::await_erasure(pending_call purpose, client_view seen, local_time now) {
  constexpr duration between_looks = 50ms;
  const auto* erasure = std::get_if<erasure_view>(&seen);
  if (erasure == nullptr || erasure->is_complete || now >= purpose.until)
    return reply(*purpose.from, std::move(seen));
  erasures_.emplace_back(now + between_looks, std::move(purpose));
}

void gateway::refresh(const std::vector<watch_key>& watched) {
  for (const watch_key& key : watched) ledger_.read(query_for(key), {.refresh = key});
}

void gateway::refreshed(const watch_key& key, const client_view& seen) {
  if (is_unavailable(seen)) return subscriptions_.dismiss_all(std::get<error_view>(seen));
  if (const auto* gone = std::get_if<error_view>(&seen)) return subscriptions_.vanished(key, *gone);
  const auto* player = std::get_if<player_view>(&seen);
  const auto* party = std::get_if<party_view>(&seen);
  if (party != nullptr && party->is_queued()) subscriptions_.changed(*party->last_ticket);
  subscriptions_.changed(player != nullptr && player->ticket ? *player->ticket : seen);
  subscriptions_.renew_lease_of(seen);
}

void gateway::give_up(local_time now) {
  give_up_on_halls(not_due, now);
  const error_view why = unavailable(status_.trouble);
  for (const caller from : ledger_.take_callers(not_due)) reply(from, why);
  subscriptions_.dismiss_all(why);
  for (const feed_readers::reader& waiting : feed_readers_.take_all()) reply(waiting.from, why);
}

void gateway::sweep() {
  const std::vector<watch_key> watched = subscriptions_.present().matches_and_halls();
  // A read that is under way may yet make a follower.
  if (!ledger_.has_reads()) {
    followed_ = {subscriptions_.present().has_players(),
                 !watched.empty() && std::holds_alternative<match_id>(watched.front())};
  }
  refresh(watched);
}

void gateway::gone(client_id client) {
  ledger_.forget(client);
  subscriptions_.remove(client);
  feed_readers_.remove(client);
}

local_time gateway::step(local_time now) {
  const local_time answer_by = now + patience_with_a_call;
  for (const auto& [waiting, key] : subscriptions_.take_overdue(now)) {
    ledger_.read(query_for(key), {.from = waiting, .answer_by = answer_by, .is_overdue = true});
  }
  for (const feed_readers::reader& waiting : feed_readers_.take_due(now)) {
    ledger_.read(waiting.asked, {.from = waiting.from, .answer_by = answer_by});
  }
  explains_.step(now);
  for (; !erasures_.empty() && erasures_.front().first <= now; erasures_.pop_front()) {
    pending_call& purpose = erasures_.front().second;
    const erasure_of query = *purpose.erasure;
    ledger_.read(query, std::move(purpose));
  }
  history_calls_.step(now);
  if (!output_.for_history) output_.for_history = history_calls_.take_question(now);
  give_up_on_halls(now, now);
  for (const caller from : ledger_.take_callers(now))
    reply(from, unavailable("the journal or the sequencer is too slow"));
  if (now >= sweep_at_) {
    sweep_at_ = now + sweep_interval;
    sweep();
  }
  write_renewals();

  return std::min({subscriptions_.next_due(), feed_readers_.next_due(), sweep_at_,
                   history_calls_.next_due(), erasures_.empty() ? not_due : erasures_.front().first,
                   ledger_.next_due(), explains_.next_due()});
}

void gateway::reply(caller to, client_view seen, bool is_new) {
  output_.deliveries.push_back(to.reply(std::move(seen), is_new));
}

gateway_output gateway::take_output() {
  output_.followed = followed_;
  return std::exchange(output_, {});
}

}  // namespace greenroom
