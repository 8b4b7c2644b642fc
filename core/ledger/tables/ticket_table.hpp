#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "core/ledger/tables/name_index.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

struct ticket_record {
  ticket_body body;
  ticket_state state{};
  bool has_lost_id = false;  ///< To a later ticket, while its match or its bar still keeps it.
  bool is_held = false;  ///< Out of its queues, until its players are heard from after an outage.
  std::uint32_t version = 0;
  cluster_time created{};
  cluster_time ends{};  ///< When it times out, or when it did end.
  /// When the ledger expires or forgets it. A match decides for its own.
  cluster_time due = never;
  queue_list queues;  ///< Until it ends.
  match_id match{};   ///< Its claim, then its match. Once declined, the match that it declined.
  std::shared_ptr<end_reason> reason;
  hall_id hall{};  ///< From its seating until it ends.
  event_id last_event{};
  party_serial party{};  ///< That it was made from, if any.
  calendar_time date{};  ///< When it was made.

  GREENROOM_FIELDS(body, state, version, created, ends, due, queues, match, reason, hall,
                   last_event, has_lost_id, since<2>(party), since<2>(is_held), since<2>(date))
};

struct stored_tickets : paged_table<ticket_serial, ticket_record> {
  ticket_serial last{};
};

/// Live tickets, and ended ones for the retention time: by id, by player and by queue.
class ticket_table : public basic_table<ticket_serial, ticket_record, stored_tickets> {
public:
  using basic_table::edit;
  using basic_table::set_due;

  /// Each is zero if there is none.
  struct tickets_of_player {
    ticket_serial live{};
    ticket_serial last_matched{};    ///< Of those that are still kept.
    ticket_serial last_unmatched{};  ///< The same, of those that were cancelled or expired.

    [[nodiscard]] ticket_serial newest() const {
      return std::max({live, last_matched, last_unmatched});
    }
  };

  explicit ticket_table(stored rows = {});

  /// The newest ticket with this id, or zero.
  [[nodiscard]] ticket_serial with_id(std::string_view id) const;
  [[nodiscard]] tickets_of_player of_player(std::string_view player) const;
  /// Those that are still kept, newest first.
  [[nodiscard]] std::vector<ticket_serial> matched_tickets_of(std::string_view player) const;
  /// Lets the wait for memory that `of_player` would have overlap with other work.
  void expect(std::span<const std::string_view> players) const;
  /// Its live tickets, claimed ones included, oldest first.
  [[nodiscard]] const absl::btree_set<ticket_serial>& in_queue(queue_id queue) const;
  [[nodiscard]] std::uint64_t players_in_queue(queue_id queue) const;
  /// A ticket that is in several counts once.
  [[nodiscard]] std::uint64_t in_any_queue() const { return in_any_queue_; }
  [[nodiscard]] std::string_view player_in(const seat& taken) const {
    return at(taken.ticket).body.player_id(taken.player);
  }
  [[nodiscard]] std::uint64_t body_bytes() const { return body_bytes_; }

  /// It takes its id from any earlier ticket that has it. Its players must have no live ticket.
  ticket_serial add(ticket_record ticket);
  void leave_queue(ticket_serial serial, queue_id queue);
  /// For a ticket whose state has just become a final one: it leaves its queues and its players.
  void end(ticket_serial serial, ticket_record& ticket);
  /// For one that has ended.
  void erase(ticket_serial serial);
  /// The same holds. If the body has another id, no id finds the ticket any more.
  void replace_body(ticket_serial serial, ticket_body body);

  void count(table_counts& counts) const;

private:
  void index(ticket_serial serial, const ticket_record& ticket);
  void unindex(ticket_serial serial);
  void unlist(queue_id queue, ticket_serial serial, std::size_t players);
  void note_ended(std::string_view player, tickets_of_player& own, ticket_serial serial,
                  ticket_state how);
  void forget_matched(std::string_view player, tickets_of_player& own, ticket_serial serial);

  name_index<ticket_serial> by_id_;
  name_index<tickets_of_player> by_player_;
  /// Matched tickets before the last, oldest first, for the few players who have any. A match that
  /// runs long is kept after later ones.
  by_name<std::vector<ticket_serial>> earlier_;
  struct queue_index {
    absl::btree_set<ticket_serial> tickets;
    std::uint64_t players = 0;
  };
  std::map<queue_id, queue_index> by_queue_;
  std::uint64_t body_bytes_ = 0;
  std::uint64_t in_any_queue_ = 0;
};

}  // namespace greenroom
