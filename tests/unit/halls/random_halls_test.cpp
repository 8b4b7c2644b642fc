#include <algorithm>
#include <random>
#include <set>

#include "core/halls/idols.hpp"
#include "hall_fixture.hpp"

namespace greenroom {
namespace {

struct dice {
  std::mt19937 random;
  std::size_t below(std::size_t bound) { return random() % bound; }

  names idols(std::size_t most) {
    names all{"a", "b", "c", "d", "e", "f", "g"};
    std::ranges::shuffle(all, random);
    if (below(2) == 0) std::ranges::sort(all.begin(), all.begin() + 3);
    all.resize(below(most + 1));
    return all;
  }
};

using ranks = std::vector<std::size_t>;

/// Every deal that the rules allow, as each player's place in their own list.
void list_deals(const std::vector<idol_wish>& wishes, ranks so_far, std::vector<ranks>& found) {
  if (so_far.size() == wishes.size()) return found.push_back(so_far);
  const idol_wish& wish = wishes[so_far.size()];
  for (std::size_t rank = 0; rank == 0 || (wish.may_yield && rank < wish.idols.size()); ++rank) {
    bool is_free = true;
    for (std::size_t other = 0; other < so_far.size() && !wish.idols.empty(); ++other) {
      const idol_wish& rival = wishes[other];
      is_free &= rival.idols.empty() ||
                 (rival.idols[so_far[other]] != wish.idols[rank] &&
                  (rival.ticket == wish.ticket || rival.idols[0] != wish.idols[rank]));
    }
    if (!is_free) continue;
    so_far.push_back(rank);
    list_deals(wishes, so_far, found);
    so_far.pop_back();
  }
}

std::vector<ranks> all_deals(const std::vector<idol_wish>& wishes) {
  std::vector<ranks> found;
  list_deals(wishes, {}, found);
  return found;
}

/// Whether these tickets, oldest first and all out of patience, could play as a full hall.
bool could_play(const std::vector<ticket_request>& tickets) {
  std::vector<idol_wish> wishes;
  std::set<std::string> players;
  std::set<std::string> blocked;
  for (std::uint64_t age = 0; const ticket_request& ticket : tickets) {
    if (ticket.attributes != tickets.front().attributes) return false;
    for (const player_request& player : ticket.players) {
      wishes.push_back({player.idols, true, ticket_serial{age}});
      players.insert(player.id);
      blocked.insert(player.blocks.begin(), player.blocks.end());
    }
    ++age;
  }
  return players.size() == 5 && std::ranges::find_first_of(players, blocked) == players.end() &&
         !all_deals(wishes).empty();
}

void check_no_two_halls_hold_a_match(const hall_fixture& halls) {
  std::map<hall_id, std::vector<ticket_serial>> open;
  halls.book.snapshot().tickets.for_each([&](ticket_serial serial, const ticket_record& ticket) {
    REQUIRE(ticket.state != ticket_state::waiting);
    if (ticket.state == ticket_state::seated) open[ticket.hall].push_back(serial);
  });
  for (auto one = open.begin(); one != open.end(); ++one) {
    for (auto other = std::next(one); other != open.end(); ++other) {
      std::vector<ticket_serial> both;
      std::ranges::merge(one->second, other->second, std::back_inserter(both));
      for (unsigned subset = 1; subset < 1U << both.size(); ++subset) {
        std::vector<ticket_request> chosen;
        for (std::size_t i = 0; i < both.size(); ++i) {
          if ((subset >> i & 1U) != 0) chosen.push_back(halls.book.view_waiting(both[i]).request());
        }
        if (could_play(chosen)) FAIL("five compatible players wait in two halls");
      }
    }
  }
}

ticket_request random_hall_ticket(dice& roll, std::size_t number, bool has_regions) {
  ticket_request request = hall_fixture::solo(std::to_string(number), roll.idols(3));
  request.attributes = {{"play", roll.below(4) == 0 ? "2d" : "3d"}};
  for (std::size_t mate = roll.below(4) == 0 ? 1 + roll.below(3) : 0; mate > 0; --mate) {
    request.players.push_back({.id = request.id + "+" + std::to_string(mate)});
  }
  for (std::size_t blocked = roll.below(3); blocked > 0 && number > 0; --blocked) {
    request.players[0].blocks.push_back(
        std::to_string(number - 1 - roll.below(std::min(number, 6UL))));
  }
  for (const char* region : {"eu", "us"}) {
    if (has_regions) request.players[0].latency[region] = static_cast<double>(roll.below(130));
  }
  return request;
}

}  // namespace

TEST_CASE("the deal of idols is the best that trying every deal finds") {
  dice roll{std::mt19937{1}};
  int contested = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<names> lists(1 + roll.below(6));
    std::vector<idol_wish> wishes;
    for (std::uint64_t ticket = 0; names & list : lists) {
      list = roll.idols(4);
      ticket += roll.below(4) == 0 ? 0 : 1;
      wishes.push_back({list, roll.below(5) > 0, ticket_serial{ticket}});
    }
    const std::vector<ranks> deals = all_deals(wishes);
    const std::optional<idol_deal> dealt = deal_idols(wishes);
    CAPTURE(trial, lists);
    REQUIRE(dealt.has_value() == !deals.empty());
    if (!dealt) continue;

    const ranks best = *std::ranges::min_element(deals, {}, [](const ranks& deal) {
      ranks yielded;
      for (const std::size_t rank : deal) yielded.push_back(rank > 0 ? 1 : 0);
      return std::pair{yielded, deal};
    });
    for (std::size_t i = 0; i < lists.size(); ++i) {
      REQUIRE(std::string{(*dealt)[i]} == (lists[i].empty() ? "" : lists[i][best[i]]));
    }
    contested += std::ranges::max(best) > 0 ? 1 : 0;
  }
  CHECK(contested > 500);
}

TEST_CASE(
    "under late answers, leavers, changes and restarts, halls keep the rules and strand nobody") {
  const unsigned seed = GENERATE(range(0U, 60U));
  CAPTURE(seed);
  dice roll{std::mt19937{seed}};
  const bool has_regions = seed % 3 == 0;
  const bool changes_idols = seed % 2 == 0;
  hall_fixture halls{!has_regions ? "same = [\"play\"]" : R"(
      regions = ["eu", "us"]
      max_latency = { start = 60, step = 20, every = "1s", max = 100 }
      size = { min = 3, max = 5, after = "3s" })"};

  for (std::size_t made = 0, spell = 0; spell < 4; ++spell) {
    for (int step = 0; step < 250; ++step) {
      const std::size_t action = roll.below(100);
      if (action < 15) {
        halls.submit(random_hall_ticket(roll, made++, has_regions));
      } else if (action < 21 && made > 0) {
        halls.book.apply(cancel_ticket{std::to_string(made - 1 - roll.below(std::min(made, 8UL)))});
      } else if (action < 27 && made > 0 && changes_idols) {
        const std::string player = std::to_string(made - 1 - roll.below(std::min(made, 8UL)));
        const std::optional<ticket_view> live = halls.book.view_player(player).ticket;
        if (live && live->hall)
          halls.book.apply(change_hall_member{live->hall->id, player, roll.idols(3)});
      } else if (action < 50) {
        halls.decide();
      } else if (action < 90) {
        if (!halls.in_flight.empty()) halls.land();
      } else if (action < 99) {
        halls.book.advance(halls.book.now() + duration{roll.below(800)});
      } else {
        halls.restart();
      }
    }
    halls.pass(15s);
    if (!has_regions) check_no_two_halls_hold_a_match(halls);
  }
  CHECK(halls.matches > 5);
  halls.check_nothing_is_left();
}

}  // namespace greenroom
