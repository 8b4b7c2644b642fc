#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "core/ledger/ledger_state.hpp"
#include "core/ledger/outcome.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// The state machine that every node keeps a copy of: a pure function from (state, command, time)
/// to changes or a named refusal. It sees that a ticket ends once and that a player has one at a
/// time, and knows nothing of how a good match is chosen.
///
/// A refusal leaves the ledger as it was. A ticket's version rises with every change.
class ledger {
public:
  /// How long after its timeout the ledger expires a ticket that its queue has not dropped. The
  /// queue goes first because it can say what held the ticket back.
  static constexpr duration timeout_grace = 3s;

  /// A burst of deadlines is spread over several batches.
  static constexpr std::size_t deadlines_per_batch = 4096;

  ledger() = default;
  explicit ledger(ledger_state state);

  /// Applies the journal's next batch: its time, its roster changes, then the submissions that
  /// have not been applied before.
  std::vector<submission_outcomes> apply(const batch& next);

  /// The two halves of a batch, for running without a journal.
  void advance(cluster_time time);
  outcome apply(const command& asked, incarnation sender = {});

  [[nodiscard]] ledger_changes take_changes();

  // Reading (ledger_views.cpp).

  [[nodiscard]] const ledger_state& state() const { return state_; }
  [[nodiscard]] const ledger_mark& mark() const { return state_.mark; }
  [[nodiscard]] cluster_time now() const { return state_.mark.time; }
  [[nodiscard]] const roster& nodes() const { return state_.nodes; }
  [[nodiscard]] std::shared_ptr<const rules_in_force> rules() const { return state_.rules; }
  [[nodiscard]] queue_assignment assignment(queue_id queue) const;

  /// When `advance` next has something to do.
  [[nodiscard]] cluster_time next_deadline() const;

  /// Empty for an id that is unknown, forgotten or barred.
  [[nodiscard]] std::optional<ticket_serial> find_ticket(std::string_view id) const;
  [[nodiscard]] ticket_view view(ticket_serial serial) const;
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<const match_view> view(match_id id) const;
  /// Null if there is none. A hall that has ended has no members, and is kept for the retention
  /// time.
  [[nodiscard]] std::shared_ptr<const hall_view> view(hall_id id) const;
  [[nodiscard]] player_view view_player(const std::string& id) const;
  [[nodiscard]] cluster_view view_cluster() const;

  /// The event that tells a queue of a ticket that is waiting.
  [[nodiscard]] ticket_waiting waiting_event(ticket_serial serial) const;

  /// What a queue's new owner must be told of a ticket. Empty if it is none of that queue's.
  [[nodiscard]] std::optional<queue_event> introduction(queue_id queue, ticket_serial serial) const;

  /// The highest id that the queue has given a hall. Zero for none.
  [[nodiscard]] hall_id last_hall_of(queue_id queue) const;

private:
  struct player_entry {
    ticket_serial live{};
    match_id last_match{};
  };

  struct deadline {
    enum class kind : std::uint8_t { lease, ticket, match, meeting, hall, guess };
    cluster_time at{};
    kind of{};
    std::uint64_t id = 0;

    auto operator<=>(const deadline&) const = default;
  };

  // Batches, rules and deadlines (ledger.cpp).

  outcome run(const pass_time& asked, incarnation sender);
  /// Takes the rules if there are none or, with `replace`, if the file has changed. Every queue
  /// then starts a new epoch, and tickets that are left with no queue expire.
  outcome run(const load_rules& asked, incarnation sender);
  std::vector<outcome> run_all(const submission& taken);
  void meet(const deadline& due);
  template <class Id>
  void reschedule(deadline::kind of, Id id, cluster_time& due, cluster_time to);
  void absorb(std::uint64_t fact);

  // Tickets (ledger_tickets.cpp).

  /// A repeat of the same id and body gives the first ticket, for as long as that is retained.
  outcome run(const create_ticket& asked, incarnation sender);
  /// When a cancel races with a commit, journal order picks the winner. Safe to repeat. An unknown
  /// id is refused, and barred for the retention time: the one refusal that leaves a trace.
  outcome run(const cancel_ticket& asked, incarnation sender);
  /// Expires the ticket if its time is up or this was its last queue.
  outcome run(const drop_ticket& asked, incarnation sender);
  ticket_serial add_ticket(const create_ticket& asked, std::vector<queue_id> queues);
  void index_ticket(ticket_serial serial, const ticket_record& ticket);
  void set_state(ticket_serial serial, ticket_record& ticket, ticket_state state);
  void start_waiting(ticket_serial serial, ticket_record& ticket);
  void watch_timeout(ticket_serial serial, ticket_record& ticket);
  void tell_queues_of(ticket_serial serial);
  void leave_queue(ticket_serial serial, queue_id queue, end_reason reason);
  void withdraw(ticket_serial serial, ticket_state state, end_reason reason);
  void end(ticket_serial serial, ticket_record& ticket, ticket_state state);
  void forget(ticket_serial serial);

  // Leases (ledger_leases.cpp).

  outcome run(const renew_lease& asked, incarnation sender);
  void open_lease(ticket_serial serial, duration length);
  void renew(ticket_serial serial, incarnation node, bool keep);
  void close_lease(ticket_serial serial);
  void restart_leases_kept_by(incarnation node);

  // Claims and matches (ledger_matches.cpp).

  /// Takes all of the tickets or none. Refused if the queue has changed hands or rules since.
  outcome run(const claim_tickets& asked, incarnation sender);
  /// Refused once the claim has been released, even if its tickets were claimed again since.
  outcome run(const commit_match& asked, incarnation sender);
  /// The tickets wait again, as old as they were. Refused once the match is committed.
  outcome run(const release_claim& asked, incarnation sender);
  [[nodiscard]] bool seats_each_player_once(const lineup& players) const;
  void reserve(match_id id, queue_id queue, const lineup& players, duration hold);
  void release(match_id id);
  void forget(match_id id);
  void erase_match(match_id id);

  // Who has met whom (ledger_meetings.cpp).

  void record_meeting(match_id id, const match_record& match);
  void index_meeting(match_id id, const meeting_record& met);
  void forget_meeting(match_id id);

  // Halls of both kinds (ledger_halls.cpp).

  /// Cancels the target's ticket, or frees the seat kept for them. Safe to repeat.
  outcome run(const remove_member& asked, incarnation sender);
  [[nodiscard]] const mode_rules* hall_mode_of(queue_id queue) const;
  [[nodiscard]] bool must_stay(const ticket_record& ticket) const;
  void vacate(hall_id id, ticket_serial serial);
  void announce(hall_id id);
  void review_halls();
  void meet_hall_deadline(hall_id id);

  // Public halls (ledger_public_halls.cpp).

  /// Seats all of the tickets or none. Refused unless it names every member, finds each ticket
  /// where it says, keeps to the hall's size and has no idol twice.
  outcome run(const seat_tickets& asked, incarnation sender);
  [[nodiscard]] outcome check(const seat_tickets& asked) const;
  [[nodiscard]] bool is_whole_hall(const proposal& proposed) const;
  [[nodiscard]] bool is_starting(const hall_record& hall) const;
  [[nodiscard]] bool is_full(const hall_record& hall) const;
  [[nodiscard]] hall_changed hall_event(hall_id id, queue_id listener) const;
  void disband(hall_id id);

  // Private halls (ledger_private_halls.cpp).

  /// A repeat of the last round gives its match.
  outcome run(const start_round& asked, incarnation sender);
  outcome open_private_hall(const create_ticket& asked);
  /// A wrong code is refused, and counted against the limits on guessing.
  outcome join_private_hall(const create_ticket& asked);
  outcome seat_in_private(hall_id id, const create_ticket& asked, std::vector<hall_member> party);
  void index_private_hall(hall_id id, const hall_record& hall);
  void keep_seats(hall_id id, match_id round);
  void free_kept_seat(const std::string& player);
  void close_private_hall(hall_id id, const end_reason& reason);
  void forget_guess(guess_id id);

  ledger_state state_;
  ledger_changes changes_;

  // Indexes. Nothing ever walks a hash table.
  absl::btree_set<deadline> deadlines_;
  absl::flat_hash_map<std::string_view, ticket_serial> serials_;  ///< Keys point into the bodies.
  absl::flat_hash_map<std::string, player_entry> players_;
  absl::flat_hash_map<std::string, std::vector<meeting>> meetings_of_;
  std::map<queue_id, std::uint64_t> queue_sizes_;
  absl::flat_hash_map<std::string, hall_id> codes_;
  absl::flat_hash_map<std::string, hall_id> kept_seats_;  ///< By player, while they play a round.
  absl::flat_hash_map<std::string, std::uint32_t> guesses_of_;
  std::uint64_t open_halls_ = 0;
};

template <class Id>
void ledger::reschedule(deadline::kind of, Id id, cluster_time& due, cluster_time to) {
  if (due != never) deadlines_.erase({due, of, number_of(id)});
  due = to;
  if (due != never) deadlines_.insert({due, of, number_of(id)});
}

}  // namespace greenroom
