#pragma once

// What gateways, queues and coordinators ask of the ledger. Each says what it does when it is
// repeated, late or refused, and has a function `run` in `core/ledger/commands/`.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/hall_commands.hpp"
#include "messages/history_report.hpp"
#include "messages/journal_space.hpp"
#include "messages/lineup.hpp"
#include "messages/operators.hpp"
#include "messages/parties.hpp"
#include "messages/rules.hpp"
#include "messages/ticket.hpp"

namespace greenroom {

/// Changes nothing, but makes a batch, and so tells its sender the time.
struct pass_time {
  bool operator==(const pass_time&) const = default;
  GREENROOM_FIELDS()
};

/// Offers the rules of a node's configuration file.
/// They are taken if there are none or, with `replace`, if the file has changed.
struct load_rules {
  rulebook rules;
  bool replace = false;  ///< Otherwise they only seed a journal that has none.
  /// Random bytes. The first that a journal is offered go into the cluster's signing key for good.
  std::string key_seed;
  /// Of the file's text. A new release may read the same file as other rules, and that is no
  /// change.
  std::uint64_t file_checksum = 0;

  bool operator==(const load_rules&) const = default;
  GREENROOM_FIELDS(rules, replace, key_seed, since<2>(file_checksum))
};

/// An operator's new rules for the whole cluster.
/// Every claim is released, every queue starts a new epoch, and tickets that are left with no queue
/// expire. Rules that are in force already are no change, and so no conflict.
struct apply_rules {
  rulebook rules;
  std::optional<std::uint32_t> replaces;  ///< The version that the operator was looking at.

  bool operator==(const apply_rules&) const = default;
  GREENROOM_FIELDS(rules, replaces)
};

/// The way into a private hall.
struct private_entry {
  std::string code;  ///< In its one spelling. Empty to open a hall, in the one queue named.
  std::uint64_t entropy = 0;  ///< For the new hall's code. The gateway draws it.

  bool operator==(const private_entry&) const = default;
  GREENROOM_FIELDS(code, entropy)
};

/// A repeat of the same id and body gives the first ticket, for as long as that is retained.
struct create_ticket {
  ticket_body body;
  std::uint32_t rules_version = 0;  ///< Of the rules that chose the queues.
  queue_list queues;
  duration timeout{};
  duration lease{};  ///< Zero for none.

  /// With this the ticket waits nowhere: a private hall seats it, or it is refused.
  std::optional<private_entry> entry;
  std::optional<party_origin> party;
  /// About the most that each of its queues will keep of it, which counts against `max_ticket_mib`.
  /// With zero it is also no part of its mode's share of the limits.
  std::uint32_t queue_bytes = 0;

  bool operator==(const create_ticket&) const = default;
  GREENROOM_FIELDS(body, rules_version, queues, timeout, lease, entry, since<2>(party),
                   since<2>(queue_bytes))
};

/// When a cancel races with a commit, journal order picks the winner. Safe to repeat. An unknown
/// id is refused, and barred for the retention time. From a ready check until the match
/// begins, it counts as declining.
struct cancel_ticket {
  std::string id;
  std::string by;          ///< The player who asks, and must be in it. Empty for a backend.
  std::string excused_by;  ///< The operator who ends it with no penalty, even inside `min_stay`.

  bool operator==(const cancel_ticket&) const = default;
  GREENROOM_FIELDS(id, by, since<2>(excused_by))
};

/// Starts a ticket's lease anew.
struct renew_lease {
  ticket_serial ticket{};
  bool keep = false;     ///< The sending node has a watcher, so the lease stands until it says not.
  bool lets_go = false;  ///< Its last watcher has gone, which may have been before an outage.

  bool operator==(const renew_lease&) const = default;
  GREENROOM_FIELDS(ticket, keep, since<2>(lets_go))
};

/// A player is there: their leases in a party and a private hall start anew, and they are not away.
struct renew_presence {
  static constexpr format_number since_format = 2;

  std::string player;
  bool keep = false;  ///< This and the next are as for `renew_lease`.
  bool lets_go = false;

  bool operator==(const renew_presence&) const = default;
  GREENROOM_FIELDS(player, keep, lets_go)
};

/// A match's server is there, in a mode with `server_lease`, so its seats may be filled.
struct renew_server {
  static constexpr format_number since_format = 2;

  match_id match{};
  bool keep = false;  ///< As for `renew_lease`.

  bool operator==(const renew_server&) const = default;
  GREENROOM_FIELDS(match, keep)
};

/// A queue gives up on a ticket, and says why: its time has run out, or the queue's rules are new
/// and cannot serve it.
/// Expires the ticket if its time is up or this was its last queue.
struct drop_ticket {
  queue_id queue{};
  queue_epoch epoch{};
  ticket_serial ticket{};
  end_reason reason;

  bool operator==(const drop_ticket&) const = default;
  GREENROOM_FIELDS(queue, epoch, ticket, reason)
};

/// Takes all of the tickets or none. Refused if the queue has changed hands or rules since.
struct claim_tickets {
  match_id match{};
  proposal proposed;
  duration hold{};  ///< How long it stands, beyond the time for a ready check and a server.

  bool operator==(const claim_tickets&) const = default;
  GREENROOM_FIELDS(match, proposed, hold)
};

/// Refused once the claim has been released, even if its tickets were claimed again since, and
/// while it lacks an answer or a server. A server that is not taken is reported as unused.
struct commit_match {
  match_id match{};
  std::optional<game_server> server;
  queue_id queue{};               ///< To report the server by, if the claim is no more.
  bool may_have_another = false;  ///< An earlier call may have taken a server that nobody named.
  bool is_resent = false;         ///< It may have landed so long ago that its match is forgotten.

  bool operator==(const commit_match&) const = default;
  GREENROOM_FIELDS(match, server, queue, may_have_another, is_resent)
};

/// No server could be had.
/// The tickets wait again, as old as they were. Refused once the match is committed.
struct release_claim {
  match_id match{};
  bool may_have_server = false;  ///< A call's outcome is unknown.
  queue_id queue{};
  queue_epoch epoch{};  ///< In which the calls were made.
  allocation_failure why{};

  bool operator==(const release_claim&) const = default;
  GREENROOM_FIELDS(match, may_have_server, queue, since<2>(epoch), since<2>(why))
};

/// One player's answer to a ready check.
/// The last player to accept moves the claim on. Safe to repeat, and refused for any match but
/// the one that the ticket was last offered.
struct answer_check {
  std::string ticket;
  std::string player;
  match_id match{};
  bool accept = false;

  bool operator==(const answer_check&) const = default;
  GREENROOM_FIELDS(ticket, player, match, accept)
};

/// Frees the seat once, however often it is asked.
struct leave_match {
  match_id match{};
  std::string player;
  std::string ticket;  ///< Tells this stay from a later one of the same player.
  bool bar = false;    ///< The player is never seated there again.

  bool operator==(const leave_match&) const = default;
  GREENROOM_FIELDS(match, player, ticket, since<2>(bar))
};

/// Closing releases the claims on its seats, so nobody is seated after it.
struct set_backfill {
  match_id match{};
  bool open = false;

  bool operator==(const set_backfill&) const = default;
  GREENROOM_FIELDS(match, open)
};

/// Counts once. A repeat changes nothing, and another result is refused, but for a
/// backend's void, which takes the first one's rating changes back.
struct report_result {
  match_id match{};
  match_result result;
  std::string voided_by;  ///< The backend or operator, if it is their void.

  bool operator==(const report_result&) const = default;
  GREENROOM_FIELDS(match, result, since<2>(voided_by))
};

/// Takes back the rating changes that history has of a match which the ledger has forgotten.
/// Counts once.
struct void_old_match {
  static constexpr format_number since_format = 2;

  match_id match{};
  std::string mode;
  std::vector<rating_change> ratings;
  std::string by;

  bool operator==(const void_old_match&) const = default;
  GREENROOM_FIELDS(match, mode, ratings, by)
};

struct import_ratings {
  std::string mode;
  std::vector<rated_player> players;

  bool operator==(const import_ratings&) const = default;
  GREENROOM_FIELDS(mode, players)
};

/// What the sequencer's node has found out about the journal.
struct report_journal {
  static constexpr format_number since_format = 2;

  journal_space space;
  bool is_full = false;  ///< The room that is left is needed for snapshots.

  bool operator==(const report_journal&) const = default;
  GREENROOM_FIELDS(space, is_full)
};

/// The journal holds nothing from before the snapshot at this position, and so nothing of the
/// players who had been erased by then.
struct report_purge {
  static constexpr format_number since_format = 2;

  journal_position snapshot = 0;

  bool operator==(const report_purge&) const = default;
  GREENROOM_FIELDS(snapshot)
};

using command =
    std::variant<pass_time, load_rules, create_ticket, cancel_ticket, renew_lease, drop_ticket,
                 claim_tickets, commit_match, release_claim, seat_tickets, start_round,
                 remove_member, answer_check, leave_match, set_backfill, report_result,
                 import_ratings, apply_rules, report_journal, renew_presence, change_hall_member,
                 change_hall, rule_on_request, enter_party, change_party_member, hand_over_party,
                 remove_from_party, renew_server, set_queue_state, set_ban, set_cooldown,
                 erase_player, report_history, report_purge, void_old_match>;

/// The commands that the ledger passes to a hall, and carries out on its ruling.
using hall_command = std::variant<create_ticket, start_round, change_hall_member>;

/// The oldest format that can read the command, and the ticket in it.
[[nodiscard]] format_number format_needed(const command& asked);

}  // namespace greenroom
