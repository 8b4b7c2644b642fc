#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "actors/gateway/subscriptions.hpp"
#include "actors/local_time.hpp"
#include "actors/ports/history_store.hpp"

namespace greenroom {

/// Asks history, and makes a 503 of any failure.
[[nodiscard]] history_answer ask_history(history_store& store, const history_question& question);

/// The calls that the ledger has passed on to history, which is asked one question at a time. One
/// that history cannot yet settle is asked again, while the writer catches up.
class history_calls {
public:
  struct call {
    caller from;
    local_time answer_by{};
    std::string player;  ///< If it came with a player's own token.
    history_question question;
    /// For a result that the ledger has refused as too late. The caller is told so, recorded or
    /// not.
    std::optional<error_view> refusal;
  };

  static constexpr std::size_t most_waiting = 1024;

  /// Replies are added to `out`.
  explicit history_calls(std::vector<delivery>& out) : out_{out} {}

  void add(call asked, local_time now);

  /// Each that it gives must be answered.
  [[nodiscard]] std::optional<history_question> take_question(local_time now);
  /// Gives the call back, with no reply, if the answer has something for the ledger to do first.
  [[nodiscard]] std::optional<call> answered(const history_answer& answer, local_time now);

  /// Gives up on those that have waited too long.
  void step(local_time now);
  [[nodiscard]] local_time next_due() const;

private:
  struct waiting_call : call {
    local_time came{};
    local_time ask_at{};
  };

  void reply(const call& to, client_view seen);

  std::vector<delivery>& out_;
  std::deque<waiting_call> waiting_;  ///< In order of coming.
  bool is_asking_ = false;
  std::optional<waiting_call> asked_;  ///< Empty too once its caller has been given up on.
};

}  // namespace greenroom
