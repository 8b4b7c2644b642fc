#include <bit>
#include <fstream>

#include <fmt/format.h>

#include "reading.hpp"
#include "tests/support/outside_data.hpp"

namespace greenroom {
namespace {

ticket_request read_with(const std::string& request, const std::string& bytes) {
  return read_request(packed_with(json::parse(request), bytes), encoding::msgpack);
}

void check_number(const std::string& bytes, double value) {
  const auto request = read_with(R"({"attributes": {"a": "HERE", "b": ["HERE"]},
      "players": [{"id": "ana", "rating": "HERE", "ratings": {"duel": "HERE"}}]})",
                                 bytes);
  CHECK(request.players.at(0).rating == value);
  CHECK(request.players.at(0).ratings.at("duel") == value);
  CHECK(request.attributes == attribute_map{{"a", value}, {"b", std::vector<scalar>{value}}});

  if (value < 0 || value > UINT32_MAX || value != std::floor(value)) return;
  document_parser parser;
  const msgpack::object version = parser.parse(bytes, encoding::msgpack);
  CHECK(field{version}.whole_number() == value);
}

void check_text(const std::string& bytes, const std::string& value) {
  const auto request = read_with(
      R"({"mode": "HERE", "attributes": {"a": "HERE"}, "players": [{"id": "a"}]})", bytes);
  CHECK(request.mode == value);
  CHECK(request.attributes == attribute_map{{"a", value}});
  if (value.empty()) return;
  const auto player = read_with(R"({"players": [{"id": "HERE", "latency": {"HERE": 1}}]})", bytes);
  CHECK(player.players.at(0) == player_request{.id = value, .latency = {{value, 1}}});
}

void check_flag(const std::string& bytes, bool value) {
  CHECK(read_with(R"({"fill": "HERE", "players": [{"id": "ana"}]})", bytes).fill == value);
}

/// Any value at all can be a player's data.
void check_data(const std::string& bytes) {
  const std::string data =
      read_with(R"({"players": [{"id": "ana", "data": "HERE"}]})", bytes).players.at(0).data;
  CHECK(json::from_msgpack(data.empty() ? "\xc0" : data) == json::from_msgpack(bytes));
  CHECK((data.empty() || json::accept(to_json(data))));
}

void check_container(const std::string& bytes, const json& value) {
  const bool flat = std::ranges::all_of(value, &json::is_primitive);
  if (!flat) return;
  const json shape = value.is_array() ? json{{"a", "HERE"}} : json("HERE");
  const json request{{"attributes", shape}, {"players", {{{"id", "ana"}}}}};
  const auto read = read_with(request.dump(), bytes);
  CHECK(read == read_with(request.dump(), packed_by_another_library(value)));
  std::string written;
  writer{written}.value(read.attributes);
  CHECK(json::from_msgpack(written) == (value.is_array() ? json{{"a", value}} : value));
}

TEST_CASE("every encoding in the msgpack test suite is read as its value") {
  const auto file = outside_data("msgpack-test-suite.json");
  if (!file) return;
  int encodings = 0;
  for (const json& group : json::parse(std::ifstream{*file})) {
    for (const json& example : group) {
      for (const json& spelling : example.at("msgpack")) {
        CAPTURE(spelling);
        ++encodings;
        const std::string bytes = from_hex(spelling);
        check_data(bytes);
        if (example.contains("number")) check_number(bytes, example["number"]);
        if (example.contains("bignum")) {
          check_number(bytes, std::stod(example["bignum"].get<std::string>()));
        }
        if (example.contains("string")) check_text(bytes, example["string"]);
        if (example.contains("bool")) check_flag(bytes, example["bool"]);
        if (example.contains("array")) check_container(bytes, example["array"]);
        if (example.contains("map")) check_container(bytes, example["map"]);
      }
    }
  }
  CHECK(encodings == 233);
}

TEST_CASE("a number is read from every width that holds it") {
  const std::int64_t value = GENERATE(as<std::int64_t>{}, 0, 1, 127, 128, 1500, 65536, -1, -32, -33,
                                      -1500, -(1LL << 31), 1LL << 32, 1LL << 40);
  const auto bits = static_cast<std::uint64_t>(value);
  const auto number = static_cast<double>(value);
  std::vector<std::string> spellings{
      fmt::format("ca{:08x}", std::bit_cast<std::uint32_t>(static_cast<float>(value))),
      fmt::format("cb{:016x}", std::bit_cast<std::uint64_t>(number))};
  if (value >= -32 && value < 128) spellings.push_back(fmt::format("{:02x}", bits & 0xFF));
  for (int order = 0; order < 4; ++order) {
    const int width = 8 << order;
    const std::string digits = fmt::format("{:016x}", bits).substr(16 - width / 4);
    const double half = std::ldexp(1, width - 1);
    if (number >= 0 && number < 2 * half) {
      spellings.push_back(fmt::format("{:x}{}", 0xCC + order, digits));
    }
    if (number >= -half && number < half) {
      spellings.push_back(fmt::format("{:x}{}", 0xD0 + order, digits));
    }
  }
  for (const std::string& spelling : spellings) {
    CAPTURE(spelling);
    check_number(from_hex(spelling), number);
    check_data(from_hex(spelling));
  }
}

TEST_CASE("text, flags, lists and objects are read from every form") {
  for (const char* header : {"a3", "d903", "da0003", "db00000003", "c403", "c50003"}) {
    check_text(from_hex(header) + "né", "né");
  }
  check_flag(from_hex("c2"), false);
  check_flag(from_hex("c3"), true);
  for (const char* header : {"91", "dc0001", "dd00000001"}) {
    check_container(from_hex(header) + "\x07", json::array({7}));
  }
  for (const char* header : {"81", "de0001", "df00000001"}) {
    check_container(from_hex(header) + "\xa1k\x07", {{"k", 7}});
  }
}

}  // namespace
}  // namespace greenroom
