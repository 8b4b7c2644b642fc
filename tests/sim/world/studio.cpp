#include "tests/sim/world/studio.hpp"

#include <array>

#include "tests/sim/world/as_seen.hpp"

namespace greenroom {
namespace {

constexpr moment longest_game = 6s;

sim_allocator::fate random_fate(agenda& chance) {
  using enum allocation::verdict;
  constexpr std::array troubles{failed,  failed,     no_server,  contended,
                                garbled, unanswered, unanswered, starting};
  const bool goes_wrong = chance.below(10) < 3;
  return {goes_wrong ? troubles.at(chance.below(troubles.size())) : allocated,
          chance.between(1ms, chance.one_in(5) ? 1200ms : 60ms)};
}

}  // namespace

studio::studio(sim_world& world, studio_history& seen) : world_{world}, calls_{world}, seen_{seen} {
  world_.servers.is_idempotent = world_.time.one_in(2);
  world_.servers.decide = [this](const match_view&) { return random_fate(world_.time); };
  read_feed(std::nullopt);
}

void studio::read_feed(std::optional<feed_cursor> after) {
  const api::read_events asked{
      .after = after, .limit = world_.time.one_in(4) ? 7U : 500U, .wait = 2s};
  ask(world_.time.between({}, 200ms), asked, [this](const client_view& reply, moment) {
    // If the cursor has expired, the checkers miss the rest of the feed.
    const auto* page = std::get_if<feed_view>(&reply);
    if (page == nullptr) return;
    for (const event_view& event : page->events) {
      seen_.events.push_back(as_seen(event));
      if (event.ticket && event.ticket->party != party_serial{}) {
        seen_.party_tickets.emplace(event.ticket->body.id(), event.ticket->body.unpack());
      }
      if (event.kind == event_kind::match_started && event.match->server) host(*event.match);
    }
    seen_.allocated_to = world_.servers.allocated_to;
    if (!is_winding_up_ || !page->events.empty() || calls_.open() > 1) read_feed(page->next);
  });
}

void studio::host(const match_view& match) {
  using enum match_exchange::kind;
  agenda& chance = world_.time;
  const seen_match began = as_seen(match);
  const auto at_some_time = [&] { return chance.between({}, longest_game); };
  match_result outcome{.is_void = chance.one_in(8)};

  for (const seen_team& team : began.teams) {
    outcome.ranks.push_back(static_cast<std::uint32_t>(1 + chance.below(2)));
    for (const seen_player& player : team.players) {
      if (!match.backfill || !chance.one_in(3)) continue;
      const leave_match leaving{*parse_match_id(began.id), player.id, player.ticket,
                                chance.one_in(4)};
      report(at_some_time(), leave, leaving);
      report(at_some_time(), leave, leaving);
      if (chance.one_in(2)) continue;
      outcome.leavers.push_back(player.id);
      seen_.leavers.emplace(began.id, player.id);
    }
  }
  if (match.backfill && chance.one_in(3))
    report(at_some_time(), stop_backfill, set_backfill{*parse_match_id(began.id), false});
  report(at_some_time(), read, api::read{{subject::kind::match, began.id}});
  if (chance.one_in(5)) return;
  const moment ends = at_some_time();
  report(ends, result, report_result{*parse_match_id(began.id), outcome});
  report(ends, result, report_result{*parse_match_id(began.id), outcome});
  for (int repeats = chance.one_in(6) ? 2 : 0; repeats > 0; --repeats) {
    report(ends + at_some_time(), read,
           report_result{*parse_match_id(began.id), {.is_void = true}, "backend"});
  }
}

void studio::report(moment delay, match_exchange::kind is, const api::operation& operation) {
  ask(delay, operation, [this, is](const client_view& reply, moment asked) {
    const auto* match = std::get_if<match_view>(&reply);
    if (match == nullptr) return;
    match_exchange& one =
        seen_.exchanges.emplace_back(match_exchange{is, asked, world_.time.now(), as_seen(*match)});
    if (!match->ending) return;
    for (const rating_change& change : match->ending->ratings) one.rated.push_back(change.player);
  });
}

void studio::export_ratings(const rulebook& rules) {
  for (const auto& [name, mode] : rules.modes) {
    if (mode.ratings == rating_system::none) continue;
    ask({}, api::export_ratings{name}, [this](const client_view& reply, moment) {
      for (const rated_player& one : std::get<ratings_view>(reply).players) {
        seen_.games_of[one.player] += one.is.games;
      }
    });
  }
}

void studio::ask(moment delay, const api::operation& operation,
                 const persistent_calls::then& next) {
  calls_.later(delay, [=, this] { calls_.ask(operation, {}, next); });
}

}  // namespace greenroom
