#pragma once

#include <cstdint>
#include <optional>

#include "actors/node_setup.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// Keeps the journal within its store. It says when to take a snapshot, when to measure, and when
/// new tickets have to be refused. Every node counts the batches, and the sequencer's node acts.
///
/// A store that is full takes no heartbeat and no snapshot, and so could never get smaller. A new
/// snapshot may be as large as all that is there, so the journal has to stay far below the limit.
class journal_upkeep {
public:
  /// Beyond this share of the limit snapshots come sooner, and only the newest is kept.
  static constexpr double tight_share = 0.2;
  /// Beyond this share new tickets are refused, until the journal is below `relieved_share`.
  static constexpr double full_share = 1.0 / 3;
  static constexpr double relieved_share = 0.3;

  enum class job : std::uint8_t { none, measure, save };

  explicit journal_upkeep(snapshot_policy policy) : policy_{policy} {}

  void count(const batch& applied);

  /// There is one job at a time, so no measure has half a snapshot in it. The caller starts it.
  /// A journal that `needs_purge` of an erased player soon gets a snapshot, and keeps no other.
  [[nodiscard]] job take_job(bool needs_purge);
  void measured(std::optional<journal_space> found);
  /// `size` is before compression.
  void saved(std::size_t size);

  [[nodiscard]] std::size_t snapshots_to_keep(bool needs_purge) const {
    return needs_purge || is_tight() ? 1 : 2;
  }

  /// What the ledger should be told, if that differs enough from what it knows.
  [[nodiscard]] std::optional<report_journal> take_report(const report_journal& known);

private:
  /// With what has been appended since the last measure.
  [[nodiscard]] double share_used() const;
  [[nodiscard]] bool is_tight() const { return share_used() >= tight_share; }
  [[nodiscard]] bool is_snapshot_due() const;
  [[nodiscard]] bool is_purge_due() const;
  [[nodiscard]] bool is_measure_due() const;

  snapshot_policy policy_;
  cluster_time now_{};
  std::uint64_t bytes_ = 0;  ///< Of all the commands counted. The two below are readings of it.
  job running_ = job::none;

  std::uint64_t bytes_at_snapshot_ = 0;
  std::uint64_t batches_since_snapshot_ = 0;
  std::uint64_t snapshot_size_ = 0;
  cluster_time snapshot_began_{};
  duration snapshot_took_{};

  std::uint64_t bytes_at_measure_ = 0;
  std::optional<cluster_time> measured_at_;
  journal_space space_;
  cluster_time next_report_{};
};

}  // namespace greenroom
