#pragma once

#include <string>
#include <vector>

#include "actors/ports/history_store.hpp"
#include "actors/ports/store_worker.hpp"
#include "tests/sim/world/sim_journal.hpp"

namespace greenroom {

/// What the simulation's history has been given. It checks nothing but the writer's position.
struct written_history {
  history_position position;
  std::vector<event_view> events;
  std::vector<player_erasure> erasures;
  bool erased_early = false;  ///< Before the erasure's event had been written.
  moment down_until{};
};

/// One connection to it, which suffers what the machine's connections to the journal do.
class sim_history_worker final : public history_worker, history_store {
public:
  sim_history_worker(agenda& time, written_history& store, const journal_weather& weather)
      : time_{time}, store_{store}, weather_{weather} {}

  void post(job work) override;

  /// Its process has died. A call that was on its way may still happen.
  void unplug() { plugged_in_ = false; }

private:
  history_position position() override;
  history_position begin_run(const history_position& from, const feed_outline& feed) override;
  history_position write(const history_position& from, const history_page& page) override;
  void erase(const player_erasure& erasure) override;
  pruning prune(calendar_time before, std::uint64_t most_bytes) override;
  history_answer answer(const history_question& question) override;

  /// Throws if the call does not get through, or its answer does not get back.
  void pass_through();

  agenda& time_;
  written_history& store_;
  const journal_weather& weather_;
  moment busy_until_{};
  bool plugged_in_ = true;
};

/// Says what is wrong, unless history has each of the first `count` events once, in order, in one
/// run.
[[nodiscard]] std::vector<std::string> check_history(const written_history& written,
                                                     std::size_t count);

}  // namespace greenroom
