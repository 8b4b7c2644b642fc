#include "tools/simulate/trace.hpp"

#include <catch2/catch.hpp>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

using arrivals = std::vector<std::pair<duration, ticket_request>>;

arrivals arrivals_in(const std::string& text) {
  arrivals all;
  for (const trace_row& row : parse_trace(text, "trace").rows)
    all.emplace_back(row.time, row.request);
  return all;
}

}  // namespace

TEST_CASE("a trace as people save it reads like a clean one") {
  const arrivals clean = arrivals_in("time,player,rating,build\n0,ana,1500.5,a\n61.5,ben,1520,b\n");
  REQUIRE(clean.size() == 2);
  REQUIRE(clean[1].first == 61500ms);
  REQUIRE(clean[0].second.players.at(0).rating == 1500.5);

  const std::string saved = GENERATE(
      "time\tplayer\trating\tbuild\n0\tana\t1500.5\ta\n61.5\tben\t1520\tb",
      "time;player;rating;build\n0;ana;1500,5;a\n61,5;ben;1520;b\n",
      "sep=;\ntime;player;rating;build\n0;ana;1.500,5;a\n61,500;ben;1.520;b\n",
      "time;player;rating;build\n0;ana;1\u00a0500,5;a\n61,5;ben;1\u202f520;b\n",
      "time,player,rating,build\n0,ana,1 500.5,a\n61.5,ben,1 520,b\n",
      "time;player;rating;build\n0;ana;1500.5;a\n61.5;ben;1520;b\n",
      "time,player,rating,build\n0,ana,\"1,500.5\",a\n61.5,ben,\"1,520\",b\n",
      "time,player,rating,build\n0,ana,\"1500,5\",a\n\"61,5\",ben,1520,b\n",
      "\xef\xbb\xbftime,player,rating,build\r\n0,ana,1500.5,a\r\n61.5,ben,1520,b\r\n",
      "time,player,rating,build\r0,ana,1500.5,a\r61.5,ben,1520,b\r",
      "BUILD,Rating,Player,TIME\na,1500.5,ana,0\nb,1520,ben,61.5\n",
      "Friday's 5\" queue, all modes\n,,,\n\ntime,player,rating,build,\n\n0,ana,1500.5,a,\n,,,\n"
      "61.5,ben,1520,b,\n\n",
      "\"time\", \"player\", rating ,build\n61.5, \"ben\" , 1520,b\n0,ana,1500.5,a\n",
      ",time,player,rating,build\n1,0,ana,1500.5,a\n2,61.5,ben,1520,b\n",
      R"({"time": 61.5, "players": [{"id": "ben", "rating": 1520}], "attributes": {"build": "b"}})"
      "\r\n\r\n"
      R"({"time": 0, "players": [{"id": "ana", "rating": 1500.5}], "attributes": {"build": "a"}})",
      R"([{"time":0,"players":[{"id":"ana","rating":1500.5}],"attributes":{"build":"a"}},)"
      R"({"time":61.5,"players":[{"id":"ben","rating":1520}],"attributes":{"build":"b"}}])",
      "\xef\xbb\xbf [\r\n  {\"time\": 0,\r\n"
      R"("players": [{"id": "ana", "rating": 1500.5}], "attributes": {"build": "a"}} ,)"
      R"({"time": 61.5, "players": [{"id": "ben", "rating": 1520}], "attributes": {"build": "b"}})"
      "\r\n]\r\n",
      "[Export] Friday\ntime,player,rating,build\n0,ana,1500.5,a\n61.5,ben,1520,b\n");
  CAPTURE(saved);
  CHECK(arrivals_in(saved) == clean);
}

TEST_CASE("a JSON array may be longer than a request's lists, and have brackets in its strings") {
  std::string text = "[";
  for (int i = 0; i < 5000; ++i) text += R"({"time": 1, "players": [{"id": "]},\"[\\"}]},)";
  text.back() = ']';
  const arrivals read = arrivals_in(text);
  CHECK(read.size() == 5000);
  CHECK(read.back().second.players.at(0).id == R"(]},"[\)");
}

TEST_CASE("any row of a party may say that it declined") {
  const trace_row row = parse_trace(
                            "Time;Party;Player;Ready check;Ready check took\n1;x;ana;Accepted;1\n"
                            "1;x;ben;Declined;2,5\n",
                            "trace")
                            .rows.at(0);
  CHECK(row.answer == check_answer::declined);
  CHECK(row.check_took == 2500ms);
}

TEST_CASE("timestamps in the usual spellings count from the earliest") {
  const auto [earlier, later] = GENERATE(table<std::string, std::string>({
      {"2024-05-31T23:59:30Z", "2024-06-01T00:01:00Z"},
      {"2024-05-31T23:59:30.250+02:00", "2024-05-31T22:01:00.250Z"},
      {"2024-05-31 23:59:30", "2024-06-01 00:01"},
      {"2024-05-31 23:59:30,5 UTC", "2024-06-01 00:01:00,5 UTC"},
      {"2024-05-31 23:59:30+00", "2024-06-01 00:01:00 +0000"},
      {"2024/05/31 23:59:30", "2024/06/01 00:01:00"},
      {"31.05.2024 23:59:30", "01.06.2024 00:01:00"},
      {"31/05/2024 23:59:30", "01/06/2024 00:01:00"},
      {"5/31/2024 11:59:30 PM", "6/1/2024 12:01:00 AM"},
      {"5/6/24 9:59:30", "5/6/24 10:01:00"},
      {"May 31, 2024 23:59:30", "Jun 1, 2024 00:01:00"},
      {"Fri, 31 May 2024 23:59:30 GMT", "Sat, 01 Jun 2024 00:01:00 GMT"},
      {"18:59:30", "19:01:00"},
  }));
  const arrivals read = arrivals_in("time;player\n" + later + ";ben\n" + earlier + ";ana\n");
  CHECK(read.at(0).first == 0s);
  CHECK(read.at(1).first == 90s);
  CHECK(read.at(1).second.players.at(0).id == "ben");

  const auto line = [](const std::string& time) {
    return R"({"players": [{"id": "ana"}], "time": ")" + time + "\"}\n";
  };
  CHECK(arrivals_in(line(earlier) + line(later)).at(1).first == 90s);
}

TEST_CASE("Unix time is read in seconds or in milliseconds") {
  const arrivals seconds = arrivals_in("time,player\n1717171778.5,ben\n1717171717,ana\n");
  CHECK(seconds.at(0).first == 1717171717s);
  CHECK(seconds.at(1).first == 1717171778500ms);

  const arrivals milliseconds =
      arrivals_in(GENERATE("time,player\n1717171778500,ben\n1717171717000,ana\n",
                           R"({"time": 1717171717000, "players": [{"id": "ana"}]})"
                           "\n"
                           R"({"time": 1717171778500, "players": [{"id": "ben"}]})"));
  CHECK(milliseconds.at(0).first == 0s);
  CHECK(milliseconds.at(1).first == 61500ms);
}

TEST_CASE("seconds since midnight are not taken for a spreadsheet's days") {
  CHECK(arrivals_in("time,player\n45425.75,ana\n45426.123,ben").at(1).first == 45426123ms);
  CHECK(arrivals_in("time,player\n45425.75,ana\n45500.1231,ben").at(1).first == 45500123ms);
}

TEST_CASE("further columns make parties, roles, pings and attributes") {
  const arrivals read = arrivals_in(
      "time,party,player,ratings.ranked:tank,roles,latency.eu,fill,maps,build,level,crossplay\n"
      "1,x,ana,1600,tank | support,30,FALSE,dust|ice,1.1,7,true\n"
      "1,,\"c,\"\"at\"\"\",,,,,ice,1.10,,\n"
      "1,x,ben,,damage,45\n");
  REQUIRE(read.size() == 2);
  CHECK(read[0].second ==
        ticket_request{.players = {{.id = "ana",
                                    .ratings = {{"ranked:tank", 1600}},
                                    .roles = {"tank", "support"},
                                    .latency = {{"eu", 30}}},
                                   {.id = "ben", .roles = {"damage"}, .latency = {{"eu", 45}}}},
                       .attributes = {{"maps", std::vector<scalar>{"dust", "ice"}},
                                      {"build", "1.1"},
                                      {"level", 7.0},
                                      {"crossplay", true}},
                       .fill = false});
  CHECK(read[1].second.players.at(0).id == "c,\"at\"");
  CHECK(read[1].second.attributes ==
        attribute_map{{"maps", std::vector<scalar>{"ice"}}, {"build", "1.10"}});
}

TEST_CASE("a party's row with another value than the first gives that player their own") {
  const arrivals read = arrivals_in("time,party,player,level,build\n1,x,ana,7,a\n1,x,ben,9,a\n");
  CHECK(read.at(0).second ==
        ticket_request{.players = {{.id = "ana"}, {.id = "ben", .attributes = {{"level", 9.0}}}},
                       .attributes = {{"build", "a"}, {"level", 7.0}}});
}

TEST_CASE("a trace that is wrong or ambiguous is refused, with the line and the cause") {
  const std::string header = "time,player,rating\n0,ana,1500\n";
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {header + "1,ben,high", R"(line 3: "high" in column "rating" must be a number)"},
      {header + "1,ben,15 00", "must be a number"},
      {header + "1,ben,nan", "line 3"},
      {header + "1e300,ben,1", "line 3"},
      {header + "\n1,,1500", R"(line 4: column "player" is empty)"},
      {header + "1,ben,1500,5", "line 3: the row has 4 cells, and the header 3"},
      {header + "1,\"ben,1500\n2,cat,1", "line 3: a quote is never closed"},
      {header + "1,b\xe9n,1500", "is not UTF-8"},
      {header + "2024-05-31 18:00:00,ben,1", "line 3"},
      {"time,player\n2024-05-31 18:00:00,ana\n2024-02-30 18:00:00,ben", "line 3: time is"},
      {"time,player\n01/02/2024 23:00,ana\n02/02/2024 01:00,ben", "the day or the month first"},
      {"time,player\n23:59:30,ana\n0:01:00,ben", "line 3: time is \"0:01:00\", which could be on"},
      {"time,player\n45425.75,ana\n45425.7500231481,ben", "a spreadsheet's days since 1900"},
      {"time,player\n1717171717000000,ana", "line 2: time is too large"},
      {"time;player;rating\n1;ana;1.500", "line 2: \"1.500\" could have a decimal mark"},
      {"time,player,rating,RATING\n", "repeats an earlier column"},
      {"0,ana,1500\n", "no header"},
      {"\xff\xfet", "UTF-16"},
      {"time,player,rating\n", "no rows"},
      {"", "no rows"},
      {"[ ]", "no rows"},
      {"time,player,ready_check\n0,ana,maybe", "line 2: ready_check is \"maybe\""},
      {"[\n{\"time\": 1,\n\"players\": [{\"id\": \"a\"}]},\n{\"time\": 2}]", "line 4: item 2: "},
      {R"([{"time": 1, "players": [{"id": "a"}]},)", "never closed"},
      {R"([{"time": 1, "players": [{"id": "a"}]}, {"time)", "item 2: malformed JSON"},
      {R"([{"time": 1, "players": [{"id": "a"}]}] [])", "more after the end"},
      {R"({"players": [{"id": "ana"}]})", "line 1: time"},
      {"\n"
       R"({"time": 1, "players": [{"id": "ana", "rating": "high"}]})",
       "line 2: players[0].rating"},
  }));
  CHECK_THROWS_AS(parse_trace(text, "trace"), input_error);
  CHECK_THROWS_WITH(parse_trace(text, "trace"), Catch::Contains(message));
}

}  // namespace greenroom
