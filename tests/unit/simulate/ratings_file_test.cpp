#include "tools/simulate/ratings_file.hpp"

#include <catch2/catch.hpp>

#include "node/system/input_error.hpp"
#include "tools/simulate/trace.hpp"

namespace greenroom {

TEST_CASE("ratings as people save them read like a clean file") {
  const std::vector<rated_player> clean{{"ana", {1500.5, 90, 0, 1200}}, {"007", {1620}}};
  const std::string saved = GENERATE(
      "player,rating,deviation,volatility,games\nana,1500.5,90,,1200\n007,1620,,,0\n",
      "player\trating\tdeviation\tgames\nana\t1500.5\t90\t1200\n007\t1620",
      "Player ID;Elo;RD;Games\nana;1.500,5;90;1.200\n007;1.620;;\n",
      "\xef\xbb\xbfGAMES,MMR,ID,Deviation\r\n\"1,200\",\"1,500.5\",ana,90\r\n,1620,007,\r\n",
      "Season 4, final\n\nid,player,rating,rd,games,\n\n1,ana,1500.5,90,1200.0,\n,,,,,\n"
      "2, 007 ,1620\n3,007,1620\n",
      R"({"id": "ana", "rating": 1500.5, "deviation": 90, "games": 1200})"
      "\r\n\r\n"
      R"({"id": "007", "rating": 1620, "deviation": null})");
  CAPTURE(saved);
  CHECK(parse_ratings(saved, "file").players == clean);
}

TEST_CASE("OpenSkill's own units become points, and other columns are named") {
  const ratings_file file = parse_ratings("player,mu,sigma,country\nana,27.5,2,se", "file");
  CHECK(file.players == std::vector<rated_player>{{"ana", {1650, 120}}});
  CHECK(file.ignored_columns == std::vector<std::string>{"country"});
}

TEST_CASE("any id and any rating come back exactly, and no cell starts a formula") {
  std::vector<rated_player> players;
  for (const char* id :
       {"=1+1", "+a",      "-a",     "@a", "\t=a", "\r=a", " =a",     "'=a", "''=a",      "'a", "'",
        "a;=b", "a,\"b\"", "a\r\nb", "a",  "a ",   " ",    "1.5E+10", "{a",  "Zo\xc3\xab"}) {
    players.push_back({id, {-1500.0 / 7, 1.234, 1e-7, UINT32_MAX}});
  }
  std::string csv{ratings_csv_header};
  std::string json;
  for (const rated_player& rated : players) {
    const std::string row = rating_as_csv(rated);
    CHECK(row.find_first_of("=+-@ \t\r", row.starts_with('"') ? 1 : 0) >
          (row.starts_with('"') ? 1 : 0));
    csv += row + '\n';
    json += rating_as_json(rated) + '\n';
  }
  CHECK(parse_ratings(csv, "file").players == players);
  CHECK(parse_ratings(json, "file").players == players);
  CHECK(rating_as_csv({"a;=b", {1500}}) == "\"a;=b\",1500,,,0");
}

TEST_CASE("a ratings file that is wrong or ambiguous is refused, with the line and the cause") {
  const std::string start = "player,rating,deviation,games\nana,1500\n";
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {start + "ben,high", R"(line 3: "high" in column "rating" must be a number)"},
      {start + "ben,", "line 3: player \"ben\" has no rating"},
      {start + ",1500", "line 3: \"\" in column \"player\" is empty"},
      {start + "ben,1500,-1", "line 3: a deviation or a volatility cannot be negative"},
      {start + "ben,1500,,2.5", "must be a whole number"},
      {start + "ben,1500,5,90,1", "line 3: the row has 5 cells"},
      {start + "ana,1501", "line 3: player \"ana\" has another rating on line 2"},
      {start + "7.65612E+16,1500", "a spreadsheet has rounded"},
      {start + std::string(129, 'a') + ",1500", "is longer than 128 bytes"},
      {start + "b\xe9n,1500", "is not UTF-8"},
      {"player;rating\nana;1.500", "could have a decimal mark"},
      {"player,rating,elo\n", "repeats an earlier column"},
      {"ana,1500\n", "no header"},
      {"player,rating\n", "no ratings"},
      {"", "no ratings"},
      {R"({"id": "ana", "rating": 1, "deviation": -1})", "line 1: deviation must not be negative"},
      {R"({"id": "ana"})", "line 1: rating"},
  }));
  CHECK_THROWS_AS(parse_ratings(text, "file"), input_error);
  CHECK_THROWS_WITH(parse_ratings(text, "file"), Catch::Contains(message));
}

TEST_CASE("a trace takes ratings from a file only for players who bring none") {
  trace arrivals = parse_trace("time,player,rating\n0,ana,\n1,ben,1400\n2,cat,\n", "trace");
  arrivals.add_ratings("duel", {{"ana", {1700}}, {"ben", {1800}}});
  arrivals.add_ratings("", {{"ana", {1600}}});
  CHECK(arrivals.rows[0].request.players[0] == player_request{"ana", 1600, {{"duel", 1700}}});
  CHECK(arrivals.rows[1].request.players[0] == player_request{"ben", 1400});
  CHECK(arrivals.rows[2].request.players[0] == player_request{"cat"});
}

}  // namespace greenroom
