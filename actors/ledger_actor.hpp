#pragma once

#include <optional>
#include <random>
#include <variant>
#include <vector>

#include "actors/cluster/journal_upkeep.hpp"
#include "actors/cluster/outbox.hpp"
#include "actors/cluster/replica.hpp"
#include "actors/cluster/uplink.hpp"
#include "actors/gateway/news_composer.hpp"
#include "actors/hosted_queues.hpp"
#include "actors/node_context.hpp"

namespace greenroom {

/// Holds the node's copy of the ledger. Commands from the node's other actors leave through it, and
/// all that they learn of the cluster comes from the batches that it applies.
class ledger_actor final : public node_actor<ledger_handle>, replica::host, uplink::host {
public:
  ledger_actor(caf::actor_config& config, const node_context* node);
  behavior_type make_behavior() override;
  void on_exit() override { queues_.stop_all(); }

private:
  /// Who waits for the outcome of a submission.
  struct for_gateway {};
  struct for_rules {};
  using sender = std::variant<mail::submitter_handle, for_gateway, for_rules>;

  // Towards the cluster.

  void step();
  void receive(link_frame frame);
  void tend_journal(const batch& latest);
  void tend_history();
  void save_if_last(const std::function<void()>& may_end);
  [[nodiscard]] local_time pass_time_if_wanted();

  void read_journal(journal_position first) override;
  void load_snapshot() override;
  void applied(const batch& latest, std::vector<submission_outcomes> results,
               ledger_changes changes) override;
  void replaced() override;
  void fail(const std::string& reason) override;

  link_id dial(const std::string& address) override;
  link_id dial_self() override;
  void send_frame(link_id link, const link_frame& frame) override;
  void close_link(link_id link) override;
  void start_term(term_start start) override;
  void relinked() override;

  // Towards the node's other actors.

  void submit(std::vector<command> commands, const sender& from);
  void settle(std::vector<command> commands, std::vector<outcome> outcomes, const sender& from);
  void settle_as_lost(std::vector<command> commands, const sender& from);
  void change_membership(incarnation member);
  void ask_queue(const news_composer::open_question& asked);
  void take_relayed(const relayed& passed);
  void send_news();
  /// Whether some other member is not draining.
  [[nodiscard]] bool has_successor() const;
  [[nodiscard]] node_status status();
  [[nodiscard]] const ledger& copy() const { return replica_.copy(); }

  std::mt19937_64 random_;
  replica replica_;
  uplink uplink_;
  outbox<sender> outbox_;
  hosted_queues queues_;
  journal_upkeep upkeep_;
  history_writer history_writer_;
  news_composer news_;
  std::uint64_t inner_links_ = 0;

  bool rules_are_loaded_ = false;
  bool slice_is_posted_ = false;
  local_time applied_at_{};
  /// When the sequencer's link last brought this node, as a member, up to date.
  std::optional<local_time> served_at_;
};

}  // namespace greenroom
