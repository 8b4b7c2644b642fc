#include "core/matching/queue/match_queue.hpp"

#include "core/matching/backfill/open_matches.hpp"
#include "core/matching/explain/diagnosis.hpp"
#include "core/matching/queue/waiting_room.hpp"
#include "core/matching/search/lineups.hpp"
#include "core/matching/search/patience.hpp"
#include "core/matching/search/search.hpp"

namespace greenroom {
namespace {

/// After this much work, a few milliseconds' worth, `search` starts on no further ticket.
constexpr std::int64_t work_per_call = 100'000;
/// What any ticket costs, whatever its search does.
constexpr std::int64_t work_per_ticket = 50;
constexpr std::int64_t work_per_timer = 10;
/// Each wake-up is an append to an idle cluster's journal.
constexpr duration between_wake_ups = 40ms;
constexpr std::size_t surveyed_to_explain = 256;
constexpr std::size_t surveyed_on_expiry = 32;

}  // namespace

/// Each ticket answers for the matches in which it is the youngest: it searches when it arrives,
/// and rests until the earliest time at which something that it was refused becomes allowed.
struct match_queue::state {
  explicit state(const queue_assignment& given)
      : assignment{given},
        mode{assignment.mode()},
        entry{assignment.name.mode, mode},
        rules{mode},
        running{mode, entry.seats(), rules, assignment.name.region},
        room{mode, entry.seats()},
        find_match{is_duel(mode) ? find_duel : find_teams} {}

  void add(const ticket_waiting& waiting) {
    const bool is_new_arrival = waiting.serial > youngest;
    if (!is_new_arrival && room.find(waiting.serial) != nullptr) return;
    auto enrolled = entry.enrol(waiting, assignment.name.region);
    if (const auto* wrong = std::get_if<validation_error>(&enrolled)) {
      drop(waiting.serial, "rules_changed",
           "The rules have changed, and cannot match this ticket: " + wrong->message + ".");
      return;
    }
    waiter* oldest = room.oldest();
    const std::string key = rules.key_of(std::get<entrant>(enrolled));
    waiter& added = room.add(std::get<entrant>(std::move(enrolled)), key);

    const double rating = candidate{added}.rating();
    arrival_history& arrivals = added.home->arrivals;
    latest_arrival = std::max(latest_arrival, added.since);
    if (is_patient(mode)) {
      added.sparseness = static_cast<float>(sparseness_at(mode, arrivals, rating, latest_arrival));
    }
    if (is_new_arrival) arrivals.record(rating, latest_arrival);
    youngest = std::max(youngest, added.serial);

    // The oldest is the next to expire, and by then this one may be gone.
    if (oldest != nullptr) note_objection(*oldest, added);
    room.bring_back(added);
  }

  void note_objection(waiter& one, waiter& other) const {
    const cluster_time last_moment = std::min(one.expires, other.expires) - 1ms;
    if (const hard_rule* rule = rules.objection(candidate{one}, candidate{other}, last_moment)) {
      one.held_back_by = other.held_back_by = rule_mark{*rule};
    }
  }

  void remove(ticket_serial serial) {
    if (!running.empty()) running.forget(serial);
    room.remove(serial);
  }

  /// Those of these tickets that are still set aside for that reason.
  void bring_back(std::span<const ticket_serial> tickets, waiter::stage why) {
    for (const ticket_serial serial : tickets) {
      waiter* found = room.find(serial);
      if (found != nullptr && found->at == why) room.bring_back(*found);
    }
  }

  void drop(ticket_serial serial, std::string code, std::string message) {
    decided.drops.push_back(
        {assignment.id, assignment.epoch, serial, {std::move(code), std::move(message)}});
  }

  [[nodiscard]] diagnosis diagnose(const waiter& subject, cluster_time now,
                                   std::size_t limit) const {
    diagnosis found{mode, entry.seats(), rules, subject, now};
    found.survey(*subject.home, limit);
    std::size_t pools_left = waiting_room::idle_pools_kept + limit;
    for (const auto& [key, other] : room.pools()) {
      if (pools_left-- == 0) break;
      if (&other != subject.home) found.survey(other, limit);
    }
    return found;
  }

  std::int64_t expire(waiter& subject) {
    const diagnosis found = diagnose(subject, subject.expires, surveyed_on_expiry);
    for (const diagnosis::finding& seen : found.findings()) {
      if (seen.objection == nullptr) continue;
      room.find(seen.other->serial)->held_back_by = rule_mark{*seen.objection};
    }
    drop(subject.serial, "timeout",
         "No match was found in time, because " + found.cause(subject.held_back_by.get()) + ".");
    room.set_aside(subject, waiter::stage::dropped);
    return work_per_ticket + std::ssize(found.findings());
  }

  void propose(const match_search& search, const team_split& split) {
    decided.proposals.push_back(
        {assignment.id, assignment.epoch, line_up(search, split, assignment.name.region)});
    for (const team_members& team : split.teams) {
      for (const candidate& member : team) {
        room.set_aside(*room.find(member.ticket->serial), waiter::stage::proposed);
      }
    }
  }

  /// False if there is no promise.
  bool carry_out(std::optional<seat_promise> promise) {
    if (!promise) return false;
    for (const ticket_serial serial : promise->tickets) {
      room.set_aside(*room.find(serial),
                     promise->players ? waiter::stage::proposed : waiter::stage::held);
    }
    if (promise->players) {
      decided.proposals.push_back({.queue = assignment.id,
                                   .epoch = assignment.epoch,
                                   .players = *std::move(promise->players),
                                   .backfill = promise->target});
    }
    return true;
  }

  std::int64_t fill_next_match(cluster_time now) {
    const open_matches::turn turn = running.take_turn();
    std::int64_t work = work_per_ticket;
    for (auto home = room.pools().lower_bound(turn.key);
         home != room.pools().end() && home->first.starts_with(turn.key) && work < work_per_call;
         ++home) {
      match_search search{mode, entry.seats(), rules, home->second, now};
      const bool filled = carry_out(running.fill(search, turn.id));
      work += 1 + search.work;
      if (filled) break;
    }
    return work;
  }

  /// A new match may have picked tickets whose own turn to look for a seat has not come yet.
  bool backfill_from(const team_split& split, const waiter& searcher, match_search& search) {
    return !running.empty() && std::ranges::any_of(split.tickets(), [&](candidate member) {
      return member.ticket != &searcher && carry_out(running.place(search, *member.ticket));
    });
  }

  /// A ticket that is neither set aside nor put to rest searches again.
  std::int64_t search_for(waiter& subject, cluster_time now) {
    match_search for_seat{mode, entry.seats(), rules, *subject.home, now};
    if (!running.empty() && carry_out(running.place(for_seat, subject))) {
      return work_per_ticket + for_seat.work;
    }
    match_search search{mode, entry.seats(), rules, *subject.home, now, subject.effort};
    if (const std::optional<team_split> found = find_match(search, subject)) {
      if (!backfill_from(*found, subject, for_seat)) propose(search, *found);
    } else if (search.cut_short && subject.effort < match_search::most_effort) {
      room.search_again(subject, subject.effort + 1);
    } else {
      room.rest(subject, std::min(search.next_chance, for_seat.next_chance), search.holds_out);
    }
    return work_per_ticket + for_seat.work + search.work;
  }

  queue_decisions search(cluster_time now) {
    // Timers go first, so that no search sees a ticket whose time is up.
    std::int64_t work = 0;
    while (work < work_per_call && room.next_timer() <= now) {
      waiter* expired = room.take_timer(now);
      work += expired == nullptr ? work_per_timer : expire(*expired);
      last_wake_up = now;
    }
    while (work < work_per_call && running.next_due() <= now) {
      if (running.next_due() != always) last_wake_up = now;
      work += fill_next_match(now);
    }
    while (work < work_per_call && room.next_to_search() != nullptr) {
      work += search_for(*room.next_to_search(), now);
    }
    last_search = now;
    return std::exchange(decided, {});
  }

  queue_assignment assignment;
  const mode_rules& mode;
  enrolment entry;
  hard_rules rules;
  open_matches running;
  waiting_room room;
  decltype(&find_duel) find_match;

  queue_decisions decided;
  ticket_serial youngest{};
  cluster_time latest_arrival{};
  cluster_time last_search{};
  cluster_time last_wake_up = always;
};

match_queue::match_queue(const queue_assignment& assignment)
    : state_{std::make_unique<state>(assignment)} {}
match_queue::match_queue(match_queue&&) noexcept = default;
match_queue& match_queue::operator=(match_queue&&) noexcept = default;
match_queue::~match_queue() = default;

void match_queue::follow(const queue_event& event, cluster_time now) {
  if (const auto* waiting = std::get_if<ticket_waiting>(&event)) state_->add(*waiting);
  if (const auto* left = std::get_if<ticket_left>(&event)) state_->remove(left->serial);
  if (const auto* room = std::get_if<match_has_room>(&event)) {
    state_->bring_back(state_->running.open(*room, now), waiter::stage::held);
  }
  if (const auto* full = std::get_if<match_has_no_room>(&event)) {
    state_->bring_back(state_->running.close(full->match), waiter::stage::held);
  }
}

queue_decisions match_queue::search(cluster_time now) {
  return state_->search(now);
}

void match_queue::refused(const proposal& proposed) {
  if (proposed.backfill) {
    state_->bring_back(state_->running.refused(*proposed.backfill), waiter::stage::held);
  }
  const auto tickets = proposed.players.tickets();
  // A ticket that left and came back since may have a promise from another match by now.
  for (const ticket_serial serial : tickets) state_->running.forget(serial);
  state_->bring_back(tickets, waiter::stage::proposed);
  state_->bring_back(tickets, waiter::stage::held);
}

cluster_time match_queue::next_due() const {
  const state& queue = *state_;
  const cluster_time timer = std::min(queue.room.next_timer(), queue.running.next_due());
  if (queue.room.next_to_search() != nullptr || !queue.decided.drops.empty() ||
      timer <= queue.last_search) {
    return queue.last_search;
  }
  return std::max(timer, queue.last_wake_up + between_wake_ups);
}

std::optional<explanation> match_queue::explain(ticket_serial ticket, cluster_time now) const {
  const waiter* found = state_->room.find(ticket);
  if (found == nullptr) return std::nullopt;
  const waiter& subject = *found;
  explanation told = state_->diagnose(subject, now, surveyed_to_explain)
                         .explain(subject.home->arrivals, subject.held_back_by.get(), subject.due);
  told.mode = state_->assignment.name.mode;
  told.region = state_->assignment.name.region;
  if (subject.at == waiter::stage::proposed || subject.at == waiter::stage::held) {
    told.summary = "A match has been found, and its tickets are being claimed.";
    told.expected_wait = 0ms;
  }
  return told;
}

}  // namespace greenroom
