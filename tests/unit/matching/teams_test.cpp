#include <algorithm>
#include <numeric>

#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {

namespace {

using split = std::set<team_tickets>;

/// Named "a", "b", "c" and so on.
std::vector<ticket_request> solos(const std::vector<double>& ratings) {
  std::vector<ticket_request> tickets;
  tickets.reserve(ratings.size());
  for (const double rating : ratings) {
    tickets.push_back(solo(std::string(1, static_cast<char>('a' + tickets.size())), rating));
  }
  return tickets;
}

std::vector<ticket_request> crowd_of(int size, const std::string& prefix = "p") {
  std::vector<ticket_request> tickets;
  tickets.reserve(static_cast<std::size_t>(size));
  for (int i = 0; i < size; ++i)
    tickets.push_back(solo(prefix + std::to_string(i), 1500 + i * 7 % 41));
  return tickets;
}

std::vector<std::size_t> humans_in(const made_match& match) {
  std::vector<std::size_t> sizes;
  sizes.reserve(match.players.teams.size());
  for (const team_lineup& team : match.players.teams) sizes.push_back(team.seats.size());
  return sizes;
}

double total_of(const team_lineup& team) {
  double total = 0;
  for (const seat& taken : team.seats) total += taken.rating.value();
  return total;
}

}  // namespace

TEST_CASE("2v2 pairs the best with the worst") {
  queue_fixture queue{"team_size = 2"};
  queue.enqueue_all(solos({1600, 1550, 1450, 1400}));
  queue.run_for(60s);
  CHECK(queue.only_match().teams == split{{"a", "d"}, {"b", "c"}});
}

TEST_CASE("teams are equal in size, even where that is the less even in rating") {
  queue_fixture queue{"team_size = 2\nwindow = 10000"};
  queue.enqueue_all(solos({400, 100, 100, 100}));
  CHECK(humans_in(queue.only_match()) == std::vector<std::size_t>{2, 2});
}

TEST_CASE("among even splits the strongest players are on opposite sides") {
  queue_fixture queue{"team_size = 4\nwindow = 10000"};
  queue.enqueue_all(solos({2000, 1900, 1500, 1500, 1400, 1400, 1000, 900}));
  for (const team_lineup& team : queue.only_match().players.teams) CHECK(total_of(team) == 5800);
  for (const team_tickets& team : queue.only_match().teams) {
    CHECK(team.contains("a") != team.contains("b"));
  }
}

TEST_CASE("5v5 forms from parties of 3, 3, 2 and 2, and not from 4, 4 and 2") {
  std::vector<int> sizes{2, 2, 3, 3};
  do {
    queue_fixture queue{"team_size = 5"};
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      queue.enqueue(party_of(sizes[i], "t" + std::to_string(i)));
    }
    CHECK(humans_in(queue.only_match()) == std::vector<std::size_t>{5, 5});
  } while (std::ranges::next_permutation(sizes).found);

  queue_fixture queue{"team_size = 5"};
  queue.enqueue_all({party_of(4, "a"), party_of(4, "b"), party_of(2, "c")});
  queue.run_for(5min);
  CHECK(queue.matches.empty());
  CHECK_THAT(queue.view("a").reason->message, Catch::Contains("party sizes"));
}

TEST_CASE("a team in multiples of four takes the parties of 3 and 1, and leaves the 2") {
  queue_fixture queue{
      "teams = 1\nteam_size = { min = 4, max = 8, multiple_of = 4, after = '20s' }"};
  queue.enqueue_all({party_of(3, "trio"), party_of(2, "duo"), solo("one")});
  queue.run_for(60s);
  CHECK(queue.only_match().at == 20s);
  CHECK(queue.only_match().teams == split{{"trio", "one"}});
  CHECK(queue.waits("duo"));
}

TEST_CASE("a newcomer never makes an allowed match disallowed") {
  queue_fixture queue{"teams = 1\nteam_size = { min = 2, max = 4, after = '20s' }"};
  SECTION("it joins the ticket for which a smaller match has just become allowed") {
    queue.enqueue(solo("ana"));
    queue.run_for(GENERATE(20s, 25s));
    queue.enqueue(solo("ben"));
    CHECK(queue.only_match().teams == split{{"ana", "ben"}});
  }
  SECTION("or it is left out, if it does not suit them all") {
    queue.enqueue_all({solo("ana", 1500), solo("ben", 1420)});
    queue.run_for(19999ms);
    queue.enqueue(solo("new", 1540));
    queue.run_for(1s);
    CHECK(queue.only_match().teams.begin()->contains("ana"));
    CHECK(queue.only_match().players.teams[0].seats.size() == 2);
  }
}

TEST_CASE("a smaller match is even where it can be, and uneven only within max_size_gap") {
  const std::string keys = "team_size = { min = 1, max = 4, after = '10s' }\n";
  const auto sizes_from = [](const std::string& rules, std::vector<ticket_request> tickets) {
    queue_fixture queue{rules};
    queue.enqueue_all(std::move(tickets));
    queue.run_for(10s);
    return queue.matches.empty() ? std::vector<std::size_t>{} : humans_in(queue.matches[0]);
  };
  CHECK(sizes_from(keys, crowd_of(7)) == std::vector<std::size_t>{3, 3});
  CHECK(sizes_from(keys, {party_of(3, "a"), solo("b")}) == std::vector<std::size_t>{3, 1});
  CHECK(sizes_from(keys + "max_size_gap = 1", {party_of(3, "a"), solo("b")}).empty());
}

TEST_CASE("named teams of different sizes get the players who ask for their roles") {
  queue_fixture queue{
      "teams = [{ name = 'monster', roles = { monster = 1 } }, { name = 'hunters', size = 2 }]"};
  queue.enqueue_all({party_of(2, "duo"), solo("ana", 1500, {"monster"})});
  const lineup& players = queue.only_match().players;
  CHECK(players.teams[0].name == "monster");
  CHECK(queue.only_match().roles.at("ana") == "monster");
  CHECK(players.teams[1].seats.size() == 2);
}

TEST_CASE("bots take the empty seats after the oldest ticket's wait, given enough humans") {
  queue_fixture queue{"teams = 25\nteam_size = 4\nbots = { after = '30s', min_humans = 40 }"};
  queue.enqueue_all(crowd_of(35));
  queue.enqueue(party_of(4, "squad", 1520));
  queue.run_for(40s);
  CHECK(queue.matches.empty());
  queue.enqueue(solo("last", 1520));

  int bots = 0;
  for (const team_lineup& team : queue.only_match().players.teams) {
    bots += team.bots;
    CHECK_FALSE(team.seats.empty());
  }
  CHECK(bots == 60);
}

TEST_CASE("a lone player gets a bot") {
  queue_fixture queue{"bots = { after = '30s' }"};
  queue.enqueue(solo("ana"));
  queue.run_for(1min);
  CHECK(queue.only_match().at == 30s);
  const std::vector<team_lineup>& teams = queue.only_match().players.teams;
  CHECK(teams[teams[0].seats.empty() ? 0 : 1].bots == 1);
}

TEST_CASE("a match of 200 keeps every rule, and its teams are close") {
  queue_fixture queue{std::string{GENERATE("team_size = 100", "teams = 50\nteam_size = 4")} +
                      "\nsame = ['build']\nstrategy = 'oldest_first'"};
  std::vector<ticket_request> tickets = crowd_of(170);
  tickets[1].players[0].blocks = {"p2"};
  tickets.push_back(solo("outlier", 1700));
  tickets.push_back(with(solo("outdated"), {{"build", "0.9"}}));
  for (int i = 0; i < 10; ++i) tickets.push_back(party_of(3, "trio" + std::to_string(i), 1515 + i));
  queue.enqueue_all(tickets);
  CHECK(queue.matches.empty());

  queue.enqueue(solo("last", 1520));
  std::vector<double> means;
  for (const team_lineup& team : queue.only_match().players.teams) {
    means.push_back(total_of(team) / static_cast<double>(team.seats.size()));
  }
  CHECK(std::ranges::max(means) - std::ranges::min(means) <= 10);
  CHECK(queue.waits("p1") != queue.waits("p2"));
}

TEST_CASE("a large match is found although the nearest candidates are the wrong ones") {
  queue_fixture queue{"teams = 40\noverlap = ['maps']\nstrategy = 'oldest_first'"};
  const auto maps = [](std::vector<scalar> names) {
    return attribute_map{{"maps", std::move(names)}};
  };
  for (int i = 0; i < 39; ++i)
    queue.enqueue(with(solo("ice" + std::to_string(i), 1510), maps({"ice"})));
  for (int i = 0; i < 20; ++i)
    queue.enqueue(with(solo("dust" + std::to_string(i), 1500), maps({"dust"})));
  queue.enqueue(with(solo("any", 1500), maps({"dust", "ice"})));
  CHECK(queue.only_match().players.attributes == maps({"ice"}));
}

TEST_CASE("a party is rated by its mean, by its best player, or with a bonus") {
  const auto [keys, rating] = GENERATE(table<std::string, double>(
      {{"", 1500}, {"party_rating = 'max'", 1700}, {"premade_bonus = 40", 1580}}));
  queue_fixture queue{"teams = [{ size = 3 }, { size = 1 }]\nwindow = 0\n" + keys};
  queue.enqueue_all(solos({1500, 1580, 1700}));
  queue.enqueue(party("trio", {1300, 1500, 1700}));
  CHECK(total_of(queue.only_match().players.teams[1]) == rating);
}

TEST_CASE("a party that refuses fill has a team to itself, and no bots in it") {
  queue_fixture queue{"teams = 3\nteam_size = 3\nbots = { after = '30s' }"};
  ticket_request duo = party_of(2, "duo");
  duo.fill = false;
  queue.enqueue(duo);
  const int others = GENERATE(6, 2);
  queue.enqueue_all(crowd_of(others));
  queue.run_for(30s);
  CHECK(queue.only_match().teams.contains({"duo"}));
  CHECK(queue.only_match().at == (others == 6 ? 0s : 30s));
}

TEST_CASE("max_party_gap keeps a party for opponents of like size") {
  queue_fixture queue{"team_size = 5\nmax_party_gap = 1"};
  queue.enqueue(party_of(4, "four"));
  queue.enqueue_all(crowd_of(8));
  queue.enqueue(party_of(2, "two", 3000));
  CHECK(queue.matches.empty());
  queue.enqueue(party_of(3, "three"));
  queue.run_for(10s);
  CHECK(queue.matches.size() == 1);
  CHECK_FALSE(queue.waits("four"));
}

TEST_CASE("a large party does not starve behind solo players who suit each other better") {
  queue_fixture queue{std::string{"team_size = 5\n"} + GENERATE("", "strategy = 'oldest_first'")};
  queue.enqueue(party_of(4, "four", 1545));
  for (int round = 0; round < 20 && queue.waits("four"); ++round) {
    queue.run_for(1s);
    std::vector<ticket_request> ten;
    ten.reserve(10);
    for (int i = 0; i < 10; ++i) ten.push_back(solo(std::to_string(10 * round + i), 1500));
    queue.enqueue_all(ten);
  }
  CHECK_FALSE(queue.waits("four"));
}

TEST_CASE("a party prefers opponents of its own size") {
  const auto [weight, opponent] = GENERATE(table<int, std::string>({{0, "b"}, {50, "duo"}}));
  queue_fixture queue{"team_size = 2\nstrategy = 'oldest_first'\nprefer = { party_size = " +
                      std::to_string(weight) + " }"};
  queue.enqueue_all({party_of(2, "a"), solo("b"), solo("c"), party_of(2, "duo", 1520)});
  CHECK_FALSE(queue.waits(opponent));
  CHECK(queue.matches.size() == 1);
}

TEST_CASE("in a crowd a party still finds its like, and bots never stand in for a rare role") {
  SECTION("a party") {
    queue_fixture queue{"team_size = 2\nstrategy = 'oldest_first'\nprefer = { party_size = 50 }"};
    queue.add_without_search(party_of(2, "a"));
    for (int i = 0; i < 100; ++i) queue.add_without_search(solo(std::to_string(i)));
    queue.enqueue(party_of(2, "duo", 1520));
    CHECK(queue.matches.at(0).teams == split{{"a"}, {"duo"}});
  }
  SECTION("a role") {
    queue_fixture queue{"teams = 1\nroles = { tank = 1, damage = 1 }\nbots = { after = '0s' }"};
    for (int i = 0; i < 100; ++i)
      queue.add_without_search(solo(std::to_string(i), 1500, {"damage"}));
    queue.enqueue(solo("tank", 1540, {"tank"}));
    CHECK(queue.matches.at(0).teams == split{{"0", "tank"}});
  }
}

TEST_CASE("max_team_gap holds a lopsided match back until it has widened") {
  queue_fixture queue{
      "team_size = 2\nwindow = false\nmax_team_gap = { start = 10, step = 20, every = '5s', max = "
      "100 }"};
  queue.enqueue_all(solos({1600, 1500, 1500, 1500}));
  queue.run_for(1min);
  CHECK(queue.only_match().at == 10s);
}

TEST_CASE("a team forms from tank/damage, support/damage and three damage, in every order") {
  const std::vector tickets{solo("a", 1500, {"damage", "tank"}),
                            solo("b", 1500, {"damage", "support"}), solo("c", 1500, {"damage"}),
                            solo("d", 1500, {"damage"}), solo("e", 1500, {"damage"})};
  std::vector<std::size_t> order(tickets.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    queue_fixture queue{"teams = 1\nroles = { tank = 1, damage = 3, support = 1 }"};
    for (const std::size_t next : order) queue.enqueue(tickets[next]);
    CHECK(queue.only_match().roles.at("a") == "tank");
    CHECK(queue.only_match().roles.at("b") == "support");
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("first choices of role are kept, and the older ticket keeps a contested one") {
  queue_fixture queue{"roles = { tank = 1, healer = 1 }\nwindow = 500"};
  SECTION("even where another split would be closer") {
    queue.enqueue_all({solo("a", 1600, {"tank", "healer"}), solo("b", 1400, {"tank", "healer"}),
                       solo("c", 1500, {"healer", "tank"}), solo("d", 1500, {"healer", "tank"})});
    CHECK(queue.only_match().roles.at("a") == "tank");
    CHECK(queue.only_match().roles.at("b") == "tank");
  }
  SECTION("contested") {
    queue.change_rules("teams = 1\nroles = { tank = 1, healer = 1 }");
    queue.enqueue(solo("old", 1500, {"tank", "healer"}));
    queue.enqueue(solo("new", 1500, {"tank", "healer"}));
    CHECK(queue.only_match().roles.at("old") == "tank");
  }
}

TEST_CASE("a player meets the window with the rating of the role that they get") {
  queue_fixture queue{"teams = 1\nroles = { tank = 1, healer = 1 }"};
  ticket_request ana = solo("ana", std::nullopt, {"tank", "healer"});
  ana.players[0].ratings = {{"game", 1000}, {"game:tank", 2000}};
  queue.enqueue(ana);
  queue.enqueue(solo("weak healer", 1000, {"healer"}));
  CHECK(queue.matches.empty());
  queue.cancel("weak healer");

  const auto [rating, role] =
      GENERATE(table<double, std::string>({{2000, "tank"}, {1000, "healer"}}));
  queue.enqueue(solo("ben", rating));
  CHECK(queue.only_match().roles.at("ana") == role);
  CHECK(total_of(queue.only_match().players.teams[0]) == 2 * rating);
}

TEST_CASE("a rare role is found behind hundreds of nearer players") {
  queue_fixture queue{
      "teams = 1\nroles = { tank = 1, damage = 1, healer = 1 }\nstrategy = 'oldest_first'"};
  for (int i = 0; i < 500; ++i) queue.add_without_search(solo(std::to_string(i), 1500, {"damage"}));
  queue.enqueue(solo("tank", 1540, {"tank"}));
  CHECK(queue.next_due() == cluster_time{5min});
  queue.enqueue(solo("healer", 1500, {"healer"}));
  CHECK(queue.only_match().teams == split{{"tank", "0", "healer"}});
}

TEST_CASE("counts bound the players with one value in each team, or in the match") {
  const auto medic = [](const std::string& id) { return with(solo(id), {{"class", "medic"}}); };
  const auto [bounds, medics] =
      GENERATE(table<std::string, int>({{"min = 1, max = 1", 2},
                                        {"max = 1, per = 'match'", 1},
                                        {"min = 3, max = 3, per = 'match'", 3}}));
  queue_fixture queue{"team_size = 3\ncounts = [{ attribute = 'class', value = 'medic', " + bounds +
                      " }]"};
  queue.enqueue_all({medic("m0"), medic("m1"), medic("m2"), medic("m3")});
  queue.enqueue_all(crowd_of(5 - medics));
  CHECK(queue.matches.empty());
  queue.enqueue(solo("last"));
  CHECK(queue.matches.size() == 1);
}

}  // namespace greenroom
