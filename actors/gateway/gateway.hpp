#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/gateway/audience.hpp"
#include "actors/gateway/ledger_news.hpp"
#include "messages/commands.hpp"
#include "messages/link_frames.hpp"

namespace greenroom {

/// What the gateway wants carried out. Every write and read gets one answer, in order.
struct gateway_output {
  std::vector<delivery> deliveries;
  std::vector<command> writes;
  std::vector<ledger_query> reads;
  bool drain = false;
};

/// Turns clients' calls into commands and queries for the ledger, and its news into replies and
/// pushes. It answers nothing from memory of its own, and refuses at once while the node cannot
/// answer truthfully.
class gateway {
public:
  /// New tickets are refused while this many calls wait for the ledger, so that claims, commits and
  /// cancels never queue behind more. Every call is refused at `most_calls`.
  static constexpr std::size_t ticket_credit = 8192;
  static constexpr std::size_t most_calls = 65'536;
  static constexpr std::size_t most_watched_by_a_client = 100'000;

  explicit gateway(std::uint64_t seed, std::function<std::uint64_t()> draw_secret = {})
      : random_{seed}, draw_secret_{std::move(draw_secret)} {}

  void called(client_call call, local_time now);
  void gone(client_id client);
  void heard(ledger_news news, local_time now);
  void heard(const queue_answer& answered);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);
  [[nodiscard]] gateway_output take_output();

private:
  /// What to do with the ledger's answer.
  struct errand {
    enum class then : std::uint8_t { reply, reply_and_follow, follow, unfollow, hold, explain };
    then next = then::reply;
    std::optional<caller> from;        ///< Empty if nobody waits for it, or does no more.
    std::optional<watch_key> refresh;  ///< Set if it is the gateway's own look at what is watched.
    std::uint32_t after_version = 0;
    local_time until{};
    std::uint64_t question = 0;
  };

  /// An `explain` that waits for queues.
  struct inquiry {
    caller from;
    explain_view gathered;
    std::size_t missing = 0;
    local_time until{};
  };

  void take(caller from, api::create_ticket& asked, local_time now);
  void take(caller from, api::cancel_ticket& asked, local_time now);
  void take(caller from, api::read& asked, local_time now);
  void take(caller from, api::follow& asked, local_time now);
  void take(caller from, api::unfollow& asked, local_time now);
  void take(caller from, api::explain_ticket& asked, local_time now);
  void take(caller from, api::start_hall& asked, local_time now);
  void take(caller from, api::remove_from_hall& asked, local_time now);
  void take(caller from, api::read_cluster& asked, local_time now);
  void take(caller from, api::read_health& asked, local_time now);
  void take(caller from, api::drain& asked, local_time now);

  void write(command asked, errand purpose);
  void read(ledger_query query, errand purpose);
  void finish(std::deque<errand>& errands, client_view seen, bool is_new, local_time now);
  [[nodiscard]] std::optional<caller> take_caller(errand& purpose);
  void reply(caller to, client_view seen, bool is_new = false);
  void refresh(bool tickets_too);
  void refreshed(const watch_key& key, const client_view& seen);
  void give_up();
  [[nodiscard]] std::size_t in_flight() const { return writes_.size() + reads_.size(); }
  [[nodiscard]] health_view health() const;

  std::mt19937_64 random_;
  std::function<std::uint64_t()> draw_secret_;
  node_status status_{.trouble = "it is starting"};
  bool draining_ = false;

  std::deque<errand> writes_;
  std::deque<errand> reads_;
  /// How many errands each client has. One that has gone has no entry.
  absl::flat_hash_map<client_id, std::size_t> errands_of_;
  std::map<std::uint64_t, inquiry> inquiries_;
  std::uint64_t last_question_ = 0;

  gateway_output output_;
  audience audience_{output_.deliveries};
  local_time sweep_at_{};
};

}  // namespace greenroom
