// The gateway's second half: from the ledger's news, and from time, to replies and pushes.

#include <algorithm>
#include <utility>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/gateway.hpp"
#include "core/invariant.hpp"

namespace greenroom {
namespace {

constexpr duration explain_timeout = 2s;

/// The ledger does not report what it forgets, so followers of matches and halls are swept.
constexpr duration sweep_interval = 10s;

bool is_unavailable(const client_view& seen) {
  const auto* error = std::get_if<error_view>(&seen);
  return error != nullptr && error->why == refusal::unavailable;
}

ledger_query query_for(const watch_key& key) {
  return std::visit(overloaded{[](const std::string& player) -> ledger_query {
                                 return subject{subject::kind::player, player};
                               },
                               [](auto id) -> ledger_query { return id; }},
                    key);
}

}  // namespace

void gateway::heard(ledger_news news, local_time now) {
  for (write_answer& done : news.writes) finish(writes_, std::move(done.view), done.is_new, now);
  for (const client_view& seen : news.changes) audience_.changed(seen);
  for (client_view& seen : news.reads) finish(reads_, std::move(seen), false, now);

  if (news.status) {
    status_ = std::move(*news.status);
    if (!status_.rules) give_up();
  }
  if (news.rejoined) refresh(true);
}

void gateway::finish(std::deque<errand>& errands, client_view seen, bool is_new, local_time now) {
  invariant(!errands.empty(), "the ledger answers only what it was asked");
  errand purpose = std::move(errands.front());
  errands.pop_front();
  if (purpose.refresh) return refreshed(*purpose.refresh, seen);
  const std::optional<caller> from = take_caller(purpose);
  if (!from) return;

  switch (purpose.next) {
    case errand::then::reply:
      if (auto* cluster = std::get_if<cluster_view>(&seen)) {
        cluster->counts.merge(audience_.counts());
      }
      reply(*from, seen, is_new);
      break;
    case errand::then::reply_and_follow:
    case errand::then::follow:
      reply(*from, seen, is_new);
      audience_.follow(from->client, seen, purpose.next == errand::then::follow);
      break;
    case errand::then::unfollow:
      audience_.unfollow(from->client, seen);
      return reply(*from, is_unavailable(seen) ? seen : nothing_view{});
    case errand::then::hold:
      if (!audience_.hold(*from, seen, purpose.after_version, purpose.until)) reply(*from, seen);
      break;
    case errand::then::explain:
      if (auto* blank = std::get_if<explain_view>(&seen);
          blank != nullptr && !blank->queues.empty()) {
        const std::size_t queues = blank->queues.size();
        inquiries_.emplace(purpose.question,
                           inquiry{*from, std::move(*blank), queues, now + explain_timeout});
        return;
      }
      return reply(*from, std::move(seen));
  }
  audience_.was_read(seen);
}

std::optional<caller> gateway::take_caller(errand& purpose) {
  const std::optional<caller> from = std::exchange(purpose.from, std::nullopt);
  const auto count = from ? errands_of_.find(from->client) : errands_of_.end();
  if (count == errands_of_.end()) return std::nullopt;
  if (--count->second == 0) errands_of_.erase(count);
  return from;
}

void gateway::heard(const queue_answer& answered) {
  const auto found = inquiries_.find(answered.number);
  if (found == inquiries_.end()) return;
  inquiry& open = found->second;
  for (explanation& blank : open.gathered.queues) {
    if (answered.found && blank.mode == answered.found->mode &&
        blank.region == answered.found->region) {
      blank = *answered.found;
    }
  }
  if (--open.missing > 0) return;
  reply(open.from, std::move(open.gathered));
  inquiries_.erase(found);
}

void gateway::refresh(bool tickets_too) {
  for (const watch_key& key : audience_.present().keys()) {
    if (tickets_too || std::holds_alternative<match_id>(key) ||
        std::holds_alternative<hall_id>(key)) {
      read(query_for(key), {.refresh = key});
    }
  }
}

void gateway::refreshed(const watch_key& key, const client_view& seen) {
  if (is_unavailable(seen)) return audience_.dismiss_all(std::get<error_view>(seen));
  if (const auto* gone = std::get_if<error_view>(&seen)) return audience_.vanished(key, *gone);
  const auto* player = std::get_if<player_view>(&seen);
  audience_.changed(player != nullptr && player->ticket ? *player->ticket : seen);
  audience_.was_read(seen);
}

void gateway::give_up() {
  const error_view why = unavailable(status_.trouble);
  for (std::deque<errand>* errands : {&writes_, &reads_}) {
    for (errand& purpose : *errands) {
      if (const std::optional<caller> from = take_caller(purpose)) reply(*from, why);
    }
  }
  audience_.dismiss_all(why);
}

void gateway::gone(client_id client) {
  errands_of_.erase(client);
  audience_.remove(client);
}

local_time gateway::step(local_time now) {
  for (const auto& [waiting, key] : audience_.take_overdue(now)) {
    read(query_for(key), {.from = waiting});
  }
  while (!inquiries_.empty() && inquiries_.begin()->second.until <= now) {
    inquiry open = std::move(inquiries_.extract(inquiries_.begin()).mapped());
    reply(open.from, std::move(open.gathered));
  }
  if (now >= sweep_at_) {
    sweep_at_ = now + sweep_interval;
    refresh(false);
  }
  for (const renew_lease& renewal : audience_.take_renewals()) write(renewal, {});

  return std::min({audience_.next_due(), sweep_at_,
                   inquiries_.empty() ? not_due : inquiries_.begin()->second.until});
}

void gateway::reply(caller to, client_view seen, bool is_new) {
  output_.deliveries.push_back({to.client, to.number, is_new, std::move(seen)});
}

gateway_output gateway::take_output() {
  return std::exchange(output_, {});
}

}  // namespace greenroom
