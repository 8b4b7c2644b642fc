#include <nlohmann/json.hpp>

#include "../ledger/ledger_fixture.hpp"
#include "actors/gateway/overview_history.hpp"
#include "messages/codec.hpp"
#include "node/codec/encoding.hpp"
#include "node/views/overview_writer.hpp"

namespace greenroom {
namespace {

struct overview_fixture : ledger_fixture {
  overview_history history{"n1"};

  ticket_serial arrive(player_request player, queue_list queues = {eu}) {
    const ticket_request request{
        .id = "t-" + player.id, .mode = "duel", .players = {std::move(player)}};
    const create_ticket asked{ticket_body{request}, book.rules()->version, std::move(queues), 1h};
    return std::get<ticket_serial>(book.apply(asked).subject);
  }

  void arrive_many(const std::string& prefix, int count) {
    for (int i = 0; i < count; ++i) {
      arrive({.id = prefix + std::to_string(i), .rating = 1000 + 1000.0 * i / count});
    }
  }

  void live_through(duration span) {
    for (const cluster_time end = book.now() + span; book.now() < end;) {
      pass(1s);
      history.follow(book, false, true);
    }
  }

  [[nodiscard]] queue_pulse pulse() const { return view_overview(book).present.queues.at(0); }

  [[nodiscard]] std::string as_json() const {
    std::string packed;
    writer out{packed};
    record_writer fields{out};
    add_fields(fields, *history.view(book, cluster_time{}));
    return to_json(packed);
  }
};

TEST_CASE_METHOD(overview_fixture, "a pulse has a queue's depth, waits and ratings in its mode") {
  CHECK(view_overview(book).present.queues.empty());
  arrive({.id = "unrated"});
  CHECK_FALSE(pulse().ratings);
  pass(20s);
  arrive({.id = "ana", .rating = 900, .ratings = {{"duel", 1700}}});
  pass(5s);
  arrive({.id = "ben", .rating = 1300});
  arrive({.id = "elsewhere", .rating = 5}, {us});

  CHECK(pulse().waiting == 3);
  CHECK(pulse().longest_wait == 25s);
  CHECK(pulse().median_wait == 5s);
  CHECK(pulse().ratings == std::array<double, 3>{1300, 1700, 1700});
}

TEST_CASE_METHOD(overview_fixture, "a deep queue's sample keeps its one straggler and its spread") {
  const int depth = GENERATE(1000, 20'000);
  arrive({.id = "straggler", .rating = 1500});
  pass(40s);
  arrive_many("p", depth);
  pass(2s);

  const queue_pulse seen = pulse();
  CHECK(seen.waiting == static_cast<std::uint64_t>(depth) + 1);
  CHECK(seen.longest_wait == 42s);
  CHECK(seen.median_wait == 2s);
  const auto ratings = seen.ratings.value_or(std::array<double, 3>{});
  CHECK(ratings[0] == Approx(1100).margin(20));
  CHECK(ratings[1] == Approx(1500).margin(20));
  CHECK(ratings[2] == Approx(1900).margin(20));
}

TEST_CASE_METHOD(overview_fixture, "a busy queue does not crowd a quiet one's match out") {
  const match_id quiet = claim({arrive({.id = "x"}, {us}), arrive({.id = "y"}, {us})}, us);
  book.apply(commit_match{quiet});
  match_id newest{};
  for (int i = 0; i < 50; ++i) {
    newest =
        play({arrive({.id = "a" + std::to_string(i)}), arrive({.id = "b" + std::to_string(i)})});
  }

  const overview seen = view_overview(book);
  CHECK(seen.present.matches == 51);
  REQUIRE(seen.matches.size() == 4);
  CHECK(seen.matches.front().match->id == newest);
  CHECK(seen.matches.back().match->id == quiet);
  pass(retention + 1s);
  CHECK(view_overview(book).matches.empty());
}

TEST_CASE_METHOD(overview_fixture, "the history covers a quarter of an hour, and can be resumed") {
  arrive({.id = "ana"});
  live_through(20min);
  CHECK(history.view(book, std::nullopt)->history.empty());

  const auto whole = history.view(book, cluster_time{})->history;
  REQUIRE(whole.size() == 301);
  CHECK(whole.front()->time == book.now() - 15min);
  CHECK(whole.front()->queues.at(0).longest_wait == 5min);
  live_through(6s);
  CHECK(history.view(book, whole.back()->time)->history.size() == 2);
}

TEST_CASE_METHOD(overview_fixture, "the history of many queues comes in parts, without a gap") {
  std::vector<std::string> regions(100);
  for (std::size_t i = 0; i < regions.size(); ++i) regions[i] = std::to_string(i);
  book.apply(load_rules{rules(regions), true});
  enqueue("everywhere");
  live_through(270s);

  const auto first = history.view(book, cluster_time{})->history;
  REQUIRE(first.size() == 82);
  const auto rest = history.view(book, first.back()->time)->history;
  CHECK(rest.front()->time == first.back()->time + overview_history::interval);
  CHECK(rest.back()->time == book.now());
}

TEST_CASE_METHOD(overview_fixture,
                 "the overview shows a private hall and a match, without secrets") {
  rulebook with_halls = rules({"eu"});
  with_halls.modes["live"] = {.kind = mode_kind::hall, .teams = {{"1", 5, 5}}, .window = {}};
  book.apply(load_rules{with_halls, true});
  create_ticket opening = creation("t-host", {"host"});
  opening.queues = {book.rules()->queues.at({"live", "default"})};
  opening.entry = private_entry{.entropy = 7};
  const auto request = std::get<hall_request_id>(book.apply(opening).subject);
  const queue_assignment owner = book.assignment(opening.queues.front());
  book.apply(rule_on_request{owner.id, owner.epoch, request, 0, {.seats = {{}}}});
  const std::string code = book.view_player("host").ticket->hall->code;
  play({arrive({.id = "ana", .data = encode(std::string{"her-data"})}), arrive({.id = "ben"})});

  const auto seen = nlohmann::json::parse(as_json());
  CHECK(seen.at("halls").at(0).at("private") == true);
  CHECK(seen.at("halls").at(0).at("size") == 5);
  CHECK(seen.at("halls").at(0).at("members").at(0).at("id") == "host");
  CHECK(seen.at("matches").at(0).at("teams").at(0).at("players").at(0).at("ticket_id") == "t-ana");
  CHECK_THAT(as_json(), !Catch::Contains(code) && !Catch::Contains("her-data"));
}

}  // namespace
}  // namespace greenroom
