#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/by_name.hpp"
#include "core/ledger/ledger_state.hpp"
#include "core/ledger/outcome.hpp"
#include "core/ledger/tables/ticket_table.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// The state machine that every node keeps a copy of: a pure function from (state, command, time)
/// to changes or a named refusal. It sees that a ticket ends once and that a player has one at a
/// time, and knows nothing of how a good match is chosen.
///
/// A refusal leaves the ledger as it was, unless its command says otherwise. A ticket's version
/// rises with every change.
class ledger {
public:
  /// How long after its timeout the ledger expires a ticket that its queue has not dropped. The
  /// queue goes first because it can say what held the ticket back.
  static constexpr duration timeout_grace = 3s;

  /// A burst of deadlines is spread over several batches.
  static constexpr std::size_t deadlines_per_batch = 4096;

  ledger() = default;
  explicit ledger(ledger_state state);

  /// Wrong share codes are kept while they count. With this many, every code is refused.
  static constexpr std::size_t most_wrong_codes = 2'000'000;

  /// Applies the journal's next batch: its time, its roster changes, its format, then the
  /// submissions that have not been applied before. Throws `unknown_field`, after which the ledger
  /// is of no use, for a command that a later build wrote.
  std::vector<submission_outcomes> apply(const batch& next);

  /// The two halves of a batch, for running without a journal.
  void advance(cluster_time time);
  outcome apply(const command& asked, incarnation sender = {});

  [[nodiscard]] ledger_changes take_changes();

  /// The state for a new journal to start from, at position 1 and with no members. Nobody knows
  /// what became of a live ticket after this moment, so each expires. Halls end and backfill
  /// closes, and matches that have begun can still get their results.
  [[nodiscard]] ledger_state restored(std::uint64_t entropy) &&;

  /// The same with only the rules, the ratings and the seed of the signing key.
  [[nodiscard]] static ledger_state rules_and_ratings_of(const ledger_state& saved,
                                                         std::uint64_t entropy);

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
  /// `match` is a view that the caller has just taken of the ticket's match, to be shared; or null.
  [[nodiscard]] ticket_view view(ticket_serial serial,
                                 std::shared_ptr<const match_view> match = nullptr) const;
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<const match_view> view(match_id id) const;
  /// Null if there is none. A hall that has ended has no members, and is kept for the retention
  /// time.
  [[nodiscard]] std::shared_ptr<const hall_view> view(hall_id id) const;
  [[nodiscard]] player_view view_player(const std::string& id) const;
  [[nodiscard]] cluster_view view_cluster() const;

  /// Up to `limit` events that follow that one. Empty if some are gone, or if it is yet to come.
  [[nodiscard]] std::optional<feed_view> view_feed(event_id after, std::size_t limit) const;
  /// An event that the feed has, without its ticket or match.
  [[nodiscard]] event_view view(event_id id) const;
  /// A reader's cursor is one of this feed's if it equals the one that this gives for its place.
  [[nodiscard]] feed_cursor cursor_at(event_id id) const { return state_.terms.cursor_at(id); }
  /// The place that comes before the oldest event.
  [[nodiscard]] event_id feed_start() const;
  /// Those of a ticket's events that the feed still has, oldest first.
  [[nodiscard]] std::vector<event_view> story_of(ticket_serial serial) const;

  /// The work is in proportion to `limit`, however few of the ratings are that mode's.
  [[nodiscard]] ratings_view view_ratings(const std::string& mode, rating_id after,
                                          std::size_t limit) const;

  /// Each refuses new tickets.
  [[nodiscard]] bool is_journal_full() const { return state_.journal.is_full; }
  [[nodiscard]] bool is_at_max_tickets() const;
  [[nodiscard]] bool is_at_max_ticket_mib() const;

  /// Whether the queue's recent allocations have failed, and none has succeeded since.
  [[nodiscard]] bool is_short_of_servers(queue_id queue) const;
  [[nodiscard]] const absl::btree_set<match_id>& awaiting_server() const {
    return awaiting_server_;
  }

  /// Its live tickets, claimed ones included, oldest first.
  [[nodiscard]] const absl::btree_set<ticket_serial>& tickets_in(queue_id queue) const;

  /// The event that tells a queue of a ticket that is waiting.
  [[nodiscard]] ticket_waiting waiting_event(ticket_serial serial) const;

  /// What a queue's new owner must be told of a ticket. Empty if it is none of that queue's.
  [[nodiscard]] std::optional<queue_event> introduction(queue_id queue, ticket_serial serial) const;

  /// What a queue's new owner must be told before any ticket: which of its matches have room.
  [[nodiscard]] std::vector<addressed_event> matches_with_room(queue_id queue) const;

  /// Up to `most` that have not ended. The present term's come first, newest first.
  [[nodiscard]] std::vector<hall_id> some_private_halls(std::size_t most) const;

private:
  struct deadline {
    enum class kind : std::uint8_t { lease, ticket, match, meeting, hall, guess, cooldown };
    cluster_time at{};
    kind of{};
    std::uint64_t id = 0;

    auto operator<=>(const deadline&) const = default;
  };

  // Batches, rules and deadlines (ledger.cpp).

  outcome run(const pass_time& asked, incarnation sender);
  /// Takes the rules if there are none or, with `replace`, if the file has changed.
  outcome run(const load_rules& asked, incarnation sender);
  /// Rules that are in force already are no change, and so no conflict.
  outcome run(const apply_rules& asked, incarnation sender);
  outcome run(const report_journal& asked, incarnation sender);
  [[nodiscard]] bool is_file_unchanged(const load_rules& asked) const;
  void begin_term(std::uint64_t entropy);
  void raise_format(format_number format);
  /// Every claim is released, every queue starts a new epoch, and tickets that are left with no
  /// queue expire.
  void enact(const rulebook& book);
  /// Null if the rules no longer have the queue's mode.
  [[nodiscard]] const mode_rules* mode_of(queue_id queue) const;
  std::vector<outcome> run_all(const submission& taken);
  void meet(const deadline& due);
  template <class Id>
  void reschedule(deadline::kind of, Id id, cluster_time& due, cluster_time to);
  void absorb(std::uint64_t fact);

  // Tickets (ledger_tickets.cpp).

  /// A repeat of the same id and body gives the first ticket, for as long as that is retained.
  outcome run(const create_ticket& asked, incarnation sender);
  /// When a cancel races with a commit, journal order picks the winner. Safe to repeat. An unknown
  /// id is refused, and barred for the retention time. In a ready check it counts as declining.
  outcome run(const cancel_ticket& asked, incarnation sender);
  /// Expires the ticket if its time is up or this was its last queue.
  outcome run(const drop_ticket& asked, incarnation sender);
  /// Zero for an id that is free. A matched ticket's is, after the retention time, even while its
  /// match keeps the ticket.
  [[nodiscard]] ticket_serial holder_of(std::string_view id) const;
  /// A player's cancel bars the id to that player alone, or anyone could spoil another's ids.
  outcome bar(const cancel_ticket& asked, ticket_serial earlier);
  [[nodiscard]] outcome check_players(const create_ticket& asked,
                                      std::span<const std::string_view> players) const;
  ticket_serial add_ticket(const create_ticket& asked, queue_list queues);
  void index_ticket(ticket_serial serial, const ticket_record& ticket);
  void set_state(ticket_serial serial, ticket_record& ticket, ticket_state state);
  void start_waiting(ticket_serial serial, ticket_record& ticket);
  void watch_timeout(ticket_serial serial, ticket_record& ticket);
  void tell_queues_of(ticket_serial serial);
  void leave_queue(ticket_serial serial, queue_id queue, end_reason reason);
  void time_out(ticket_serial serial, end_reason reason);
  void withdraw(ticket_serial serial, ticket_state state, end_reason reason);
  void end(ticket_serial serial, ticket_record& ticket, ticket_state state);
  void forget(ticket_serial serial);

  // Leases (ledger_leases.cpp).

  outcome run(const renew_lease& asked, incarnation sender);
  void open_lease(ticket_serial serial, duration length);
  void renew(ticket_serial serial, incarnation node, bool keep);
  void close_lease(ticket_serial serial);
  void restart_leases_kept_by(incarnation node);

  // From claim to commit (ledger_claims.cpp).

  /// Takes all of the tickets or none. Refused if the queue has changed hands or rules since.
  outcome run(const claim_tickets& asked, incarnation sender);
  /// Refused once the claim has been released, even if its tickets were claimed again since, and
  /// while it lacks an answer or a server. A server that is not taken is reported as unused.
  outcome run(const commit_match& asked, incarnation sender);
  /// The tickets wait again, as old as they were. Refused once the match is committed.
  outcome run(const release_claim& asked, incarnation sender);
  [[nodiscard]] bool seats_each_player_once(const lineup& players) const;
  void add_claim(match_id id, const proposal& proposed);
  /// Returns the queue of the region where the match is played. A queue may propose a better region
  /// than its own, which all of its tickets allow, but gets its own while that one has no servers.
  [[nodiscard]] queue_id settle_region(lineup& players, queue_id proposer) const;
  /// The step after the ready check. False if the claim needs no server, and can be committed.
  bool reserve(match_id id, duration hold);
  void mark_tickets(match_id id, ticket_state state);
  void commit(match_id id);
  /// `leaving` are those of its tickets that the caller is about to end.
  void release(match_id id, std::span<const ticket_serial> leaving = {});
  void stop_awaiting_server(match_id id);
  void erase_match(match_id id);

  // Ready checks and cooldowns (ledger_ready_checks.cpp).

  /// The last player to accept moves the claim on. Safe to repeat, and refused for any match but
  /// the one that the ticket was last offered.
  outcome run(const answer_check& asked, incarnation sender);
  void open_check(match_id id, duration length, duration hold);
  /// Ends the ticket. `by` is the player who pays for that; if it is empty, all of them do.
  void decline(ticket_serial serial, std::string_view by);
  void run_out(match_id id);
  /// A lease that ends in a check is silence to the end, or hanging up would be a free decline.
  void let_lease_lapse(ticket_serial serial);
  void excuse_checks();
  void penalise(ticket_serial serial, std::string_view player, const cooldown_rules& rules);
  [[nodiscard]] std::optional<duration> cooldown_of(std::string_view player) const;
  void forgive(cooldown_id id);

  // From commit to close (ledger_matches.cpp).

  /// Frees the seat once, however often it is asked.
  outcome run(const leave_match& asked, incarnation sender);
  /// Counts once. A repeat changes nothing, and another result is refused.
  outcome run(const report_result& asked, incarnation sender);
  [[nodiscard]] outcome check_has_begun(match_id id) const;
  [[nodiscard]] std::string_view player_in(const seat& taken) const;
  [[nodiscard]] bool is_rematch(const lineup& players) const;
  void start_match(match_id id);
  void announce(match_id id, event_kind what, std::shared_ptr<event_details> details = {});
  void close(match_id id, match_ending ending);
  void meet_match_deadline(match_id id);
  void forget(match_id id);

  // Backfill (ledger_backfill.cpp).

  /// Closing releases the claims on its seats, so nobody is seated after it.
  outcome run(const set_backfill& asked, incarnation sender);
  [[nodiscard]] outcome check_backfill(const proposal& proposed) const;
  /// Those who play, and those whose claims on its seats are open.
  [[nodiscard]] lineup roster_of(match_id id) const;
  [[nodiscard]] std::optional<match_has_room> room_in(match_id id) const;
  void open_backfill(match_id id, const mode_rules& mode);
  /// After any change to the roster.
  void offer_seats(match_id id);
  void merge_claim(match_id claim);
  void stop_backfill(match_id id);

  // Ratings (ledger_ratings.cpp).

  outcome run(const import_ratings& asked, incarnation sender);
  [[nodiscard]] const skill* skill_of(std::string_view player, const std::string& mode) const;
  void store_skill(std::string_view player, const std::string& mode, const skill& is);
  [[nodiscard]] std::vector<rating_change> rate_match(const match_record& match,
                                                      const match_result& result);
  void add_kept_ratings(ticket_waiting& event, queue_id queue) const;

  // The event feed (ledger_feed.cpp).

  void publish(event_kind what, ticket_serial serial, ticket_record& ticket, match_id about = {},
               std::shared_ptr<event_details> details = {});
  event_id publish(event_record event);
  void report_unused(match_id id, queue_id queue, const std::optional<game_server>& server);
  /// Drops the events that have been kept for the retention time, and those up to `last`.
  void trim_feed(event_id last = {});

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
  [[nodiscard]] bool is_out_of_guesses(const std::string& player, const std::string& code) const;
  /// The outcome `is_new` if it is a short code that nobody has tried lately.
  outcome refuse_wrong_code(const std::string& player, const std::string& code);
  void index_guess(const guess_record& guess);
  void forget_guess(guess_id id);

  ledger_state state_;
  ledger_changes changes_;

  // Indexes. Nothing ever walks a hash table.
  absl::btree_set<deadline> deadlines_;
  ticket_index named_;
  by_name<std::vector<meeting>> meetings_of_;
  by_name<cooldown_id> cooldowns_of_;
  by_name<absl::InlinedVector<rating_id, 2>> ratings_of_;
  absl::btree_set<match_id> awaiting_server_;
  std::map<queue_id, absl::btree_set<ticket_serial>> tickets_in_;
  absl::flat_hash_map<std::string, hall_id> codes_;
  absl::flat_hash_map<std::string, hall_id> kept_seats_;  ///< By player, while they play a round.
  absl::flat_hash_map<std::string, std::uint32_t> guesses_of_;
  absl::flat_hash_map<std::string, std::uint32_t> guesses_at_;  ///< By short code.
  absl::btree_set<hall_id> private_halls_;
  std::uint64_t open_halls_ = 0;
};

template <class Id>
void ledger::reschedule(deadline::kind of, Id id, cluster_time& due, cluster_time to) {
  if (due != never) deadlines_.erase({due, of, number_of(id)});
  due = to;
  if (due != never) deadlines_.insert({due, of, number_of(id)});
}

}  // namespace greenroom
