#include <optional>
#include <utility>

#include "actors/cluster/sequencer.hpp"
#include "actors/node_context.hpp"

namespace greenroom {
namespace {

/// Every node has one, and it gets the links that others dial. Between terms it turns them away.
class sequencer_actor final : public node_actor<sequencer_handle>, sequencer::host {
public:
  sequencer_actor(caf::actor_config& config, const node_context* node)
      : node_actor{config, node, "sequencer"} {}

  behavior_type make_behavior() override {
    return {
        [this](const mail::begin_term& begun) {
          if (term_) term_->step_down();
          term_.emplace(static_cast<sequencer::host&>(*this), begun.start, now());
          step();
        },
        [this](mail::frame_received& got) {
          if (term_) {
            term_->received(got.link, std::move(got.frame));
          } else if (std::holds_alternative<hello>(got.frame)) {
            send_frame(got.link, turned_away{turned_away::cause::not_sequencer});
          }
          step();
        },
        [this](const mail::link_closed& ended) {
          if (term_) term_->closed(ended.link);
          step();
        },
        [this](const mail::job_done<append_result>& finished) {
          if (term_) term_->appended(finished.result, now());
          step();
        },
        [this](mail::wake) { step(); },
    };
  }

private:
  void step() {
    if (!term_) return;
    remind_by(term_->step(now()), mail::wake{});
    if (term_->is_over()) term_.reset();
  }

  void send_frame(link_id link, const link_frame& frame) override {
    send_on_link(node_, node_.ledger, link, frame);
  }

  void close_link(link_id link) override { hang_up(node_, node_.ledger, link); }

  void append(std::shared_ptr<const batch> next) override {
    node_.run_job(*node_.setup.appender, &node_context::sequencer,
                  [next = std::move(next)](journal& store) { return append_batch(store, next); });
  }

  calendar_time date() override { return node_.setup.calendar(); }

  std::optional<sequencer> term_;
};

}  // namespace

sequencer_handle spawn_sequencer(caf::actor_system& system, const node_context& node) {
  return system.spawn<sequencer_actor>(&node);
}

}  // namespace greenroom
