#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "actors/cluster/journal_jobs.hpp"
#include "actors/local_time.hpp"
#include "actors/ports/links.hpp"

namespace greenroom {

/// What a node knew when it decided to take over.
struct term_start {
  node_info self;
  ledger_mark from;
  std::vector<node_info> members;         ///< Those who stay, apart from `self`.
  format_number format = format_version;  ///< The one in force.
  duration raise_after{};                 ///< See `format_policy`.
  std::uint64_t entropy = 0;              ///< See `take_over`.
  bool was_cut_off = false;               ///< It has been refusing its clients.
  /// That of the last batch, if this node has never been at work, and so cannot tell how old that
  /// is.
  calendar_time last_date{};
};

/// One term of a node as the sequencer. It gathers submissions into batches, stamps and appends
/// them one at a time, and hands each to every member once it is durable. It never looks inside a
/// command, and its own node is a member like any other.
///
/// The term begins only if its first append succeeds, and ends at the first that is refused.
class sequencer {
public:
  class host {
  public:
    virtual ~host() = default;
    virtual void send_frame(link_id link, const link_frame& frame) = 0;
    virtual void close_link(link_id link) = 0;
    /// Answered by `appended`.
    virtual void append(std::shared_ptr<const batch> next) = 0;
    virtual calendar_time date() = 0;
  };

  sequencer(host& world, const term_start& start, local_time now);

  void received(link_id link, link_frame frame);
  void closed(link_id link);
  void appended(const append_result& result, local_time now);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);

  /// Closes every link, which sends the members looking for the next sequencer.
  void step_down();
  [[nodiscard]] bool is_over() const { return over_; }

private:
  struct member {
    node_info node;
    std::optional<link_id> link;
    cluster_time applied{};   ///< The stamp of the last batch that it is known to have applied.
    bool is_missing = false;  ///< It was a member before this term, and has not linked since.
  };

  void greet(link_id link, const node_info& node);
  void retire(node_token token, const char* why);
  void retire_laggards();
  void raise_format_if_due();
  void note_outage(batch& next, duration elapsed);
  [[nodiscard]] member* member_on(link_id link);
  [[nodiscard]] bool lags(const member& subject) const;
  [[nodiscard]] bool has_successor() const;
  [[nodiscard]] std::shared_ptr<const batch> form_batch(local_time now);

  host& world_;
  node_token self_;
  std::map<node_token, member> members_;
  bool over_ = false;

  journal_position head_;
  cluster_time stamp_;
  local_time stamped_at_;
  ledger_mark checkpoint_;

  format_number format_;
  duration raise_after_;
  std::optional<cluster_time> all_upgraded_since_;

  bool was_cut_off_;
  calendar_time dated_;
  /// By the calendar, every node was down for this long. Calendars can differ, so until each
  /// missing member has linked, which disproves it, or has been retired, nothing is taken.
  std::optional<duration> suspected_outage_;

  std::vector<member_change> member_changes_;
  std::deque<submission> submissions_;
  std::size_t bytes_waiting_ = 0;  ///< Of those.
  std::shared_ptr<const batch> in_flight_;
  local_time formed_at_{};
  /// The claims that a batch's tickets lead to come just after it. If the next batch had left by
  /// then, they would wait for the whole of its append.
  local_time gathers_until_{};
  local_time retry_at_ = not_due;
  bool failing_ = false;
};

}  // namespace greenroom
