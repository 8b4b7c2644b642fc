#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/journal_jobs.hpp"
#include "actors/cluster/recent_marks.hpp"
#include "actors/local_time.hpp"
#include "core/ledger/ledger.hpp"

namespace greenroom {

/// Keeps a node's copy of the ledger up with the journal. Batches come from the sequencer's link
/// when there is one, and from the journal to fill a gap, in a silence, or for a barrier. A copy
/// that needs what was trimmed, or that differs from the sequencer's, is loaded anew.
class replica {
public:
  /// Numbers the reads of the journal's head.
  using barrier = std::uint64_t;

  class host {
  public:
    virtual ~host() = default;
    /// Answered by `finish_read` and `finish_load`.
    virtual void read_journal(journal_position first) = 0;
    virtual void load_snapshot() = 0;
    /// The copy has applied this batch, and no later one yet.
    virtual void applied(const batch& latest, std::vector<submission_outcomes> results,
                         ledger_changes changes) = 0;
    /// The copy is another, which knows nothing of what became of this node's commands.
    virtual void replaced() = 0;
    virtual void fail(const std::string& reason) = 0;
  };

  explicit replica(host& world) : world_{world} {}

  /// Takes a durable batch, in any order, any number of times.
  void offer(batch&& durable, local_time now);
  void finish_read(read_result result, local_time now);
  void finish_load(load_result result, local_time now);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);

  /// Asks for a fresh look at the journal. Once the barrier has passed, the copy holds every write
  /// that was acknowledged anywhere before this call. Calls share a look where they can.
  barrier raise_barrier();
  [[nodiscard]] bool has_passed(barrier raised) const { return raised <= passed_; }
  [[nodiscard]] bool has_failed(barrier raised) const { return raised <= failed_; }

  /// Whether the copy has every batch that this node has heard of.
  [[nodiscard]] bool is_current() const;

  /// For how long successful reads have shown the head that the copy is at.
  [[nodiscard]] duration quiet_for() const;

  /// Why the last call to the journal failed; empty if it did not.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  [[nodiscard]] const ledger& copy() const { return *ledger_; }

private:
  enum class need : std::uint8_t { nothing, first_load, load_past_trim, load_to_compare };

  struct head_seen {
    barrier by = 0;
    journal_position head = 0;
  };

  void apply_what_follows(local_time now);
  [[nodiscard]] bool succeeded(const std::optional<journal_failure>& failure, local_time now);
  [[nodiscard]] journal_position position() const { return ledger_->mark().position; }

  host& world_;
  std::shared_ptr<ledger> ledger_ = std::make_shared<ledger>();
  recent_marks recent_marks_;
  std::map<journal_position, batch> ahead_;
  journal_position head_ = 0;

  need needs_ = need::first_load;
  bool has_differed_ = false;
  bool calling_ = false;
  local_time retry_at_{};
  std::string trouble_;

  barrier raised_ = 1;
  barrier started_ = 0;
  barrier passed_ = 0;
  barrier failed_ = 0;
  std::deque<head_seen> heads_to_reach_;

  local_time advanced_at_{};
  local_time read_at_{};
  std::optional<local_time> quiet_since_;
};

}  // namespace greenroom
