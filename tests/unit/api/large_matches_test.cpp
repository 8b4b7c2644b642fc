// A large match is sent once to whoever can keep it, and drops no reader.

#include "node/codec/limits.hpp"
#include "sessions.hpp"

namespace greenroom {
namespace {

/// Each of its players has a ticket, whose serial is their place.
std::shared_ptr<match_view> royale_of(std::uint64_t players, std::uint64_t id = 7,
                                      std::size_t data_bytes = 4096) {
  auto sides = std::make_shared<lineup>();
  auto match = std::make_shared<match_view>(match_view{match_id{id}, {}, 1, "royale", sides});
  for (std::uint64_t place = 0; place < players; ++place) {
    const std::string name = std::to_string(place);
    sides->teams.push_back({.name = name, .seats = {{ticket_serial{place}}}});
    const player_request player{.id = name, .data = encode(std::string(data_bytes, 'x'))};
    match->tickets.emplace_back(ticket_serial{place},
                                ticket_body{{.id = name, .players = {player}}});
  }
  return match;
}

ticket_view ticket_in_royale(const std::shared_ptr<match_view>& match, std::size_t place,
                             std::uint32_t version) {
  return {.serial = match->tickets[place].first,
          .body = match->tickets[place].second,
          .state = ticket_state::accepting,
          .version = version,
          .match = match};
}

struct backend_socket : sessions {
  explicit backend_socket(bool is_compact) {
    socket.handle(encode(std::map<std::string, std::string>{{"op", "get_cluster"}}),
                  encoding::msgpack);
    hub.flush();
    client = gateway.calls.take().client;
    say(message(1, "hello", {{"compact", is_compact}}));
  }

  void push(const client_view& view) { hub.deliver({{.client = client, .view = view}}); }

  std::vector<json> all_heard() {
    std::vector<json> messages;
    for (json frame = heard(); !frame.is_null(); frame = heard()) {
      if (!frame.is_array()) frame = json::array({frame});
      messages.insert(messages.end(), frame.begin(), frame.end());
    }
    return messages;
  }

  client_id client{};
};

}  // namespace

TEST_CASE("a socket that is behind gets each ticket's latest version, and is not dropped") {
  backend_socket node{false};
  const auto match = royale_of(100, 7, 200);
  for (std::uint32_t version = 1; version <= 100; ++version) {
    for (std::size_t place = 0; place < 100; ++place)
      node.push(ticket_in_royale(match, place, version));
  }
  CHECK_FALSE(node.socket.has_overflowed());
  CHECK(node.socket.unsent_bytes() < limits::mebibyte);

  std::map<std::string, std::vector<int>> versions;
  for (const json& pushed : node.all_heard()) {
    CHECK(pushed["body"]["match"]["teams"].size() == 100);
    versions[pushed["body"]["id"]].push_back(pushed["body"]["version"]);
  }
  REQUIRE(versions.size() == 100);
  for (const auto& [id, seen] : versions)
    CHECK((seen == std::vector{100} || seen == std::vector{1, 100}));
  CHECK(node.socket.unsent_bytes() == 0);
}

TEST_CASE("a compact socket is sent a match once for each version, in slots that come round") {
  backend_socket node{true};
  std::map<int, json> kept;
  std::size_t matches_sent = 0;
  const auto check_pushes_of = [&](const std::shared_ptr<match_view>& match) {
    for (std::size_t place = 0; place < 3; ++place) node.push(ticket_in_royale(match, place, 1));
    for (const json& pushed : node.all_heard()) {
      if (pushed["push"] == "kept_match") {
        kept[pushed["slot"]] = pushed["body"];
        ++matches_sent;
        continue;
      }
      CHECK_FALSE(pushed["body"].contains("match"));
      CHECK(kept.at(pushed["body"]["match_slot"])["id"] == to_string(match->id));
      CHECK(kept.at(pushed["body"]["match_slot"])["version"] == match->version);
    }
  };

  const auto first = royale_of(3);
  check_pushes_of(first);
  check_pushes_of(first);
  CHECK(matches_sent == 1);
  ++first->version;
  check_pushes_of(first);
  for (std::uint64_t id = 100; id < 100 + limits::kept_matches; ++id)
    check_pushes_of(royale_of(3, id));
  check_pushes_of(first);
  CHECK(matches_sent == 3 + limits::kept_matches);
  CHECK(kept.size() == limits::kept_matches);
}

TEST_CASE("large pages of events that are answered together wait for the socket") {
  backend_socket node{true};
  feed_view page;
  for (std::uint64_t id = 0; id < 4; ++id)
    page.events.push_back({.kind = event_kind::match_started, .match = royale_of(100, id)});
  constexpr std::size_t calls = 30;
  static_assert(calls * 4 * 100 * 4096 > limits::unsent_bytes);
  for (std::size_t each = 0; each < calls; ++each)
    node.say(message(each, "get_events", {{"compact", true}}));
  for (std::size_t each = 0; each < calls; ++each) node.answer(page);

  std::size_t frames = 0;
  while (node.socket.next_frame()) ++frames;
  CHECK(frames == calls);
  CHECK_FALSE(node.socket.has_overflowed());
}

TEST_CASE("a compact page of events has each match once, and so has room for all of its events") {
  sessions node;
  const auto match = royale_of(100);
  feed_view page;
  for (std::size_t place = 0; place < 100; ++place) {
    page.events.push_back(
        {.kind = event_kind::ticket_matched, .ticket = ticket_in_royale(match, place, 3)});
  }
  page.events.push_back({.kind = event_kind::match_started, .match = match});

  node.request("GET", "/v1/events");
  const json plain = node.answer(page);
  CHECK(plain["events"].size() == 3);
  node.request("GET", "/v1/events?compact=true");
  const json compact = node.answer(page);
  REQUIRE(compact["events"].size() == 101);
  CHECK(compact["matches"] == json::array({plain["events"][0]["ticket"]["match"]}));
  CHECK(compact["events"][99]["ticket"]["match_slot"] == 0);
  CHECK(compact["events"][100]["match_slot"] == 0);
}

}  // namespace greenroom
