#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/gateway/ledger_news.hpp"
#include "actors/gateway/subscriptions.hpp"
#include "actors/ports/history_store.hpp"

namespace greenroom {

/// What to do with the ledger's answer.
struct pending_call {
  enum class then : std::uint8_t {
    reply,
    reply_and_follow,
    follow,
    unfollow,
    hold,
    hold_for_events,
    explain,
    await_erasure
  };
  then next = then::reply;
  std::optional<caller> from;        ///< Empty if nobody waits for it, or does no more.
  local_time answer_by = not_due;    ///< However many steps the call takes.
  std::optional<watch_key> refresh;  ///< Set if it is the gateway's own look at what is watched.
  std::uint32_t after_version = 0;
  local_time until{};
  std::uint64_t question = 0;
  std::uint32_t most_events = 0;
  std::string player;  ///< If the call came with a player's own token.
  /// A ticket as the client sent it, if it has had to wait for a `before_admission`.
  std::shared_ptr<const api::create_ticket> unadmitted;
  /// What to ask history, if the ledger has forgotten it.
  std::shared_ptr<const history_question> for_history;
  std::shared_ptr<const erasure_of> erasure;
  std::uint8_t tries = 0;  ///< The reads made for `unadmitted` so far.
  bool is_ticket = false;
  bool is_lookup = false;   ///< A read that renews no lease.
  bool is_overdue = false;  ///< A long poll whose time is up.
  bool is_own = false;      ///< No client asked for it, so it takes none of their room.
};

/// The writes and reads that the ledger has yet to answer, and who waits for each.
class ledger_calls {
public:
  /// What is asked is added to these.
  ledger_calls(std::vector<command>& writes, std::vector<ledger_query>& reads)
      : writes_out_{writes}, reads_out_{reads} {}

  void write(command&& asked, pending_call&& purpose);
  void read(ledger_query query, pending_call purpose);

  // Each gives the oldest of its kind, which is the one that the ledger has answered.
  [[nodiscard]] pending_call take_write() { return take_first(writes_); }
  [[nodiscard]] pending_call take_read() { return take_first(reads_); }

  /// For a write whose last answer comes once a hall has ruled.
  void await_ruling(hall_request_id request, pending_call&& purpose);
  /// Empty if it has been given up on.
  [[nodiscard]] std::optional<pending_call> take_ruled(hall_request_id request);
  /// One that has waited for its hall as long as it may by then.
  [[nodiscard]] std::optional<pending_call> take_unruled(local_time by);
  /// When there may next be one that is unruled or overdue.
  [[nodiscard]] local_time next_due() const;

  /// Call it once for each that was taken. False if nobody waits for its answer.
  [[nodiscard]] bool close(const pending_call& purpose);
  /// Those who wait, and are to be answered `by` then. The ledger's answers are still expected,
  /// but are for nobody.
  [[nodiscard]] std::vector<caller> take_callers(local_time by);
  void forget(client_id client) { pending_of_.erase(client); }

  /// How many are clients'.
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  [[nodiscard]] bool has_reads() const { return !reads_.empty(); }

private:
  void count(pending_call& purpose);
  /// False if the client has gone.
  bool uncount(client_id client);
  [[nodiscard]] static pending_call take_first(std::deque<pending_call>& pending);

  std::vector<command>& writes_out_;
  std::vector<ledger_query>& reads_out_;
  std::deque<pending_call> writes_;
  std::deque<pending_call> reads_;
  std::map<hall_request_id, pending_call> with_halls_;
  std::size_t in_flight_ = 0;
  local_time look_for_overdue_at_ = not_due;
  /// How many pending calls each client has. One that has gone has no entry.
  absl::flat_hash_map<client_id, std::size_t> pending_of_;
};

}  // namespace greenroom
