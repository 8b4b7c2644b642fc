#include "core/matching/backfill/open_matches.hpp"

#include <algorithm>

#include "core/matching/backfill/newcomers.hpp"

namespace greenroom {

open_matches::open_matches(const mode_rules& mode, const seating& seats, const hard_rules& rules,
                           std::string region)
    : mode_{mode}, seats_{seats}, rules_{rules}, region_{std::move(region)}, index_{mode, rules} {}

open_matches::released open_matches::open(const match_has_room& report, cluster_time now) {
  if (!mode_.backfill || report.players.region != region_) return {};
  const auto earlier = matches_.find(report.match);
  const bool is_known = earlier != matches_.end();
  record fresh{.match = open_match::read(mode_, seats_, rules_, report,
                                         is_known ? earlier->second.match.get() : nullptr),
               .roster_version = report.roster_version,
               .since = is_known ? earlier->second.since : now};
  released tickets = close(report.match);
  if (!fresh.match) return tickets;

  record& kept = matches_[report.match] = std::move(fresh);
  index_.insert(listed(report.match, kept));
  look_at(always, report.match, kept);
  return tickets;
}

open_matches::released open_matches::close(match_id id) {
  const auto found = matches_.find(id);
  if (found == matches_.end()) return {};
  record& kept = found->second;
  index_.erase(listed(id, kept));
  look_at(never, id, kept);
  released tickets = end_promises(*kept.match);
  matches_.erase(found);
  return tickets;
}

open_matches::released open_matches::refused(const backfill_target& target) {
  const auto found = matches_.find(target.match);
  if (found == matches_.end() || found->second.roster_version != target.roster_version) return {};
  record& kept = found->second;
  index_.erase(listed(target.match, kept));
  released tickets = end_promises(*kept.match);
  index_.insert(listed(target.match, kept));
  kept.in_flight = false;
  look_at(always, target.match, kept);
  return tickets;
}

void open_matches::forget(ticket_serial ticket) {
  const auto promise = promised_.extract(ticket);
  if (promise.empty()) return;
  const match_id id = promise.mapped();
  record& kept = matches_.at(id);
  index_.erase(listed(id, kept));
  kept.match->remove(ticket);
  index_.insert(listed(id, kept));
  look_at(always, id, kept);
}

open_matches::released open_matches::end_promises(open_match& match) {
  released tickets;
  tickets.reserve(match.newcomers().size());
  for (const candidate& newcomer : match.newcomers()) tickets.push_back(newcomer.ticket->serial);
  for (const ticket_serial ticket : tickets) {
    promised_.erase(ticket);
    match.remove(ticket);
  }
  return tickets;
}

void open_matches::look_at(cluster_time due, match_id id, record& kept) {
  turns_.erase({std::exchange(kept.due, due), kept.since, id});
  if (due != never) turns_.emplace(due, kept.since, id);
}

cluster_time open_matches::next_due() const {
  return turns_.empty() ? never : std::get<0>(*turns_.begin());
}

open_matches::turn open_matches::take_turn() {
  const match_id id = std::get<match_id>(*turns_.begin());
  record& kept = matches_.at(id);
  look_at(never, id, kept);
  return {id, kept.match->key()};
}

std::optional<seat_promise> open_matches::fill(match_search& search, match_id id,
                                               std::optional<candidate> caller) {
  record& kept = matches_.at(id);
  const std::size_t promised_before = kept.match->newcomers().size();
  // The chances that turn up here are the match's, and not the caller's.
  match_search own{mode_, seats_, rules_, search.waiting, search.now};
  index_.erase(listed(id, kept));
  const bool added = add_newcomers(own, *kept.match, caller);
  index_.insert(listed(id, kept));
  look_at(std::min(kept.due, own.next_chance), id, kept);
  search.work += own.work;
  if (!added) return std::nullopt;

  seat_promise promise{.target = {id, kept.roster_version}};
  for (const candidate& newcomer : kept.match->newcomers().subspan(promised_before)) {
    promise.tickets.push_back(newcomer.ticket->serial);
    promised_[newcomer.ticket->serial] = id;
  }
  if (!std::exchange(kept.in_flight, true))
    promise.players = kept.match->line_up_newcomers(region_);
  return promise;
}

std::optional<seat_promise> open_matches::place(match_search& search, const entrant& ticket) {
  for (const vacancy_index::opening& found : index_.openings_for(search, ticket)) {
    if (auto promise = fill(search, found.id, found.as)) return promise;
  }
  return std::nullopt;
}

}  // namespace greenroom
