#pragma once

#include "actors/ports/store_worker.hpp"
#include "tests/sim/world/agenda.hpp"
#include "tests/support/memory_journal.hpp"

namespace greenroom {

/// What is wrong between one machine and the journal, and until when.
struct journal_weather {
  moment unreachable_until{};
  /// Some calls time out: having done nothing, having happened, or still to happen.
  moment flaky_until{};
  moment slow_until{};
};

/// One connection to the simulated journal, and the worker that uses it.
class sim_journal_worker final : public journal_worker, journal {
public:
  sim_journal_worker(agenda& time, memory_journal& store, const journal_weather& weather)
      : time_{time}, store_{store}, weather_{weather} {}

  void post(job work) override;

  /// Its process has died. A call that was on its way may still happen.
  void unplug() { plugged_in_ = false; }

private:
  bool append(journal_position position, std::string_view bytes) override;
  journal_page read(journal_position first) override;
  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override;
  bool save_manifest(const snapshot_manifest& manifest) override;
  void drop_unfinished(journal_position position) override;
  std::vector<snapshot_manifest> manifests() override;
  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override;
  void trim(journal_position position) override;
  journal_space space() override;

  /// `call` owns its arguments, since it may run after it has timed out.
  template <class Call>
  auto attempt(Call call);

  agenda& time_;
  memory_journal& store_;
  const journal_weather& weather_;
  moment busy_until_{};
  bool plugged_in_ = true;
};

}  // namespace greenroom
