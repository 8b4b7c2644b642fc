#pragma once

#include <optional>
#include <string>

#include "actors/cluster/replica.hpp"
#include "actors/cluster/sequencer.hpp"
#include "actors/cluster/timing.hpp"
#include "actors/ports/links.hpp"

namespace greenroom {

/// Keeps a node linked to the sequencer that its ledger names, and takes over when that one seems
/// to be gone. A wrong guess costs a takeover and nothing more: the journal lets one append win.
class uplink {
public:
  class host {
  public:
    virtual ~host() = default;
    virtual link_id dial(const std::string& address) = 0;
    /// A link to this node's own sequencer.
    virtual link_id dial_self() = 0;
    virtual void send_frame(link_id link, const link_frame& frame) = 0;
    virtual void close_link(link_id link) = 0;
    virtual void start_term(term_start start) = 0;
    /// There is a new link, which knows nothing of what was sent on earlier ones.
    virtual void relinked() = 0;
  };

  uplink(host& world, replica& source, node_info self);

  /// Whether frames on that link are from the sequencer that this node follows.
  [[nodiscard]] bool is_on(link_id link) const { return link_ && link_->id == link; }

  void heard_batch(cluster_time stamp);
  void heard_refusal(turned_away refused, local_time now);
  void closed(link_end how, local_time now);

  /// Does what has become due. Call it after every input; it returns when to call it otherwise.
  [[nodiscard]] local_time step(local_time now);

  /// Dropped if there is no link.
  void send(const link_frame& frame);

  /// Tells the sequencer that this node wants no queues, and makes it slow to take over.
  void drain();

  /// Drops the link and carries on as a stranger, whose earlier submissions can no longer count.
  void become(node_token token);

  [[nodiscard]] const node_info& self() const { return self_; }
  /// Whether the sequencer has sent a batch on the present link.
  [[nodiscard]] bool is_live() const { return link_ && link_->live; }
  [[nodiscard]] bool name_is_in_use() const { return name_is_in_use_; }

private:
  struct link_state {
    link_id id{};
    node_token peer{};
    cluster_time heard{};     ///< The last stamp that came over it.
    cluster_time reported{};  ///< The last that this node said it had applied.
    bool live = false;
  };

  /// Proof that a sequencer's process has gone, or has stepped down.
  struct vacancy {
    node_token left_by{};
    local_time since{};
  };

  void tend_link();
  void open(link_id id, node_token peer);
  void drop();
  void take_over();
  [[nodiscard]] local_time takeover_time(local_time now) const;
  [[nodiscard]] duration stagger() const;
  [[nodiscard]] const ledger& copy() const { return source_.copy(); }

  host& world_;
  replica& source_;
  node_info self_;

  std::optional<link_state> link_;
  local_time redial_at_{};
  duration redial_pause_{};
  bool name_is_in_use_ = false;

  /// The position that this node's own bid to take over is for, until the ledger has reached it.
  std::optional<journal_position> bid_;
  /// The look at the journal that must pass, after a link closes, before the next bid.
  replica::barrier last_look_ = 0;
  /// The sequencer that last sent a batch. Empty until one has.
  std::optional<node_token> followed_;
  std::optional<vacancy> vacancy_;
  std::optional<local_time> excluded_since_;
  bool may_depose_loner_ = true;
};

}  // namespace greenroom
