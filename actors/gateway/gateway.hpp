#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "actors/gateway/explain_calls.hpp"
#include "actors/gateway/feed_readers.hpp"
#include "actors/gateway/history_calls.hpp"
#include "actors/gateway/ledger_calls.hpp"
#include "actors/gateway/subscriptions.hpp"
#include "actors/gateway/ticket_calls.hpp"

namespace greenroom {

/// What the gateway wants carried out. Every write and read gets one answer, in order.
struct gateway_output {
  std::vector<delivery> deliveries;
  std::vector<command> writes;
  std::vector<ledger_query> reads;
  bool drain = false;
  std::optional<history_question> for_history;
  followed_kinds followed;  ///< The ledger must hear of this with the reads, or before.
};

/// Turns clients' calls into commands and queries for the ledger, and its news into replies and
/// pushes. It answers nothing from memory of its own, and refuses at once while the node cannot
/// answer truthfully.
class gateway {
public:
  static constexpr std::size_t most_watched_by_a_client = 100'000;

  /// See `node_setup` for the arguments.
  explicit gateway(std::uint64_t seed, std::function<std::uint64_t()> draw_secret = {},
                   double ticket_rate = 0, bool has_history = false);

  void called(client_call&& call, local_time now);
  void gone(client_id client);
  void heard(ledger_news news, local_time now);
  void heard(const queue_answer& answered) { explains_.answered(answered); }
  void heard(const history_answer& answered, local_time now);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);
  [[nodiscard]] gateway_output take_output();

private:
  /// A call that is being taken.
  struct incoming {
    caller from;
    std::string player;
    local_time now{};
    local_time answer_by{};
  };

  void take(incoming& call, api::create_ticket& asked);
  void take(incoming& call, api::enter_party& asked);
  void take(incoming& call, command& asked);
  void take(incoming& call, api::query& asked);

  [[nodiscard]] std::uint64_t secret() { return draw_secret_ ? draw_secret_() : random_(); }
  [[nodiscard]] std::string random_id(char letter);
  void write_renewals();

  void finish_write(write_answer&& done, local_time now);
  void finish(pending_call&& purpose, bool is_write, write_answer&& answered, local_time now);
  void carry_on(pending_call&& purpose, bool is_write, write_answer&& answered, local_time now);
  /// Answers `unavailable` to those who have waited for a hall until then.
  void give_up_on_halls(local_time until, local_time now);
  /// False if the ledger's answer stands.
  [[nodiscard]] bool pass_to_history(const pending_call& purpose, const client_view& seen,
                                     local_time now);
  void await_erasure(pending_call purpose, client_view seen, local_time now);
  void reply(caller to, client_view seen, bool is_new = false);
  void refresh(const std::vector<watch_key>& watched);
  void refreshed(const watch_key& key, const client_view& seen);
  void give_up(local_time now);
  void sweep();
  [[nodiscard]] health_view health() const;

  std::mt19937_64 random_;
  std::function<std::uint64_t()> draw_secret_;
  bool has_history_;
  node_status status_{.trouble = "it is starting"};
  bool draining_ = false;
  followed_kinds followed_;
  std::uint64_t last_question_ = 0;

  gateway_output output_;
  ledger_calls ledger_{output_.writes, output_.reads};
  ticket_calls tickets_;
  explain_calls explains_{output_.deliveries};
  subscriptions subscriptions_{output_.deliveries};
  feed_readers feed_readers_;
  history_calls history_calls_{output_.deliveries};
  event_id last_event_{};
  /// Each with when to ask the ledger again whether it is complete, in that order.
  std::deque<std::pair<local_time, pending_call>> erasures_;
  local_time sweep_at_{};
};

}  // namespace greenroom
