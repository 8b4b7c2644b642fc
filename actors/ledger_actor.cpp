#include "actors/ledger_actor.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/ticket_log.hpp"
#include "messages/overloaded.hpp"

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
      news_{replica_, node->setup.name} {}

ledger_actor::behavior_type ledger_actor::make_behavior() {
  return {
      [this](mail::ask_ledger& asked) {
        news_.heed(asked.followed);
        submit(std::move(asked.writes), for_gateway{});
        if (!asked.reads.empty()) news_.add_reads(replica_.raise_barrier(), std::move(asked.reads));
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
  for (const news_composer::open_question& asked : news_.answer_reads()) ask_queue(asked);
  for (const queue_question& misdirected : queues_.pass_on_questions(copy()))
    uplink_.send(relayed{misdirected.asker, queue_answer{misdirected.number}});
  send_news();

  const local_time patience_ends = news_.can_answer() ? *served_at_ + timing::patience : not_due;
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
  news_.follow_waits(changes);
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
    news_.answer_decided(decided);
  }
  if (outbox_.member() != incarnation{}) {
    if (changes.follows_outage) news_.note_rejoining();
    for (const event_id act : changes.acts) log_act(copy(), act);
    if (is_ticket_log_wanted()) log_events(copy(), news_.last_event());
  }
  news_.add_changes(changes);
  send_news();
  tend_journal(latest);
  latest.author == uplink_.self().token ? history_writer_.hold_what_is_ending(copy())
                                        : history_writer_.stand_by();
}

void ledger_actor::replaced() {
  news_.start_afresh();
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

void ledger_actor::submit(std::vector<command> commands, const sender& from) {
  if (commands.empty()) return;
  if (outbox_.member() == incarnation{}) return settle_as_lost(std::move(commands), from);
  outbox_.add(std::move(commands), from, copy().format(),
              [&](const submission& sent) { uplink_.send(sent); });
}

void ledger_actor::settle(std::vector<command> commands, std::vector<outcome> outcomes,
                          const sender& from) {
  invariant(commands.size() == outcomes.size(), "the ledger reads every command of ours");
  if (is_ticket_log_wanted()) {
    for (std::size_t i = 0; i < commands.size(); ++i) log_outcome(copy(), commands[i], outcomes[i]);
  }
  std::visit(
      overloaded{
          [&](const mail::submitter_handle& actor) {
            tell(actor, mail::settled{std::move(commands), std::move(outcomes)});
          },
          [&](for_gateway) { news_.answer_writes(commands, outcomes); },
          [&](for_rules) {
            // Rules that older nodes cannot read are left out, like any that differ.
            const std::optional<refusal> refused = outcomes.front().refused;
            if (refused && refused != refusal::format_not_in_force) return;
            rules_are_loaded_ = true;
            if (node_.setup.rules_are_examples || copy().rules()->book == node_.setup.rules.rules)
              return;
            spdlog::warn(
                "The configuration differs from the journal's rules, which stay in force. "
                "`greenroom rules apply` changes them");
          },
      },
      from);
}

void ledger_actor::settle_as_lost(std::vector<command> commands, const sender& from) {
  std::vector outcomes(commands.size(), refuse(refusal::unavailable));
  settle(std::move(commands), std::move(outcomes), from);
}

void ledger_actor::change_membership(incarnation member) {
  if (member == outbox_.member()) return;
  for (auto& lost : outbox_.reset(member)) settle_as_lost(std::move(lost.commands), lost.sender);
  if (member == incarnation{})
    return spdlog::info("This node is no longer a member of the cluster");

  spdlog::info("Joined the cluster, whose sequencer is {}", copy().nodes().sequencer()->node.name);
  news_.note_rejoining();
  if (!rules_are_loaded_) submit({node_.setup.rules}, for_rules{});
}

void ledger_actor::ask_queue(const news_composer::open_question& asked) {
  const cluster_member* owner = copy().nodes().find(copy().nodes().queue(asked.queue).owner);
  uplink_.send(
      relayed{owner->node.token, queue_question{uplink_.self().token, asked.number, asked.queue,
                                                asked.ticket, copy().mark().position}});
}

void ledger_actor::take_relayed(const relayed& passed) {
  std::visit(overloaded{
                 [&](const queue_question& asked) { queues_.hold(asked); },
                 [&](const queue_answer& answered) {
                   tell(node_.gateway, mail::answer_for{passed.to, answered});
                 },
             },
             passed.content);
}

void ledger_actor::send_news() {
  if (std::optional<ledger_news> news = news_.take(status()))
    tell(node_.gateway, mail::news{*std::move(news)});
}

bool ledger_actor::has_successor() const {
  return std::ranges::any_of(copy().nodes().members(), [&](const cluster_member& other) {
    return other.node.token != uplink_.self().token && !other.node.draining;
  });
}

node_status ledger_actor::status() {
  const membership& nodes = copy().nodes();
  const node_token token = uplink_.self().token;
  const bool is_served = served_at_ && now() < *served_at_ + timing::patience;

  node_status present{.rules = is_served && rules_are_loaded_ ? copy().rules() : nullptr,
                      .linked = uplink_.is_live() && outbox_.member() != incarnation{},
                      .dispensable = !has_successor() ||
                                     (queues_.empty() && nodes.sequencer()->node.token != token),
                      .journal_is_full = copy().is_journal_full()};
  if (present.rules && present.linked) return present;

  if (!replica_.trouble().empty()) {
    present.trouble = "it cannot read the journal";
  } else if (uplink_.name_is_in_use()) {
    present.trouble = "another node has its name";
  } else if (!replica_.is_current()) {
    present.trouble = "it is catching up with the journal";
  } else if (present.linked || nodes.sequencer() == nullptr) {
    present.trouble = "nothing is being written to the journal";
  } else {
    present.trouble = "it has no link to a working sequencer";
  }
  return present;
}

ledger_handle spawn_ledger(caf::actor_system& system, const node_context& node) {
  return system.spawn<ledger_actor>(&node);
}

}  // namespace greenroom
