#include "core/matching/match_queue.hpp"

#include <deque>
#include <map>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include "core/matching/backfill/open_matches.hpp"
#include "core/matching/diagnosis.hpp"
#include "core/matching/lineups.hpp"
#include "core/matching/patience.hpp"
#include "core/matching/search.hpp"

namespace greenroom {
namespace {

/// After this much work, a few milliseconds' worth, `search` starts on no further ticket.
constexpr std::int64_t work_per_call = 100'000;
/// What any ticket costs, whatever its search does.
constexpr std::int64_t work_per_ticket = 50;
/// Each wake-up is an append to an idle cluster's journal.
constexpr duration between_wake_ups = 40ms;
/// Empty pools that are kept for what they have learnt of arrivals.
constexpr std::size_t idle_pools_kept = 256;
constexpr std::size_t surveyed_to_explain = 256;
constexpr std::size_t surveyed_on_expiry = 32;

}  // namespace

struct kept_pool : pool {
  std::size_t tickets = 0;  ///< Those that are set aside too.
  bool listed_idle = false;
};
using pool_map = std::map<std::string, kept_pool>;

struct waiter {
  /// A `held` ticket is promised a seat in a running match, and waits for its turn to be proposed.
  enum class stage : std::uint8_t { to_search, resting, proposed, held, dropped };

  entrant ticket;
  pool_map::iterator home;
  cluster_time due{};  ///< Of its next search, or of its expiry.
  const hard_rule* held_back_by = nullptr;
  stage at = stage::proposed;
  std::uint8_t effort = 0;

  [[nodiscard]] bool is_aside() const { return at >= stage::proposed; }
};

/// Each ticket answers for the matches in which it is the youngest: it searches when it arrives,
/// and rests until the earliest time at which something that it was refused becomes allowed.
struct match_queue::state {
  explicit state(const queue_assignment& given)
      : assignment{given},
        mode{assignment.mode()},
        entry{assignment.name.mode, mode},
        rules{mode},
        running{mode, entry.seats(), rules, assignment.name.region} {}

  void add(const ticket_waiting& waiting) {
    if (waiters.contains(waiting.serial)) return;
    auto enrolled = entry.enrol(waiting, assignment.name.region);
    if (const auto* wrong = std::get_if<misfit>(&enrolled)) {
      drop(waiting.serial, "rules_changed",
           "The rules have changed, and cannot match this ticket: " + wrong->message + ".");
      return;
    }
    auto added = std::make_unique<waiter>(waiter{.ticket = std::get<entrant>(std::move(enrolled))});
    entrant& ticket = added->ticket;
    added->home = pools.try_emplace(rules.key_of(ticket)).first;
    kept_pool& home = added->home->second;
    ++home.tickets;

    const double rating = candidate{ticket}.rating();
    latest_arrival = std::max(latest_arrival, ticket.since);
    if (is_patient(mode)) {
      ticket.sparseness = sparseness_at(mode, home.arrivals, rating, latest_arrival);
    }
    // A ticket that comes back is no new arrival.
    if (ticket.serial > youngest) home.arrivals.record(rating, latest_arrival);
    youngest = std::max(youngest, ticket.serial);

    // The oldest is the next to expire, and by then this one may be gone.
    if (!waiters.empty()) note_objection(*waiters.begin()->second, *added);
    bring_back(*added);
    waiters.emplace(waiting.serial, std::move(added));
  }

  void note_objection(waiter& one, waiter& other) const {
    const cluster_time last_moment = std::min(one.ticket.expires, other.ticket.expires) - 1ms;
    if (const hard_rule* rule =
            rules.objection(candidate{one.ticket}, candidate{other.ticket}, last_moment)) {
      one.held_back_by = other.held_back_by = rule;
    }
  }

  void remove(ticket_serial serial) {
    const auto found = waiters.find(serial);
    if (found == waiters.end()) return;
    running.forget(serial);
    set_aside(*found->second, waiter::stage::dropped);
    const pool_map::iterator home = found->second->home;
    waiters.erase(found);
    if (--home->second.tickets > 0 || std::exchange(home->second.listed_idle, true)) return;

    idle_pools.push_back(home);
    if (idle_pools.size() <= idle_pools_kept) return;
    const pool_map::iterator stalest = idle_pools.front();
    idle_pools.pop_front();
    stalest->second.listed_idle = false;
    if (stalest->second.tickets == 0) pools.erase(stalest);
  }

  void bring_back(waiter& subject) {
    subject.home->second.insert(mode, subject.ticket);
    schedule(subject, waiter::stage::to_search, subject.ticket.expires);
  }

  /// Those of these tickets that are still set aside for that reason.
  void bring_back(const std::vector<ticket_serial>& tickets, waiter::stage why) {
    for (const ticket_serial serial : tickets) {
      const auto found = waiters.find(serial);
      if (found != waiters.end() && found->second->at == why) bring_back(*found->second);
    }
  }

  void set_aside(waiter& subject, waiter::stage why) {
    if (!subject.is_aside()) subject.home->second.erase(mode, subject.ticket);
    schedule(subject, why, never);
  }

  /// The one place that changes a ticket's stage, and so its entries in `timers` and `to_search`.
  void schedule(waiter& subject, waiter::stage at, cluster_time due, int effort = 0) {
    const ticket_serial serial = subject.ticket.serial;
    if (!subject.is_aside()) timers.erase({subject.due, serial});
    if (subject.at == waiter::stage::to_search) to_search.erase({subject.effort, serial});
    subject.at = at;
    subject.due = std::min(due, subject.ticket.expires);
    subject.effort = std::max(subject.effort, static_cast<std::uint8_t>(effort));
    if (!subject.is_aside()) timers.emplace(subject.due, serial);
    if (at == waiter::stage::to_search) to_search.emplace(subject.effort, serial);
  }

  void drop(ticket_serial serial, std::string code, std::string message) {
    decided.drops.push_back(
        {assignment.id, assignment.epoch, serial, {std::move(code), std::move(message)}});
  }

  [[nodiscard]] diagnosis diagnose(const waiter& subject, cluster_time now,
                                   std::size_t limit) const {
    diagnosis found{mode, rules, subject.ticket, now};
    found.survey(subject.home->second, limit);
    auto other = pools.begin();
    for (std::size_t seen = 0; other != pools.end() && seen < idle_pools_kept + limit;
         ++seen, ++other) {
      if (other != subject.home) found.survey(other->second, limit);
    }
    return found;
  }

  std::int64_t expire(waiter& subject) {
    const diagnosis found = diagnose(subject, subject.ticket.expires, surveyed_on_expiry);
    for (const diagnosis::finding& seen : found.findings()) {
      if (seen.objection != nullptr) waiters.at(seen.other->serial)->held_back_by = seen.objection;
    }
    drop(subject.ticket.serial, "timeout",
         "No match was found in time, because " + found.cause(subject.held_back_by) + ".");
    set_aside(subject, waiter::stage::dropped);
    return work_per_ticket + std::ssize(found.findings());
  }

  void propose(const match_search& search, team_split split) {
    lineup players = line_up(search, std::move(split), assignment.name.region);
    for (const ticket_serial serial : players.tickets()) {
      set_aside(*waiters.at(serial), waiter::stage::proposed);
    }
    decided.proposals.push_back({assignment.id, assignment.epoch, std::move(players)});
  }

  /// False if there is no promise.
  bool carry_out(std::optional<seat_promise> promise) {
    if (!promise) return false;
    for (const ticket_serial serial : promise->tickets) {
      set_aside(*waiters.at(serial),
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
    for (auto home = pools.lower_bound(turn.key);
         home != pools.end() && home->first.starts_with(turn.key) && work < work_per_call; ++home) {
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
      return member.ticket != &searcher.ticket && carry_out(running.place(search, *member.ticket));
    });
  }

  /// A ticket that is neither set aside nor put to rest searches again.
  std::int64_t search_for(waiter& subject, cluster_time now) {
    match_search for_seat{mode, entry.seats(), rules, subject.home->second, now};
    if (!running.empty() && carry_out(running.place(for_seat, subject.ticket))) {
      return work_per_ticket + for_seat.work;
    }
    match_search search{mode, entry.seats(), rules, subject.home->second, now, subject.effort};
    std::optional<team_split> found =
        is_duel(mode) ? find_duel(search, subject.ticket) : find_teams(search, subject.ticket);
    if (found) {
      if (!backfill_from(*found, subject, for_seat)) propose(search, *std::move(found));
    } else if (search.cut_short && subject.effort < match_search::most_effort) {
      schedule(subject, waiter::stage::to_search, never, subject.effort + 1);
    } else {
      schedule(subject, waiter::stage::resting, std::min(search.next_chance, for_seat.next_chance));
    }
    return work_per_ticket + for_seat.work + search.work;
  }

  queue_decisions search(cluster_time now) {
    // Timers go first, so that no search sees a ticket whose time is up.
    std::int64_t work = 0;
    while (work < work_per_call && !timers.empty() && timers.begin()->first <= now) {
      waiter& subject = *waiters.at(timers.begin()->second);
      if (subject.ticket.expires <= now) {
        work += expire(subject);
      } else {
        schedule(subject, waiter::stage::to_search, never);
        ++work;
      }
      last_wake_up = now;
    }
    while (work < work_per_call && running.next_due() <= now) {
      if (running.next_due() != always) last_wake_up = now;
      work += fill_next_match(now);
    }
    while (work < work_per_call && !to_search.empty()) {
      work += search_for(*waiters.at(to_search.begin()->second), now);
    }
    last_search = now;
    return std::exchange(decided, {});
  }

  queue_assignment assignment;
  const mode_rules& mode;
  enrolment entry;
  hard_rules rules;
  open_matches running;

  absl::btree_map<ticket_serial, std::unique_ptr<waiter>> waiters;
  pool_map pools;
  std::deque<pool_map::iterator> idle_pools;
  absl::btree_set<std::pair<cluster_time, ticket_serial>> timers;
  /// By effort and then by age, so that long searches never hold up a newcomer's.
  absl::btree_set<std::pair<std::uint8_t, ticket_serial>> to_search;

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
  const std::vector<ticket_serial> tickets = proposed.players.tickets();
  // A ticket that left and came back since may have a promise from another match by now.
  for (const ticket_serial serial : tickets) state_->running.forget(serial);
  state_->bring_back(tickets, waiter::stage::proposed);
  state_->bring_back(tickets, waiter::stage::held);
}

cluster_time match_queue::next_due() const {
  const state& queue = *state_;
  const cluster_time timer = std::min(queue.timers.empty() ? never : queue.timers.begin()->first,
                                      queue.running.next_due());
  if (!queue.to_search.empty() || !queue.decided.drops.empty() || timer <= queue.last_search) {
    return queue.last_search;
  }
  return std::max(timer, queue.last_wake_up + between_wake_ups);
}

std::optional<explanation> match_queue::explain(ticket_serial ticket, cluster_time now) const {
  const auto found = state_->waiters.find(ticket);
  if (found == state_->waiters.end()) return std::nullopt;
  const waiter& subject = *found->second;
  explanation told = state_->diagnose(subject, now, surveyed_to_explain)
                         .explain(subject.home->second.arrivals, subject.held_back_by, subject.due);
  told.mode = state_->assignment.name.mode;
  told.region = state_->assignment.name.region;
  if (subject.at == waiter::stage::proposed || subject.at == waiter::stage::held) {
    told.summary = "A match has been found, and its tickets are being claimed.";
    told.expected_wait = 0ms;
  }
  return told;
}

}  // namespace greenroom
