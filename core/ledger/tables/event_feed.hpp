#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "core/ledger/tables/basic_table.hpp"
#include "core/ledger/tables/feed_terms.hpp"
#include "messages/views.hpp"

namespace greenroom {

/// What only the rarer events have.
struct event_details {
  std::string player;
  duration cooldown{};
  queue_id queue{};
  std::shared_ptr<game_server> server;
  std::shared_ptr<operator_act> act;

  GREENROOM_FIELDS(player, cooldown, queue, server, since<2>(act))
};

/// An entry of the feed. It only refers to its ticket or match, which outlives it.
struct event_record {
  event_kind kind{};
  cluster_time at{};
  ticket_serial ticket{};
  match_id match{};
  event_id previous{};  ///< Of the same ticket.
  std::shared_ptr<event_details> details;
  calendar_time date{};

  [[nodiscard]] static bool is_settled() { return true; }

  GREENROOM_FIELDS(kind, at, ticket, match, previous, details, since<2>(date))
};

struct stored_events : paged_table<event_id, event_record> {
  event_id last{};  ///< The rows are the latest events, without gaps.
  feed_terms terms;
};

/// What has happened within the retention time, in order.
class event_feed : public basic_table<event_id, event_record, stored_events> {
public:
  using basic_table::basic_table;
  using basic_table::edit;

  /// The place that comes before the oldest event.
  [[nodiscard]] event_id start() const { return event_id{number_of(last()) - size()}; }
  [[nodiscard]] event_id last() const { return rows_.last; }
  [[nodiscard]] feed_cursor cursor_at(event_id id) const { return rows_.terms.cursor_at(id); }

  /// The events from now on are this term's. In a new journal, so is the place before the first.
  void begin_term(std::uint64_t term, bool is_new_journal) {
    const bool is_blank = is_new_journal && last() == event_id{};
    rows_.terms.begin(term, event_id{is_blank ? 0 : number_of(last()) + 1}, start());
  }

  event_id add(event_record event) {
    rows_.insert(next_id(rows_.last), std::move(event));
    return last();
  }

  /// Drops the events of `time` or earlier.
  void trim(cluster_time time) {
    const auto is_old = [&](event_id id) { return at(id).at <= time; };
    for (event_id oldest = start(); size() > 0 && is_old(next_id(oldest)); oldest = start()) {
      // Events are in order of time, so the last of a page spares unpacking the others.
      const event_id ends_page =
          std::min(last(), event_id{number_of(oldest) | (stored::page_size - 1)});
      drop_up_to(is_old(ends_page) ? ends_page : oldest);
    }
  }

  void drop_up_to(event_id place) {
    for (event_id oldest = start(); oldest < std::min(place, last());) erase(next_id(oldest));
  }

  void count(table_counts& counts) const { counts["events"] = size(); }
};

}  // namespace greenroom
