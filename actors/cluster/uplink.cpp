#include "actors/cluster/uplink.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

namespace greenroom {

uplink::uplink(host& world, replica& source, node_info self)
    : world_{world}, source_{source}, self_{std::move(self)} {}

void uplink::heard_batch(cluster_time stamp) {
  link_->heard = stamp;
  link_->live = true;
  followed_ = link_->peer;
  redial_pause_ = {};
  name_is_in_use_ = false;
  vacancy_.reset();
  excluded_since_.reset();
  if (bid_) {
    may_depose_loner_ = false;
  } else if (copy().nodes().members().size() > 1) {
    may_depose_loner_ = true;
  }
}

void uplink::heard_refusal(turned_away refused, local_time now) {
  world_.close_link(link_->id);
  if (refused.why == turned_away::cause::not_sequencer) return closed(link_end::refused, now);

  // If the format is too new, this node learns that from the journal, and stops.
  if (refused.why == turned_away::cause::name_in_use && !std::exchange(name_is_in_use_, true)) {
    spdlog::error("Another node is named {}. This one waits until it has gone", self_.name);
  }
  closed(link_end::lost, now);
  excluded_since_.reset();
}

void uplink::closed(link_end how, local_time now) {
  const node_token peer = std::exchange(link_, std::nullopt)->peer;
  // A refusal from a sequencer that this node never reached may be a firewall's. Believing those
  // would have two nodes depose each other for ever.
  const bool is_news = !vacancy_ || vacancy_->left_by != peer;
  if (how == link_end::refused && followed_.value_or(peer) == peer && is_news) {
    vacancy_ = {peer, now};
  }
  if (!excluded_since_) excluded_since_ = now;
  if (peer == self_.token) last_look_ = source_.raise_barrier();
  bid_.reset();

  redial_at_ = now + redial_pause_;
  redial_pause_ = std::clamp(2 * redial_pause_, timing::first_redial, timing::longest_redial);
}

local_time uplink::step(local_time now) {
  tend_link();
  if (bid_ || !source_.is_current() || !source_.has_passed(last_look_)) return not_due;

  const local_time takeover = takeover_time(now);
  if (takeover <= now) {
    take_over();
    return not_due;
  }
  if (link_) return takeover;
  if (now < redial_at_) return std::min(takeover, redial_at_);

  const node_info& target = copy().nodes().sequencer()->node;
  open(target.token == self_.token ? world_.dial_self() : world_.dial(target.address),
       target.token);
  return takeover;
}

void uplink::tend_link() {
  if (bid_ && copy().mark().position >= *bid_) bid_.reset();
  if (!link_ || bid_) return;

  if (link_->peer != copy().nodes().sequencer()->node.token) {
    drop();
    redial_at_ = {};
    redial_pause_ = {};
    excluded_since_.reset();
  } else if (link_->peer != self_.token && copy().now() - link_->heard > timing::longest_lag) {
    drop();
  } else if (copy().now() - link_->reported >= timing::progress_report) {
    link_->reported = copy().now();
    send(copy().mark());
  }
}

local_time uplink::takeover_time(local_time now) const {
  const cluster_member* incumbent = copy().nodes().sequencer();
  if (incumbent == nullptr) return now;
  if (link_ && link_->peer == self_.token && link_->live) return not_due;
  if (source_.quiet_for() >= timing::quiet_head + stagger()) return now;

  // A dead sequencer's last append may still land and beat the first bid, so the proof is good for
  // a while. After that, a head that moves shows that it was wrong.
  if (vacancy_ && vacancy_->left_by == incumbent->node.token &&
      now < vacancy_->since + timing::quiet_head) {
    return vacancy_->since + (self_.draining ? timing::draining_delay : duration::zero());
  }

  // A sequencer that nobody can reach may be just as far from the clients. Each node tries once to
  // do better, so a cluster whose nodes cannot link at all still settles.
  if (excluded_since_ && may_depose_loner_ && !self_.draining &&
      copy().nodes().members().size() == 1) {
    return *excluded_since_ + timing::longest_exclusion;
  }
  return not_due;
}

duration uplink::stagger() const {
  duration wait = self_.draining ? timing::draining_delay : duration::zero();
  for (const cluster_member& member : copy().nodes().members()) {
    if (member.node.token == self_.token) break;
    if (&member != copy().nodes().sequencer()) wait += timing::stagger;
  }
  return wait;
}

void uplink::take_over() {
  drop();
  term_start start{.self = self_, .from = copy().mark(), .format = copy().format()};
  for (const cluster_member& member : copy().nodes().members()) {
    if (member.node.token != self_.token && &member != copy().nodes().sequencer()) {
      start.members.push_back(member.node);
    }
  }
  bid_ = start.from.position + 1;
  world_.start_term(std::move(start));
  open(world_.dial_self(), self_.token);
}

void uplink::open(link_id id, node_token peer) {
  link_ = {.id = id, .peer = peer, .heard = copy().now(), .reported = copy().now()};
  send(hello{self_});
  world_.relinked();
}

void uplink::drop() {
  if (link_) world_.close_link(std::exchange(link_, std::nullopt)->id);
}

void uplink::send(const link_frame& frame) {
  if (link_) world_.send_frame(link_->id, frame);
}

void uplink::drain() {
  self_.draining = true;
  send(hello{self_});
}

void uplink::become(node_token token) {
  drop();
  bid_.reset();
  self_.token = token;
}

}  // namespace greenroom
