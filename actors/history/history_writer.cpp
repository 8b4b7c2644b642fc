#include "actors/history/history_writer.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "actors/cluster/timing.hpp"

namespace greenroom {
namespace {

/// Fewer and larger writes cost less, and a reader waits this long at most for the newest events.
constexpr duration between_pages = 50ms;
constexpr duration between_prunings = 2s;
constexpr duration between_tries = 500ms;
/// A failure, or a lag, that is shorter than this is not reported. A takeover can cause one.
constexpr duration worth_reporting = 3s;
constexpr duration between_reports = 10s;
constexpr std::size_t erasures_in_a_job = 64;

/// Whether history's place is one that this feed has passed. Of one that it has dropped it cannot
/// tell.
bool has_passed(const ledger& copy, const history_position& position) {
  const event_id place = position.written.after;
  return position.cluster == copy.outline_feed().cluster && place <= copy.last_event() &&
         (place < copy.feed_start() || copy.cursor_at(place) == position.written);
}

}  // namespace

void history_writer::stand_by() {
  if (!std::exchange(is_writer_, false)) return;
  job_is_stale_ = is_busy_;
  term_ = {};
}

event_id history_writer::taken(const ledger& copy) const {
  return std::max(term_.pages.empty() ? term_.written : term_.pages.back()->last().after,
                  copy.feed_start());
}

void history_writer::take_page(const ledger& copy) {
  term_.pages.push_back(std::make_shared<history_page>(copy.page_for_history(taken(copy))));
  term_.held_bytes += term_.pages.back()->bytes;
}

void history_writer::drop_written_pages() {
  while (!term_.pages.empty() && term_.pages.front()->last().after <= term_.written) {
    term_.held_bytes -= term_.pages.front()->bytes;
    term_.pages.pop_front();
  }
}

void history_writer::hold_what_is_ending(const ledger& copy) {
  is_writer_ = true;
  if (!is_kept(copy)) {
    // They may have a player who is erased before history is turned on again.
    term_.pages.clear();
    term_.held_bytes = 0;
  }
  const cluster_time ending = copy.now() + timing::longest_step - copy.rules()->book.retention;
  while (is_kept(copy) && term_.held_bytes < most_held_bytes) {
    event_id next = taken(copy);
    if (next >= copy.last_event() || copy.time_of(next_id(next)) > ending) return;
    take_page(copy);
  }
}

history_writer::job history_writer::take_job(replica& source) {
  if (!is_writer_ || !has_store_ || is_busy_ || source.copy().now() < term_.next_job)
    return nullptr;
  job chosen = choose_job(source);
  if (!chosen) return nullptr;
  is_busy_ = true;
  return [work = std::move(chosen)](history_store& store) -> history_outcome {
    try {
      return work(store);
    } catch (const std::exception& error) {
      return {.failure = error.what()};
    }
  };
}

history_writer::job history_writer::choose_job(replica& source) {
  const ledger& copy = source.copy();
  // Rules and the key seed come with one command, and the seed says whose history it is.
  if (copy.rules()->version == 0) return nullptr;
  if (!is_kept(copy)) return erasing(copy);
  if (!term_.is_in_feed) {
    if (job step = find_place_in_feed(source)) return step;
  }
  if (!term_.is_in_feed || !term_.position) return nullptr;
  if (job erasures = erasing(copy)) return erasures;

  // Each gets its turn, however much there is of the other.
  const bool is_pruning_due = copy.now() >= term_.next_pruning;
  if (!is_pruning_due || std::exchange(term_.has_just_pruned, false)) {
    if (job page = writing(copy, *term_.position)) return page;
  }
  if (!is_pruning_due) return nullptr;
  term_.has_just_pruned = true;
  const rulebook& book = copy.rules()->book;
  return [before = copy.date() - book.history, most = book.max_history_mib << 20](
             history_store& store) { return history_outcome{.pruned = store.prune(before, most)}; };
}

history_writer::job history_writer::find_place_in_feed(replica& source) {
  if (!term_.position)
    return [](history_store& store) { return history_outcome{store.position()}; };

  // A later sequencer may have written that position, while this node has yet to hear of it.
  if (term_.barrier == 0 || source.has_failed(term_.barrier))
    term_.barrier = source.raise_barrier();
  if (!source.has_passed(term_.barrier)) return nullptr;

  const ledger& copy = source.copy();
  const history_position from = *term_.position;
  if (has_passed(copy, from)) {
    term_.is_in_feed = true;
    term_.own_run = from.run;
    term_.written = from.written.after;
    drop_written_pages();
    return nullptr;
  }
  if (term_.own_run && from.run > *term_.own_run) {
    fail("another cluster has begun to write to this history; give each its own", copy.now());
    return nullptr;
  }
  feed_outline feed = copy.outline_feed();
  if (!term_.pages.empty())
    feed.start = std::ranges::min(feed.start, term_.pages.front()->after, {}, &feed_cursor::after);
  return
      [from, feed](history_store& store) { return history_outcome{store.begin_run(from, feed)}; };
}

history_writer::job history_writer::erasing(const ledger& copy) const {
  std::vector<player_erasure> due =
      copy.erasures_after(std::max(term_.erased, copy.history_report().erased), erasures_in_a_job);
  if (is_kept(copy))
    std::erase_if(due, [this](const player_erasure& one) { return one.event > term_.written; });
  if (due.empty()) return nullptr;
  const event_id last = due.back().event;
  if (!is_kept(copy)) {
    // What was written before history was turned off may be another feed's, and is all older.
    for (player_erasure& one : due)
      one = {one.player, event_id{UINT64_MAX}, ticket_serial{UINT64_MAX}};
  }
  return [due, last](history_store& store) {
    for (const player_erasure& one : due) store.erase(one);
    return history_outcome{.erased = last};
  };
}

history_writer::job history_writer::writing(const ledger& copy, const history_position& from) {
  if (term_.pages.empty()) {
    event_id next = taken(copy);
    const bool has_gap = next > term_.written;
    if (!has_gap && next >= copy.last_event()) return nullptr;
    if (!has_gap &&
        copy.now() < std::min(term_.next_page, copy.time_of(next_id(next)) + between_pages))
      return nullptr;
    take_page(copy);
  }
  term_.next_page = copy.now() + between_pages;
  return [from, page = term_.pages.front()](history_store& store) {
    return history_outcome{store.write(from, *page)};
  };
}

void history_writer::fail(const std::string& cause, cluster_time now) {
  if (std::exchange(term_.failure, cause) != cause) spdlog::warn("Cannot write history: {}", cause);
  term_.failing_since = term_.failing_since.value_or(now);
  term_.next_job = now + between_tries;
  term_.position.reset();
  term_.barrier = 0;
  term_.is_in_feed = false;
}

void history_writer::finished(const history_outcome& outcome, cluster_time now) {
  is_busy_ = false;
  if (std::exchange(job_is_stale_, false)) return;
  if (!outcome.failure.empty()) return fail(outcome.failure, now);

  const bool has_written = term_.is_in_feed && outcome.position;
  if (has_written && outcome.position->lost_events > term_.lost_events) {
    spdlog::error("History has a gap of {} events, which were dropped before they could be written",
                  outcome.position->lost_events - term_.lost_events);
  }
  if (outcome.position) {
    term_.position = outcome.position;
    term_.lost_events = outcome.position->lost_events;
  }
  if (has_written) {
    term_.written = outcome.position->written.after;
    drop_written_pages();
  }
  if (outcome.pruned) {
    term_.bytes = outcome.pruned->bytes_left;
    term_.next_pruning = outcome.pruned->has_more ? now : now + between_prunings;
  }
  term_.erased = std::max(term_.erased, outcome.erased);

  // A store that can be read may still refuse every write.
  const bool has_recovered =
      has_written || outcome.erased != event_id{} || (outcome.pruned && term_.pages.empty());
  if (!has_recovered || !term_.failing_since) return;
  spdlog::info("History is being written again");
  term_.failing_since.reset();
  term_.failure.clear();
}

report_history history_writer::present_state(const ledger& copy) const {
  const report_history& known = copy.history_report();
  report_history present{.bytes = term_.bytes.value_or(known.bytes),
                         .lost_events = term_.own_run ? term_.lost_events : known.lost_events,
                         .erased = std::max(term_.erased, known.erased)};
  const bool is_wanted = copy.rules()->book.history > 0ms;
  if (!has_store_ && is_wanted && known.state != history_state::off) {
    present.state = history_state::down;
    present.trouble = "the sequencer's node has no --history, though an earlier one had";
  } else if (!has_store_) {
    const std::vector<player_erasure> waiting = copy.erasures_after(present.erased, SIZE_MAX);
    if (!waiting.empty()) present.erased = waiting.back().event;
  } else if (term_.failing_since) {
    const bool is_lasting = copy.now() >= *term_.failing_since + worth_reporting;
    present.state = is_lasting ? history_state::down : known.state;
    present.trouble = is_lasting ? term_.failure : known.trouble;
  } else if (is_wanted) {
    // A new sequencer has nothing to add until it has tried.
    present.state =
        term_.own_run || known.state == history_state::off ? history_state::writing : known.state;
    present.trouble = present.state == history_state::down ? known.trouble : "";
  }
  if (!is_kept(copy) || (!term_.own_run && !term_.failing_since)) return present;

  event_id next = taken(copy);
  cluster_time oldest = next < copy.last_event() ? copy.time_of(next_id(next)) : copy.now();
  if (!term_.pages.empty() && !term_.pages.front()->events.empty())
    oldest = term_.pages.front()->events.front().time;
  if (copy.now() - oldest >= worth_reporting) present.behind = copy.now() - oldest;
  return present;
}

std::optional<report_history> history_writer::take_report(const ledger& copy) {
  if (!is_writer_ || copy.rules()->version == 0) return std::nullopt;
  const auto urgent_part = [](const report_history& report) {
    return std::tuple{report.state, report.lost_events, report.erased, report.behind > 0ms};
  };
  const report_history present = present_state(copy);
  if (present == copy.history_report()) return std::nullopt;
  // One that is on its way is not sent again with every batch.
  const bool is_urgent = urgent_part(present) != urgent_part(copy.history_report());
  const duration pause = !is_urgent                                            ? between_reports
                         : urgent_part(present) != urgent_part(term_.reported) ? 0ms
                                                                               : between_tries;
  if (term_.reported_at && copy.now() < *term_.reported_at + pause) return std::nullopt;
  term_.reported_at = copy.now();
  return term_.reported = present;
}

}  // namespace greenroom
