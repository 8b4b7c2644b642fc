#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "actors/cluster/replica.hpp"
#include "actors/ports/history_store.hpp"

namespace greenroom {

/// What came of one job on the history store.
struct history_outcome {
  std::optional<history_position> position;
  std::optional<pruning> pruned;
  event_id erased{};
  std::string failure;
};

/// Follows the feed into history, on the sequencer's node, one job at a time. Nothing waits for it.
///
/// While history is slow or down the events wait in the ledger. Those that the ledger is about to
/// drop wait here, up to `most_held_bytes`. What is lost beyond that becomes a gap.
class history_writer {
public:
  /// Does not throw.
  using job = std::function<history_outcome(history_store&)>;

  static constexpr std::size_t most_held_bytes = std::size_t{256} << 20;

  explicit history_writer(bool has_store) : has_store_{has_store} {}

  /// For a node that is not the sequencer's, or is no longer.
  void stand_by();

  /// Call it after each batch, before the next one can drop events.
  void hold_what_is_ending(const ledger& copy);

  /// Null if there is nothing to do yet. Otherwise the caller runs it, and calls `finished`.
  [[nodiscard]] job take_job(replica& source);
  void finished(const history_outcome& outcome, cluster_time now);

  /// What the ledger should be told, if that differs enough from what it knows.
  [[nodiscard]] std::optional<report_history> take_report(const ledger& copy);

private:
  /// All that starts afresh when a node takes the job.
  struct term {
    std::optional<history_position>
        position;                  ///< Empty until it has been read, and after a failure.
    replica::barrier barrier = 0;  ///< Raised after that read.
    bool is_in_feed = false;       ///< The position has been found to be one of this feed's.
    std::optional<std::uint32_t> own_run;

    std::deque<std::shared_ptr<const history_page>>
        pages;  ///< Taken from the ledger, and not yet written.
    std::size_t held_bytes = 0;
    event_id written{};
    event_id erased{};

    std::string failure;
    std::optional<cluster_time> failing_since;
    cluster_time next_job{};
    cluster_time next_page{};
    cluster_time next_pruning{};
    bool has_just_pruned = false;
    std::optional<std::uint64_t> bytes;
    std::uint64_t lost_events = 0;

    report_history reported;
    std::optional<cluster_time> reported_at;
  };

  [[nodiscard]] bool is_kept(const ledger& copy) const {
    return has_store_ && copy.rules()->book.history > 0ms;
  }
  /// The last event that is written, held, or lost.
  [[nodiscard]] event_id taken(const ledger& copy) const;
  void take_page(const ledger& copy);
  void drop_written_pages();

  [[nodiscard]] job choose_job(replica& source);
  [[nodiscard]] job find_place_in_feed(replica& source);
  [[nodiscard]] job erasing(const ledger& copy) const;
  [[nodiscard]] job writing(const ledger& copy, const history_position& from);
  void fail(const std::string& cause, cluster_time now);
  [[nodiscard]] report_history present_state(const ledger& copy) const;

  bool has_store_;
  bool is_busy_ = false;
  bool job_is_stale_ = false;
  bool is_writer_ = false;
  term term_;
};

}  // namespace greenroom
