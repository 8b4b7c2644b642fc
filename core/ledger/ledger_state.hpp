#pragma once

// All that the ledger stores. Its indexes are worked out from this.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ledger/tables/event_feed.hpp"
#include "core/ledger/tables/feed_terms.hpp"
#include "core/ledger/tables/hall_table.hpp"
#include "core/ledger/tables/match_table.hpp"
#include "core/ledger/tables/paged_table.hpp"
#include "core/ledger/tables/cooldown_table.hpp"
#include "core/ledger/roster.hpp"
#include "core/quality/quality_book.hpp"
#include "core/rules_in_force.hpp"
#include "messages/batch.hpp"
#include "messages/commands.hpp"
#include "messages/views.hpp"

namespace greenroom {

struct ticket_record {
  ticket_body body;
  ticket_state state{};
  bool has_lost_id = false;  ///< To a later ticket, while its match or its bar still keeps it.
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

  GREENROOM_FIELDS(body, state, version, created, ends, due, queues, match, reason, hall,
                   last_event, has_lost_id)
};

struct lease_record {
  duration length{};
  cluster_time due = never;          ///< Never, while it has keepers.
  std::vector<incarnation> keepers;  ///< The nodes at which a client watches the ticket.

  GREENROOM_FIELDS(length, due, keepers)
};

/// A copy is cheap, and can be read on another thread while the ledger goes on.
struct ledger_state {
  ledger_mark mark;
  roster nodes;
  std::shared_ptr<rules_in_force> rules = std::make_shared<rules_in_force>();
  std::shared_ptr<rulebook> last_loaded;  ///< The rules as a file last gave them.
  ticket_serial last_serial{};
  hall_id last_private_hall{};  ///< This and `last_round` start a new run with each term.
  match_id last_round{};
  guess_id last_guess{};
  std::string key_seed;
  event_id last_event{};  ///< The table holds the latest events, without gaps.
  cooldown_id last_cooldown{};
  std::map<queue_id, server_shortage> shortages;
  quality_book quality;
  format_number format = format_version;  ///< The one in force.
  std::uint64_t file_checksum = 0;        ///< Of the file that gave `last_loaded`.
  feed_terms terms;
  report_journal journal;

  paged_table<ticket_serial, ticket_record> tickets;
  paged_table<ticket_serial, lease_record> leases;
  paged_table<match_id, match_record> matches;
  paged_table<match_id, meeting_record> meetings;
  paged_table<hall_id, hall_record> halls;
  paged_table<guess_id, guess_record> guesses;
  paged_table<match_id, check_record> checks;
  paged_table<match_id, backfill_record> backfills;
  paged_table<cooldown_id, cooldown_record> cooldowns;
  paged_table<rating_id, rating_record> ratings;
  paged_table<event_id, event_record> events;

  // The tables follow in a snapshot.
  GREENROOM_FIELDS(mark, nodes, rules, last_loaded, last_serial, last_private_hall, last_round,
                   last_guess, dropped_field{}, key_seed, last_event, last_cooldown, shortages,
                   quality, since<2>(format, 1), since<2>(file_checksum), since<2>(terms),
                   since<2>(journal))
};

/// A snapshot is a run of msgpack values: the state's own fields, then for each table its size and
/// its (id, record) pairs. Equal states give equal bytes.
[[nodiscard]] std::string encode_snapshot(const ledger_state& state);

/// The same bytes, cut into parts of `part_size`, so that they are never all in memory.
void encode_snapshot(const ledger_state& state, std::size_t part_size,
                     const std::function<void(std::string_view)>& take_part);

/// Throws `decode_error`, which is an `unknown_field` for a field or a table of a later build.
[[nodiscard]] ledger_state decode_snapshot(std::string_view bytes);

}  // namespace greenroom
