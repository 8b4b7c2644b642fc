// Random rules, tickets and leavers. The fixture holds each backfill against the rule checker.

#include <catch2/catch.hpp>

#include "node/config/rules_file.hpp"
#include "queue_fixture.hpp"
#include "random_play.hpp"

namespace greenroom {
namespace {

/// Arrivals, cancels and failovers, while players leave, servers close their matches, and claims
/// come late.
queue_fixture backfill_at_random(int seed) {
  dice roll{seed};
  const std::string keys = "backfill = true\n" + random_rules(roll);
  CAPTURE(seed, keys);
  queue_fixture queue{keys};
  queue.delays_proposals = true;
  std::vector<ticket_request> latest;
  for (int turn = 0; turn < 90; ++turn) {
    queue.run_for(duration{roll.one_in(3) ? 0 : roll.from(1, 2000)});
    if (roll.one_in(30)) queue.fail_over();
    if (roll.one_in(10)) queue.refuse_proposals();
    if (roll.one_in(2)) queue.deliver_proposals();
    if (!queue.matches.empty() && roll.one_in(10)) {
      const int match = roll.from(0, static_cast<int>(queue.matches.size()) - 1);
      queue.allow_backfill(!roll.one_in(3), static_cast<std::size_t>(match));
    }

    ticket_request request = random_ticket(roll, keys, 3 * turn);
    if (!latest.empty() && roll.one_in(2)) {
      const auto earlier = latest.begin() + roll.from(0, static_cast<int>(latest.size()) - 1);
      if (queue.waits(earlier->id)) queue.cancel(earlier->id);
      for (const player_request& player : earlier->players) {
        const bool plays = queue.view(earlier->id).state == ticket_state::matched;
        if (plays && !roll.one_in(4)) queue.leave(player.id);
      }
      if (roll.one_in(2)) request = *earlier;
      latest.erase(earlier);
    }
    request.id = fmt::format("t{}", turn);
    if (!queue.refusal_of(request).empty()) continue;
    queue.enqueue(request);
    latest.push_back(request);
  }
  queue.delays_proposals = false;
  queue.deliver_proposals();
  queue.run_for(61s);
  for (const ticket_request& request : latest) CHECK_FALSE(queue.waits(request.id));
  queue.run_for(10min);
  CHECK(queue.next_due() == never);
  return queue;
}

/// Whether the checker would let a solo ticket into some team of the match, in some role.
bool has_seat_by_checker(const rulebook& book,
                         const std::map<ticket_serial, checked_ticket>& tickets,
                         const lineup& running, ticket_serial serial) {
  if (running.seats().empty()) return false;
  const player_request& player = tickets.at(serial).request.players.front();
  for (std::size_t team = 0; team < running.teams.size(); ++team) {
    for (const char* role : {"", "tank", "damage"}) {
      lineup added = running;
      for (team_lineup& side : added.teams) side.seats.clear();
      added.teams[team].seats.push_back({serial, 0, player.rating, role});
      if (broken_backfill_rules(book, "game", tickets, running, added).empty()) return true;
    }
  }
  return false;
}

}  // namespace

TEST_CASE("random backfills never break a rule, and every ticket ends") {
  std::size_t backfills = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    backfills += backfill_at_random(seed).backfills.size();
  }
  CHECK(backfills > 2 * static_cast<std::size_t>(property_runs()));
}

TEST_CASE("the same calls give the same backfills") {
  const int seed = GENERATE(range(1, 10));
  CHECK(std::ranges::equal(backfill_at_random(seed).backfills, backfill_at_random(seed).backfills,
                           {}, &made_match::players, &made_match::players));
}

TEST_CASE(
    "no player is left waiting, or starts a new match, while a running one has a seat for them") {
  std::size_t backfills = 0;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    dice roll{seed};
    const std::string keys =
        "backfill = true\nwindow = 120\n" +
        roll.any_of({"", "team_size = 2", "teams = 3", "roles = { tank = 1, damage = 1 }",
                     "team_size = 3\nbots = { after = '2s' }"}) +
        roll.any_of({"", "\nsame = ['build']", "\nbands = { level = [4] }", "\ncrossplay = true",
                     "\nmax_team_gap = 40", "\nmax_size_gap = 1",
                     "\ncounts = [{ attribute = 'class', value = 'medic', max = 1 }]"});
    CAPTURE(seed, keys);
    const rulebook book = parse_rules("[modes.game]\n" + keys, "rules");
    queue_fixture queue{keys};
    std::map<ticket_serial, checked_ticket> tickets;
    for (int turn = 0; turn < 24; ++turn) {
      ticket_request request = random_ticket(roll, keys, 3 * turn);
      request.players.front().ratings.clear();
      request = {.id = request.players.front().id,
                 .mode = "game",
                 .players = {request.players.front()},
                 .attributes = request.attributes};
      const std::size_t older_matches = queue.matches.size();
      queue.enqueue(request);
      tickets[queue.view(request.id).serial] = {request};

      for (const auto& [serial, ticket] : tickets) {
        const ticket_view seen = queue.view(ticket.request.id);
        const bool starts_new = seen.match && queue.matches.size() > older_matches &&
                                seen.match->id == queue.matches.back().id;
        if (seen.state != ticket_state::waiting && !starts_new) continue;
        for (std::size_t match = 0; match < older_matches; ++match) {
          REQUIRE_FALSE(has_seat_by_checker(book, tickets, queue.lineup_of(match), serial));
        }
      }
      const std::string leaver = fmt::format("p{}", 3 * roll.from(0, turn));
      if (!queue.waits(leaver)) queue.leave(leaver);
      queue.run_for(duration{roll.from(0, 1000)});
    }
    backfills += queue.backfills.size();
  }
  CHECK(backfills > 2 * static_cast<std::size_t>(property_runs()));
}

}  // namespace greenroom
