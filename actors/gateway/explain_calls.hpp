#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "actors/gateway/subscriptions.hpp"
#include "actors/local_time.hpp"
#include "messages/link_frames.hpp"

namespace greenroom {

/// The explanations that wait for the words of their tickets' queues. The caller is answered once
/// all have spoken, or after at most `timeout` with what there is.
class explain_calls {
public:
  static constexpr duration timeout = 2s;

  /// Replies are added to `out`.
  explicit explain_calls(std::vector<delivery>& out) : out_{out} {}

  /// `begun` is the ledger's part, and has `queues_to_ask`. It waits for them `until` then.
  void add(caller from, std::uint64_t question, explain_view begun, local_time until);
  void answered(const queue_answer& answer);

  void step(local_time now);
  [[nodiscard]] local_time next_due() const;

private:
  struct waiting_call {
    caller from;
    explain_view gathered;
    std::vector<bool> has_spoken;  ///< For each of its queues.
    std::size_t missing = 0;
    local_time until{};
  };
  using by_question = std::map<std::uint64_t, waiting_call>;

  void reply(by_question::iterator which);

  std::vector<delivery>& out_;
  by_question waiting_;
};

}  // namespace greenroom
