#include "node/history/sql_history.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "node/history/answering.hpp"
#include "node/history/erasing.hpp"
#include "node/history/feed_lineage.hpp"
#include "node/history/tables.hpp"

namespace greenroom {
namespace {

/// Twice what a page has at most, so that pruning keeps up with writing.
constexpr std::int64_t events_in_a_pruning = 16384;

/// The last place of the feed that the run has too, as a restored journal has all up to its backup.
feed_cursor last_shared_place(sql_database& database, run_numbers run, const feed_outline& feed) {
  feed_cursor shared = feed.start;
  for (const feed_cursor& end : feed.term_ends) {
    const std::vector<sql_row> found =
        database.select({"SELECT event FROM @events WHERE event > $1 AND event <= $2 AND term = $3 "
                         "ORDER BY event DESC LIMIT 1",
                         {run.key_of(shared.after), run.key_of(end.after), sql_number(end.term)}});
    if (!found.empty()) shared = {run_numbers::id_in<event_id>(found.front().number(0)), end.term};
  }
  return shared;
}

/// Whether the feed that history has followed so far leads to that place.
bool leads_to(sql_database& database, const feed_cursor& place) {
  const feed_lineage lineage{database, read_header(database)};
  return place.after >= lineage.oldest().after &&
         lineage.stretch_after(place.after).has_place(database, place);
}

/// Events go last, so that a pruning that is cut short is done again.
void delete_up_to(sql_database& database, std::int64_t event) {
  constexpr std::string_view their_matches =
      "SELECT match_id FROM @matches WHERE last_event <= $1 AND match_id IN (SELECT match_id FROM "
      "@tickets WHERE last_event <= $1)";
  for (const std::string_view table : {"rating_changes", "results", "matches"}) {
    database.change(
        {fmt::format("DELETE FROM @{} WHERE match_id IN ({})", table, their_matches), {event}});
  }
  database.change(
      {"DELETE FROM @ticket_players WHERE ticket IN (SELECT ticket FROM @tickets WHERE last_event "
       "<= $1)",
       {event}});
  database.change({"DELETE FROM @tickets WHERE last_event <= $1", {event}});
  for (const std::string_view table : {"acts", "gaps", "forks", "events"}) {
    database.change({fmt::format("DELETE FROM @{} WHERE event <= $1", table), {event}});
  }
}

}  // namespace

history_position sql_history::position() {
  return read_header(*database_).position;
}

history_position sql_history::begin_run(const history_position& from, const feed_outline& feed) {
  const bool is_first = from.cluster == 0;
  if (!is_first && from.cluster != feed.cluster && !is_beside_journal_) {
    throw std::runtime_error{"--history names another cluster's; give each its own schema or file"};
  }
  history_position next = from;
  next.cluster = feed.cluster;
  next.run += is_first ? 0 : 1;
  next.written = from.cluster == feed.cluster
                     ? last_shared_place(*database_, run_numbers{from.run}, feed)
                     : feed.start;
  const std::int64_t key = run_numbers{next.run}.key_of(next.written.after);
  std::string assignments = "cluster_id = $3, written = $4, written_term = $5";
  sql_change fork = sql_change::adding(history_tables::forks);
  if (from.cluster == feed.cluster && leads_to(*database_, next.written)) {
    fork.add_row(key, sql_number(next.written.term));
  } else {
    assignments += ", oldest = $4, oldest_term = $5";
  }
  change_as_writer(*database_,
                   while_still_at(from, assignments,
                                  {sql_number(next.cluster), key, sql_number(next.written.term)}),
                   {&fork, 1});
  return next;
}

history_position sql_history::write(const history_position& from, const history_page& page) {
  // Late results add to the size, at any node and at any time.
  history_position start = from;
  start.bytes_ever = position().bytes_ever;
  const auto [changes, next] = rows_of_page(page, start);
  change_as_writer(
      *database_,
      while_still_at(
          from, "written = $3, written_term = $4, bytes_ever = bytes_ever + $5, lost_events = $6",
          {run_numbers{next.run}.key_of(next.written.after), sql_number(next.written.term),
           sql_number(next.bytes_ever - start.bytes_ever), sql_number(next.lost_events)}),
      changes);
  return next;
}

void sql_history::erase(const player_erasure& erasure) {
  erase_from_history(*database_, erasure);
}

history_answer sql_history::answer(const history_question& question) {
  return answer_from_history(*database_, question);
}

pruning sql_history::prune(calendar_time before, std::uint64_t most_bytes) {
  const history_header header = read_header(*database_);
  const std::uint64_t limit = std::min(most_bytes, database_->room());
  const std::uint64_t ever = header.position.bytes_ever;
  std::uint64_t dropped = header.bytes_dropped;
  const auto is_due = [&](const sql_row& event) {
    return event.number(2) <= dropped || event.time(1) < before || ever - dropped > limit;
  };
  const auto oldest = [&](std::int64_t count) {
    return database_->select(
        {"SELECT event, at, bytes_ever, term FROM @events ORDER BY event LIMIT $1", {count}});
  };
  if (std::ranges::none_of(oldest(1), is_due)) return {ever - dropped};

  const std::vector<sql_row> events = oldest(events_in_a_pruning);
  std::size_t due = 0;
  for (; due < events.size() && is_due(events[due]); ++due)
    dropped = std::max(dropped, events[due].number(2));
  if (due == 0) return {ever - dropped};

  // From here on no reader begins within what is about to go.
  const sql_row& last = events[due - 1];
  const std::int64_t key = sql_number(last.number(0));
  database_->change({"UPDATE @history SET oldest = $1, oldest_term = $2 WHERE oldest < $1",
                     {key, sql_number(last.number(3))}});
  database_->change(
      {"UPDATE @history SET bytes_dropped = $1 WHERE bytes_dropped < $1", {sql_number(dropped)}});
  delete_up_to(*database_, key);
  return {ever - std::min(ever, dropped), sql_number(due) == events_in_a_pruning};
}

}  // namespace greenroom
