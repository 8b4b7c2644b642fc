#include "actors/ledger_actor.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/gateway/answers.hpp"
#include "actors/ticket_log.hpp"

namespace greenroom {
namespace {

void log_saved(const save_result& result, spdlog::level::level_enum level) {
  const auto& [position, size, failure, is_alone] = result;
  if (failure) return spdlog::warn("Snapshot {} failed: {}", position, failure->message);
  spdlog::log(level, "Saved snapshot {}, of {} bytes", position, size);
}

}  // namespace

ledger_actor::ledger_actor(caf::actor_config& config, const node_context* node)
    : node_actor{config, node, "ledger"},
      random_{node->setup.seed},
      replica_{*this},
      uplink_{*this,
              replica_,
              {.name = node->setup.name,
               .address = node->setup.address,
               .newest_format = node->setup.formats.newest}},
      queues_{home_system(), *node, random_()},
      upkeep_{node->setup.snapshots},
      history_writer_{node->setup.history_writing != nullptr},
      history_{node->setup.name} {}

ledger_actor::behavior_type ledger_actor::make_behavior() {
  return {
      [this](mail::ask_ledger& asked) {
        filter_.heed(asked.followed);
        submit(std::move(asked.writes), for_gateway{});
        if (!asked.reads.empty())
          reads_.push_back({replica_.raise_barrier(), std::move(asked.reads)});
        if (asked.drain) uplink_.drain();
        step();
      },
      [this](mail::submit& asked) { submit(std::move(asked.commands), asked.reply_to); },
      [this](const mail::wake_queue& wish) {
        queues_.wake_at(wish);
        step();
      },
      [this](const mail::answer_for& got) {
        uplink_.send(relayed{got.asker, got.answered});
      },
      [this](mail::frame_received& got) {
        if (uplink_.is_on(got.link)) receive(std::move(got.frame));
        step();
      },
      [this](const mail::link_closed& ended) {
        if (uplink_.is_on(ended.link)) uplink_.closed(ended.how, now());
        step();
      },
      [this](mail::job_done<read_result>& finished) {
        replica_.finish_read(std::move(finished.result), now());
        step();
      },
      [this](mail::job_done<load_result>& finished) {
        replica_.finish_load(std::move(finished.result), now());
        step();
      },
      [this](const mail::job_done<save_result>& finished) {
        upkeep_.saved(finished.result.size);
        log_saved(finished.result, spdlog::level::debug);
        if (finished.result.is_alone && copy().needs_purge())
          submit({report_purge{finished.result.position}}, mail::submitter_handle{});
      },
      [this](const mail::job_done<history_outcome>& finished) {
        history_writer_.finished(finished.result, copy().now());
        step();
      },
      [this](const mail::job_done<space_result>& finished) {
        const auto& [space, failure] = finished.result;
        if (failure) spdlog::warn("Cannot measure the journal: {}", failure->message);
        upkeep_.measured(failure ? std::nullopt : std::optional{space});
      },
      [this](const mail::save_if_last& asked) { save_if_last(asked.done); },
      [this](mail::next_slice) {
        slice_is_posted_ = false;
        queues_.fill_slice(copy());
        step();
      },
      [this](mail::wake) { step(); },
  };
}

void ledger_actor::step() {
  tend_history();
  const local_time uplink_due = uplink_.step(now());
  const local_time replica_due = replica_.step(now());
  const local_time queues_due = pass_time_if_wanted();
  if (queues_.is_filling() && !std::exchange(slice_is_posted_, true)) {
    tell(self(), mail::next_slice{});
  }
  answer_reads();
  send_news();

  const local_time patience_ends = status_.rules ? *served_at_ + timing::patience : not_due;
  remind_by(std::min({uplink_due, replica_due, queues_due, patience_ends}), mail::wake{});
}

void ledger_actor::receive(link_frame frame) {
  if (auto* durable = std::get_if<batch>(&frame)) {
    uplink_.heard_batch(durable->time);
    replica_.offer(std::move(*durable), now());
    if (replica_.is_current() && outbox_.member() != incarnation{}) served_at_ = now();
  } else if (const auto* refused = std::get_if<turned_away>(&frame)) {
    uplink_.heard_refusal(*refused, now());
  } else if (const auto* passed = std::get_if<relayed>(&frame)) {
    take_relayed(*passed);
  }
}

void ledger_actor::applied(const batch& latest, std::vector<submission_outcomes> results,
                           ledger_changes changes) {
  applied_at_ = now();
  estimates_.follow(copy(), changes);
  if (changes.placement) {
    if (node_.setup.learn_key_seed && !copy().key_seed().empty()) {
      node_.setup.learn_key_seed(copy().key_seed());
    }
    const cluster_member* member = copy().nodes().find(uplink_.self().token);
    change_membership(member != nullptr ? member->id : incarnation{});
    queues_.follow_placement(copy(), outbox_.member(), changes.events);
  }
  queues_.deliver(latest.time, std::move(changes.events));
  queues_.pass_on_server_needs(copy(), changes.server_needs);

  for (submission_outcomes& result : results) {
    if (result.sender != outbox_.member()) continue;
    auto entry = outbox_.settle();
    settle(std::move(entry.commands), std::move(result.outcomes), entry.sender);
  }
  for (const decided_request& decided : changes.decided) {
    if (decided.sender != outbox_.member()) continue;
    if (is_ticket_log_wanted()) log_outcome(copy(), decided.asked, decided.result);
    news_.decided.push_back(answer(copy(), decided));
  }
  // While the node cannot answer, the gateway has nobody to tell.
  if (status_.rules) {
    filter_.view(copy(), changes, news_.changes);
    std::ranges::move(changes.presences, std::back_inserter(news_.presences));
  } else {
    filter_.forget_answers();
  }
  if (outbox_.member() != incarnation{}) {
    news_.rejoined = news_.rejoined || changes.follows_outage;
    for (const event_id act : changes.acts) log_act(copy(), act);
  }
  history_.follow(copy(), changes.placement, replica_.is_current());
  if (is_ticket_log_wanted() && outbox_.member() != incarnation{}) log_events(copy(), last_event_);
  if (const event_id last = copy().last_event(); std::exchange(last_event_, last) != last) {
    news_.last_event = last;
  }
  send_news();
  tend_journal(latest);
  latest.author == uplink_.self().token ? history_writer_.hold_what_is_ending(copy())
                                        : history_writer_.stand_by();
}

void ledger_actor::replaced() {
  estimates_ = {};
  filter_.forget_answers();
  queues_.stop_all();
  history_writer_.stand_by();
  change_membership({});
  uplink_.become(node_token{random_()});
}

void ledger_actor::tend_journal(const batch& latest) {
  upkeep_.count(latest);
  if (latest.author != uplink_.self().token) return;
  switch (upkeep_.take_job(copy().needs_purge())) {
    case journal_upkeep::job::measure:
      node_.run_job(*node_.setup.archiver, &node_context::ledger, measure_journal);
      break;
    case journal_upkeep::job::save:
      node_.run_job(
          *node_.setup.archiver, &node_context::ledger,
          [state = copy().snapshot(), kept = upkeep_.snapshots_to_keep(copy().needs_purge())](
              journal& store) { return save_ledger(store, state, kept); });
      break;
    case journal_upkeep::job::none:
      break;
  }

  const std::optional<report_journal> report = upkeep_.take_report(copy().journal_report());
  if (!report) return;
  if (report->is_full && !copy().is_journal_full()) {
    spdlog::warn(
        "The journal nears its limit of {} bytes, so new tickets are refused until it has shrunk",
        report->space.limit);
  }
  submit({*report}, mail::submitter_handle{});
}

void ledger_actor::tend_history() {
  if (history_writer::job work = history_writer_.take_job(replica_)) {
    node_.run_job(*node_.setup.history_writing, &node_context::ledger, std::move(work));
  }
  if (const auto report = history_writer_.take_report(copy()))
    submit({*report}, mail::submitter_handle{});
}

void ledger_actor::save_if_last(const std::function<void()>& may_end) {
  const cluster_member* sequencer = copy().nodes().sequencer();
  if (sequencer == nullptr || sequencer->node.token != uplink_.self().token || has_successor()) {
    return may_end();
  }
  node_.setup.archiver->post([state = copy().snapshot(),
                              kept = upkeep_.snapshots_to_keep(copy().needs_purge()),
                              may_end](journal& store) {
    log_saved(save_ledger(store, state, kept), spdlog::level::info);
    return may_end;
  });
}

local_time ledger_actor::pass_time_if_wanted() {
  // A queue's only clock is the batches. When it is due before the next heartbeat, and no command
  // of ours is about to make a batch anyway, an empty command makes one.
  if (queues_.next_due() <= copy().now()) queues_.deliver(copy().now(), {});
  if (queues_.next_due() >= copy().now() + timing::heartbeat || !outbox_.entries().empty()) {
    return not_due;
  }
  const local_time due = applied_at_ + (queues_.next_due() - copy().now());
  if (now() < due) return due;
  submit({pass_time{}}, mail::submitter_handle{});
  return not_due;
}

void ledger_actor::read_journal(journal_position first) {
  node_.run_job(*node_.setup.reader, &node_context::ledger,
                [first, newest = node_.setup.formats.newest](journal& store) {
                  return read_batches(store, first, newest);
                });
}

void ledger_actor::load_snapshot() {
  node_.run_job(
      *node_.setup.reader, &node_context::ledger,
      [newest = node_.setup.formats.newest](journal& store) { return load_ledger(store, newest); });
}

void ledger_actor::fail(const std::string& reason) {
  node_.setup.fail(reason);
  quit();
}

link_id ledger_actor::dial(const std::string& address) {
  return node_.setup.peers->dial(address);
}

link_id ledger_actor::dial_self() {
  return link_id{first_inner_link + inner_links_++};
}

void ledger_actor::send_frame(link_id link, const link_frame& frame) {
  send_on_link(node_, node_.sequencer, link, frame);
}

void ledger_actor::close_link(link_id link) {
  hang_up(node_, node_.sequencer, link);
}

void ledger_actor::start_term(term_start start) {
  spdlog::info("Bidding to be the sequencer from batch {}", start.from.position + 1);
  start.raise_after = node_.setup.formats.raise_after;
  start.entropy = random_();
  start.was_cut_off = !served_at_ || now() >= *served_at_ + timing::patience;
  if (!served_at_) start.last_date = copy().date();
  tell(node_.sequencer, mail::begin_term{std::move(start)});
}

void ledger_actor::relinked() {
  for (const auto& entry : outbox_.entries()) uplink_.send(entry.sent);
}

ledger_handle spawn_ledger(caf::actor_system& system, const node_context& node) {
  return system.spawn<ledger_actor>(&node);
}

}  // namespace greenroom
