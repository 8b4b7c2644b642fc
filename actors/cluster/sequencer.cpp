#include "actors/cluster/sequencer.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/cluster/timing.hpp"

namespace greenroom {
namespace {

/// etcd's memory follows the size of its entries.
constexpr std::size_t batch_bytes = std::size_t{64} << 10;
/// The next batch waits for this part of the time that the last one took.
constexpr int gathering_share = 2;

}  // namespace

sequencer::sequencer(host& world, const term_start& start, local_time now)
    : world_{world},
      self_{start.self.token},
      head_{start.from.position},
      stamp_{start.from.time},
      stamped_at_{now},
      checkpoint_{start.from},
      format_{std::max(start.format, oldest_shared_format)},
      raise_after_{start.raise_after},
      was_cut_off_{start.was_cut_off},
      dated_{world.date()},
      member_changes_{take_over{start.self, start.entropy}} {
  if (start.last_date != calendar_time{} && dated_ - start.last_date >= timing::long_outage) {
    suspected_outage_ = dated_ - start.last_date;
  }
  members_[self_] = {.node = start.self, .applied = stamp_};
  for (const node_info& node : start.members) {
    members_[node.token] = {.node = node, .applied = stamp_, .is_missing = true};
    if (node.name == start.self.name) {
      retire(node.token, "it has started again");
    } else if (node.newest_format < format_) {
      retire(node.token, "its release is too old to share a cluster with this one");
    }
  }
}

void sequencer::received(link_id link, link_frame frame) {
  if (const auto* greeting = std::get_if<hello>(&frame)) return greet(link, greeting->node);
  member* sender = member_on(link);
  if (sender == nullptr) return;

  if (auto* sent = std::get_if<submission>(&frame)) {
    bytes_waiting_ += sent->commands.size();
    submissions_.push_back(std::move(*sent));
  } else if (const auto* mark = std::get_if<ledger_mark>(&frame)) {
    sender->applied = std::max(sender->applied, mark->time);
    if (sender->node.token == self_) checkpoint_ = *mark;
  } else if (const auto* passed = std::get_if<relayed>(&frame)) {
    const auto to = members_.find(passed->to);
    if (to != members_.end() && to->second.link) world_.send_frame(*to->second.link, frame);
  }
}

void sequencer::greet(link_id link, const node_info& node) {
  if (node.newest_format < format_) {
    return world_.send_frame(link, turned_away{turned_away::cause::format_too_new});
  }
  const auto namesake = std::ranges::find_if(members_, [&](const auto& entry) {
    return entry.first != node.token && entry.second.node.name == node.name;
  });
  if (namesake != members_.end()) {
    if (namesake->second.link || namesake->first == self_) {
      return world_.send_frame(link, turned_away{turned_away::cause::name_in_use});
    }
    retire(namesake->first, "it has started again");
  }

  member& greeted = members_[node.token];
  if (greeted.is_missing) suspected_outage_.reset();
  if (greeted.link && greeted.link != link) world_.close_link(*greeted.link);
  if (greeted.node != node) member_changes_.emplace_back(admit_node{node});
  greeted = {node, link, stamp_};
}

void sequencer::closed(link_id link) {
  const member* lost = member_on(link);
  if (lost == nullptr) return;
  if (lost->node.token == self_) return step_down();
  retire(lost->node.token, "its link closed");
}

void sequencer::retire(node_token token, const char* why) {
  const member leaving = members_.extract(token).mapped();
  spdlog::info("Retiring node {}: {}", leaving.node.name, why);
  if (leaving.link) world_.close_link(*leaving.link);
  member_changes_.emplace_back(retire_node{token});
}

void sequencer::retire_laggards() {
  for (auto next = members_.begin(); next != members_.end();) {
    const auto& [token, subject] = *next++;
    if (lags(subject)) retire(token, subject.link ? "it has stalled" : "it never linked");
  }
}

void sequencer::raise_format_if_due() {
  format_number known_to_all = UINT16_MAX;
  for (const auto& [token, subject] : members_) {
    known_to_all = std::min(known_to_all, subject.node.newest_format);
  }
  if (known_to_all <= format_) return all_upgraded_since_.reset();
  if (!all_upgraded_since_) all_upgraded_since_ = stamp_;
  if (stamp_ < *all_upgraded_since_ + raise_after_) return;
  spdlog::info("Every node knows format {}, which now comes into force", known_to_all);
  format_ = known_to_all;
}

void sequencer::appended(const append_result& result, local_time now) {
  if (result.attempted != in_flight_) return;
  if (result.failure) {
    if (!std::exchange(failing_, true)) {
      spdlog::error("Cannot write to the journal, and will keep trying: {}",
                    result.failure->message);
    }
    retry_at_ = now + timing::journal_retry;
    return;
  }
  if (!result.durable) return step_down();
  if (std::exchange(failing_, false)) spdlog::info("The journal takes writes again");

  if (!in_flight_->submissions.empty()) {
    gathers_until_ = now + std::min<local_time::duration>((now - formed_at_) / gathering_share,
                                                          timing::longest_gathering);
  }
  if (in_flight_->submissions.size() > 1)
    gathers_until_ = std::max(gathers_until_, formed_at_ + timing::shortest_busy_cycle);
  const link_frame durable{*std::exchange(in_flight_, nullptr)};
  ++head_;
  for (const auto& [token, subject] : members_) {
    if (subject.link) world_.send_frame(*subject.link, durable);
  }
}

local_time sequencer::step(local_time now) {
  if (over_) return not_due;
  if (in_flight_) {
    if (now < retry_at_) return retry_at_;
    retry_at_ = not_due;
    world_.append(in_flight_);
    return not_due;
  }

  const member& self = members_.at(self_);
  // Falling silent is how a sequencer whose own node has stalled makes way for another.
  if (lags(self)) return not_due;
  retire_laggards();
  if (self.node.draining && has_successor()) {
    step_down();
    return not_due;
  }

  const local_time heartbeat = stamped_at_ + timing::heartbeat;
  const bool has_work = !member_changes_.empty() || (!submissions_.empty() && !suspected_outage_);
  if (!has_work && now < heartbeat) return heartbeat;
  if (now < gathers_until_ && bytes_waiting_ < batch_bytes / 2) return gathers_until_;
  formed_at_ = now;
  in_flight_ = form_batch(now);
  world_.append(in_flight_);
  return not_due;
}

std::shared_ptr<const batch> sequencer::form_batch(local_time now) {
  // Keeping the fraction of a millisecond stops a busy cluster's clock from running slow.
  const auto elapsed = std::chrono::floor<duration>(now - stamped_at_);
  stamped_at_ += elapsed;
  stamp_ += std::min(elapsed, timing::longest_step);

  raise_format_if_due();

  batch next{head_ + 1, stamp_, self_, checkpoint_, std::exchange(member_changes_, {})};
  next.follows_stall = elapsed > timing::longest_step;
  next.format = format_;
  note_outage(next, elapsed);
  for (std::size_t bytes = 0; bytes < batch_bytes && !submissions_.empty() && !suspected_outage_;) {
    bytes += submissions_.front().commands.size();
    bytes_waiting_ -= submissions_.front().commands.size();
    next.submissions.push_back(std::move(submissions_.front()));
    submissions_.pop_front();
  }
  return std::make_shared<const batch>(std::move(next));
}

void sequencer::note_outage(batch& next, duration elapsed) {
  next.follows_outage = std::exchange(was_cut_off_, false) || elapsed >= timing::patience;
  const calendar_time today = world_.date();
  // Within a term, both of this node's clocks have to agree.
  const duration stalled = std::min(elapsed, today - std::exchange(dated_, today));
  if (stalled >= timing::long_outage) next.long_outage = stalled;
  if (suspected_outage_ &&
      std::ranges::none_of(members_, [](const auto& entry) { return entry.second.is_missing; })) {
    next.long_outage = *std::exchange(suspected_outage_, std::nullopt);
  }
  if (next.long_outage > duration::zero()) {
    spdlog::warn("The cluster was down for {} minutes, so tickets that have no lease may expire",
                 next.long_outage / 1min);
  }
  // If this term ends first, the next one has to see the gap.
  if (!suspected_outage_) next.date = today;
}

void sequencer::step_down() {
  over_ = true;
  for (auto& [token, subject] : members_) {
    if (subject.link) world_.close_link(*std::exchange(subject.link, std::nullopt));
  }
}

sequencer::member* sequencer::member_on(link_id link) {
  for (auto& [token, subject] : members_) {
    if (subject.link == link) return &subject;
  }
  return nullptr;
}

bool sequencer::lags(const member& subject) const {
  return stamp_ - subject.applied > timing::longest_lag;
}

bool sequencer::has_successor() const {
  return std::ranges::any_of(
      members_, [](const auto& entry) { return entry.second.link && !entry.second.node.draining; });
}

}  // namespace greenroom
