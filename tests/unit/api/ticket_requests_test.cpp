#include <functional>

#include <fmt/format.h>

#include "node/codec/limits.hpp"
#include "reading.hpp"

namespace greenroom {
namespace {

using Catch::Contains;

const char* const full_request = R"({
  "id": "t1", "mode": "ranked", "region": "eu", "also": ["casual"], "fill": false, "lease": 1.5,
  "private": true, "code": "K7M2QX",
  "attributes": {"build": "1.4", "maps": ["dust", 2, true], "level": 7.5, "voice": false},
  "players": [{"id": "ana", "rating": 1500, "ratings": {"ranked:tank": 1610.5},
               "roles": ["tank", "support"], "latency": {"eu": 30}, "blocks": ["eve"],
               "idols": ["subaru", "mao"], "data": {"skin": 7}},
              {"id": "ben", "attributes": {"level": 2, "likes": {"ice": 3}}}]})";

json numbered_names(std::size_t count) {
  json names = json::array();
  while (names.size() < count) names.push_back(std::to_string(names.size()));
  return names;
}

json numbered_entries(std::size_t count) {
  json entries = json::object();
  while (entries.size() < count) entries.emplace(std::to_string(entries.size()), 1);
  return entries;
}

json request_with(const std::string& key, const json& value) {
  json request = request_of_player({});
  request[key] = value;
  return request;
}

TEST_CASE("every field of a ticket request is read, from either encoding") {
  const ticket_request expected{
      .id = "t1",
      .mode = "ranked",
      .region = "eu",
      .players = {{.id = "ana",
                   .rating = 1500,
                   .ratings = {{"ranked:tank", 1610.5}},
                   .roles = {"tank", "support"},
                   .latency = {{"eu", 30}},
                   .blocks = {"eve"},
                   .idols = {"subaru", "mao"},
                   .data = "\x81\xa4skin\x07"},
                  {.id = "ben",
                   .attributes = {{"level", 2.0}, {"likes", number_map{{{"ice", 3}}}}}}},
      .attributes = {{"build", "1.4"},
                     {"maps", std::vector<scalar>{"dust", 2.0, true}},
                     {"level", 7.5},
                     {"voice", false}},
      .also = {"casual"},
      .fill = false,
      .lease = 1500ms,
      .is_private = true,
      .code = "K7M2QX"};
  CHECK(read_request(full_request, encoding::json) == expected);
  CHECK(read_request(packed_by_another_library(json::parse(full_request)), encoding::msgpack) ==
        expected);

  std::string written;
  writer out{written};
  write_ticket_request(out, expected);
  CHECK(json::from_msgpack(written) == json::parse(full_request));
  CHECK(json::parse(to_json(written)) == json::parse(full_request));
}

TEST_CASE("a field that is null, or an empty container of the other kind, counts as left out") {
  const ticket_request plain = read_request(request_of_player({}).dump(), encoding::json);
  CHECK(read_request(R"({"id": null, "mode": "duel", "region": null, "also": {}, "fill": null,
                         "lease": null, "private": null, "code": null, "attributes": [],
                         "players": [{"id": "ana", "rating": null, "ratings": {"duel": null},
                                      "roles": null, "latency": [], "data": null}]})",
                     encoding::json) == plain);
}

TEST_CASE("a bad ticket request is refused, and the error names the field") {
  const auto [patch, path, problem] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"players": null})", "players", "is missing"},
      {R"({"players": []})", "players", "at least one"},
      {R"({"players": {"id": "ana"}})", "players", "must be a list, not an object"},
      {R"({"players": ["ana"]})", "players[0]", "must be an object, not a string"},
      {R"({"players": [{"rating": 1}]})", "players[0].id", "is missing"},
      {R"({"players": [{"id": 7}]})", "players[0].id", "must be a string, not a number"},
      {R"({"players": [{"id": "a"}, {"id": "a"}]})", "players[1].id", "already"},
      {R"({"players": [{"id": "a", "rating": "1500"}]})", "players[0].rating", "must be a number"},
      {R"({"players": [{"id": "a", "rating": 1e300}]})", "players[0].rating", "2^64"},
      {R"({"players": [{"id": "a", "ratng": 1}]})", "players[0].ratng", "not a known field"},
      {R"({"players": [{"id": "a", "latency": {"eu": -1}}]})", "players[0].latency.eu", "negative"},
      {R"({"players": [{"id": "a", "roles": ["x", ""]}]})", "players[0].roles[1]", "empty"},
      {R"({"id": ""})", "id", "must not be empty"},
      {R"({"Mode": "duel"})", "Mode", "those here are id, mode"},
      {R"({"fill": 0})", "fill", "true or false"},
      {R"({"lease": -1})", "lease", "from 0 to 86400 seconds"},
      {R"({"lease": "15s"})", "lease", "must be a number"},
      {R"({"attributes": {"": 1}})", "attributes", "a key of attributes must not be empty"},
      {R"({"attributes": {"a": {"b": "c"}}})", "attributes.a.b", "must be a number"},
      {R"({"attributes": {"a": [[1]]}})", "attributes.a[0]", "must be a string, a number"},
  }));
  json request = request_of_player({});
  request.merge_patch(json::parse(patch));
  CAPTURE(request);
  for (const request_error& error :
       {error_reading(request.dump(), encoding::json),
        error_reading(packed_by_another_library(request), encoding::msgpack)}) {
    CHECK(error.kind.status == 400);
    CHECK(error.path == path);
    CHECK_THAT(error.what(), Contains(path) && Contains(problem));
  }
}

TEST_CASE("a key that is given twice is refused") {
  const auto [text, path] = GENERATE(table<std::string, std::string>({
      {R"({"mode": "a", "mode": "b", "players": [{"id": "ana"}]})", "mode"},
      {R"({"players": [{"id": "ana", "latency": {"eu": 1, "eu": 2}}]})", "players[0].latency.eu"},
      {R"({"players": [{"id": "ana", "data": {"k": 1, "k": 2}}]})", "players[0].data.k"},
  }));
  CHECK(error_reading(text, encoding::json).what() == path + " is given twice");
}

TEST_CASE("what JSON could not say is refused in msgpack, even inside data") {
  const std::string place = GENERATE("rating", "id", "data");
  const std::string bytes = GENERATE("cb-7f-f8-00-00-00-00-00-00",  // NaN
                                     "ca-ff-80-00-00",              // Minus infinity
                                     "a1-ff", "a2-c0-80", "a3-ed-a0-80", "a2-e2-82");
  CAPTURE(place, bytes);
  const auto request = packed_with(request_of_player({{place, "HERE"}}), from_hex(bytes));
  CHECK(error_reading(request, encoding::msgpack).path == "players[0]." + place);
}

TEST_CASE("data keeps its values, whatever the order of its keys") {
  const auto data_of = [](const std::string& data) {
    const auto request = R"({"players": [{"id": "ana", "data": )" + data + "}]}";
    return to_json(read_request(request, encoding::json).players.at(0).data);
  };
  const std::string data =
      R"({"":null,"a":[1,1.0,-0.5,1e+300,18446744073709551615,-9223372036854775808],)"
      R"("b":{"\"\\\n\u0000é":false}})";
  CHECK(data_of(data) == data);
  CHECK(data_of(R"({"z": 1, "a": 2})") == data_of(R"({"a": 2, "z": 1})"));
}

TEST_CASE("data that only msgpack can say is kept, and has a JSON form") {
  const auto [bytes, shown] = GENERATE(table<std::string, std::string>({
      {"c4-02-00-ff", R"("AP8=")"},
      {"d5-ff-20-21", R"({"ext":-1,"data":"ICE="})"},
      {"82-ff-02-07-01", R"({"-1":2,"7":1})"},
  }));
  const auto request = packed_with(request_of_player({{"data", "HERE"}}), from_hex(bytes));
  const std::string data = read_request(request, encoding::msgpack).players.at(0).data;
  CHECK(data == from_hex(bytes));
  CHECK(to_json(data) == shown);
}

TEST_CASE("each limit of a ticket is allowed, and one more is refused by name") {
  using maker = std::function<json(std::size_t)>;
  const auto text = [](std::size_t size) { return json(std::string(size, 'x')); };
  const auto in_player = [](const char* key, const maker& make) -> maker {
    return [=](std::size_t size) { return request_of_player({{key, make(size)}}); };
  };
  const auto in_ticket = [](const char* key, const maker& make) -> maker {
    return [=](std::size_t size) { return request_with(key, make(size)); };
  };
  const auto in_attribute = [&](const maker& make) {
    return in_ticket("attributes", [=](std::size_t size) { return json{{"a", make(size)}}; });
  };
  const auto party = [](std::size_t size) {
    json players;
    for (const json& name : numbered_names(size)) players.push_back({{"id", name}});
    return players;
  };
  constexpr std::size_t string_header = 3;
  const std::vector<std::pair<std::size_t, maker>> cases{
      {limits::name_bytes, in_ticket("id", text)},
      {limits::name_bytes, in_ticket("mode", text)},
      {limits::name_bytes, in_player("id", text)},
      {limits::players, in_ticket("players", party)},
      {limits::further_modes, in_ticket("also", numbered_names)},
      {limits::attributes, in_ticket("attributes", numbered_entries)},
      {limits::attribute_values, in_attribute(numbered_names)},
      {limits::attribute_bytes, in_attribute(text)},
      {limits::ratings, in_player("ratings", numbered_entries)},
      {limits::roles, in_player("roles", numbered_names)},
      {limits::latencies, in_player("latency", numbered_entries)},
      {limits::blocks, in_player("blocks", numbered_names)},
      {limits::idols, in_player("idols", numbered_names)},
      {limits::entries, in_player("data", [](std::size_t size) { return json(size, 0); })},
      {limits::data_bytes,
       in_player("data", [&](std::size_t size) { return text(size - string_header); })},
  };
  for (const auto& [most, make] : cases) {
    const std::size_t limit = most;
    CAPTURE(limit);
    CHECK_NOTHROW(read_request(make(most).dump(), encoding::json));
    CHECK_THAT(error_reading(make(most + 1).dump(), encoding::json).what(),
               Contains(fmt::format("at most {} ", most)));
  }
}

TEST_CASE("a ticket that is too large as a whole gets 413") {
  json players;
  const std::string data(limits::data_bytes / 2, 'x');
  for (const json& name : numbered_names(limits::ticket_bytes / data.size())) {
    players.push_back({{"id", name}, {"data", data}});
  }
  CHECK(error_reading(request_with("players", players).dump(), encoding::json).kind.status == 413);
  players.erase(0);
  CHECK_NOTHROW(read_request(request_with("players", players).dump(), encoding::json));
}

TEST_CASE("nesting stops at the same depth in both encodings") {
  document_parser parser;
  const auto as_json = [](std::size_t n) { return std::string(n, '[') + std::string(n, ']'); };
  const auto as_msgpack = [](std::size_t n) { return std::string(n - 1, '\x91') + '\x90'; };
  CHECK_NOTHROW(parser.parse(as_json(limits::depth), encoding::json));
  CHECK_NOTHROW(parser.parse(as_msgpack(limits::depth), encoding::msgpack));
  for (const std::size_t depth : {limits::depth + 1, limits::body_bytes / 2}) {
    CHECK(error_reading(as_json(depth), encoding::json).kind.status == 413);
    CHECK(error_reading(as_msgpack(depth), encoding::msgpack).kind.status == 413);
  }
}

TEST_CASE("a length that the bytes do not hold is refused") {
  const std::string bytes = GENERATE("dd-ff-ff-ff-ff", "df-ff-ff-ff-ff", "db-ff-ff-ff-ff",
                                     "c6-ff-ff-ff-ff", "c9-ff-ff-ff-ff-01", "dc-10-00-01");
  CAPTURE(bytes);
  CHECK_THAT(error_reading(from_hex(bytes), encoding::msgpack).what(),
             Contains("malformed msgpack") || Contains("at most 4096 entries"));
}

TEST_CASE("a request that is cut short, or runs on, is malformed") {
  const auto [whole, spoken] = GENERATE(table<std::string, encoding>({
      {full_request, encoding::json},
      {packed_by_another_library(json::parse(full_request)), encoding::msgpack},
  }));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    REQUIRE_THAT(error_reading(whole.substr(0, size), spoken).what(), Contains("malformed"));
  }
  CHECK_THAT(error_reading(whole + "1", spoken).what(), Contains("malformed"));
}

TEST_CASE("with any one byte changed, a request is read or refused, and errors are valid text") {
  const auto [whole, spoken] = GENERATE(table<std::string, encoding>({
      {json::parse(full_request).dump(), encoding::json},
      {packed_by_another_library(json::parse(full_request)), encoding::msgpack},
  }));
  for (std::size_t place = 0; place < whole.size(); ++place) {
    for (const char byte : {'\x00', '"', '\x81', '\x91', '\xc1', '\xc7', '\xcb', '\xff'}) {
      std::string changed = whole;
      changed[place] = byte;
      try {
        const ticket_request request = read_request(changed, spoken);
        REQUIRE_FALSE(request.players.empty());
      } catch (const request_error& error) {
        REQUIRE_NOTHROW(json(error.what()).dump());
      }
    }
  }
}

}  // namespace
}  // namespace greenroom
