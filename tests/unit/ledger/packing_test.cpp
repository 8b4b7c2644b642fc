// What has settled is packed, and nothing that can be read of the ledger shows it.

#include <limits>
#include <random>
#include <type_traits>

#include "match_fixture.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

using rating_rows = paged_table<rating_id, rating_record>;

std::string rows_as_bytes(const auto& table) {
  std::string bytes;
  table.for_each([&](auto id, const auto& row) { encode_to(bytes, std::pair{id, row}); });
  return bytes;
}

}  // namespace

TEST_CASE("a table that packs its rows agrees with a map, and so does each copy of it") {
  std::mt19937_64 random{GENERATE(range<std::uint64_t>(1, 6))};
  const auto any_number = [&] { return random() >> random() % 64; };
  const auto any_record = [&] {
    const double rating = random() % 2 == 0 ? static_cast<double>(any_number()) : -0.1;
    return rating_record{"duel",
                         std::string(random() % 50 == 0 ? 3000 : random() % 200, 'p'),
                         {rating, 0, 0.06, static_cast<std::uint32_t>(any_number())},
                         duration{static_cast<duration::rep>(any_number() ^ (0 - random() % 2))}};
  };
  rating_rows table;
  std::map<rating_id, rating_record> model;
  std::vector<std::pair<rating_rows, std::string>> copies;
  for (cluster_time now{}; now < cluster_time{20s}; now += 5ms) {
    const rating_id id{random() % 300};
    REQUIRE((table.find(id) != nullptr) == model.contains(id));
    if (!model.contains(id)) {
      table.insert(id, model[id] = any_record());
    } else if (random() % 3 == 0) {
      REQUIRE(encode(table.at(id)) == encode(model[id]));
      table.erase(id);
      model.erase(id);
    } else {
      ++table.edit(id).is.games;
      ++model[id].is.games;
    }
    table.pack(now);
    if (random() % 200 != 0) continue;
    std::string expected;
    for (const auto& entry : model) encode_to(expected, entry);
    copies.emplace_back(table, expected);
  }
  for (const auto& [copy, expected] : copies) CHECK(rows_as_bytes(copy) == expected);
}

TEST_CASE("a page is packed once it has been left alone, but for its large rows") {
  rating_rows table;
  table.insert(rating_id{1}, {"duel", "ana"});
  table.insert(rating_id{2}, {"duel", std::string(packed_rows::most_row_bytes, 'x')});
  table.pack(cluster_time{rating_rows::packs_after - 1ms});
  CHECK(table.unsettled_after({}) == rating_id{1});

  table.pack(cluster_time{rating_rows::packs_after});
  CHECK(table.unsettled_after({}) == rating_id{2});
  CHECK(table.after({}) == rating_id{1});
}

TEST_CASE("a walk over a table ends at the highest id that there is") {
  constexpr rating_id highest{std::numeric_limits<std::underlying_type_t<rating_id>>::max()};
  rating_rows table;
  table.insert(rating_id{1}, {"duel", "ana"});
  table.insert(highest, {"duel", "ben"});

  CHECK(table.after(rating_id{1}) == highest);
  CHECK_FALSE(table.after(highest));
}

TEST_CASE_METHOD(match_fixture, "a match that is packed is read, left, rated and forgotten") {
  change_mode([](mode_rules& mode) { mode.ratings = rating_system::elo; });
  const ticket_serial waiting = enqueue("cal");
  claim_tickets asked = claim_of({enqueue("ana"), enqueue("ben")});
  asked.proposed.players.attributes = {{"maps", std::vector<scalar>{std::string{"ice"}, 2.5, true}},
                                       {"likes", number_map{{{"ice", -1}}}}};
  book.apply(asked);
  book.apply(commit_match{asked.match});
  const auto pack = [&] {
    const std::string before = encode_snapshot(book.snapshot());
    ledger_state packed = book.snapshot();
    ledger_state::for_each_table([](auto& rows) { rows.pack_all(); }, packed);
    CHECK(encode_snapshot(packed) == before);
    CHECK_FALSE(packed.matches.unsettled_after({}));
    CHECK_FALSE(packed.tickets.unsettled_after(waiting));
    book = ledger{std::move(packed)};
  };

  pack();
  CHECK(book.live_ticket_after({}) == waiting);
  CHECK(book.view_player("ana").running_match->players->attributes ==
        asked.proposed.players.attributes);
  CHECK_FALSE(book.apply(leave_match{asked.match, "ben", "ben"}).refused);
  pack();
  CHECK_FALSE(book.apply(report_result{asked.match, {{1, 2}, {"ben"}}}).refused);
  pack();
  CHECK(book.view_player("ana").ratings.at("duel").games == 1);
  CHECK(events_of(event_kind::player_left).at(0).player == "ben");
  run_to_rest();
  check_nothing_is_left();
}

TEST_CASE_METHOD(match_fixture, "a snapshot is read from parts of any size") {
  play({enqueue("ana"), enqueue("ben")});
  const std::string whole = encode_snapshot(book.snapshot());
  const std::size_t size = GENERATE(1, 7, 100);
  const auto parts_of = [size](std::string_view bytes) {
    return [size, bytes]() mutable -> std::optional<std::string> {
      if (bytes.empty()) return std::nullopt;
      return std::string{
          std::exchange(bytes, bytes.substr(std::min(size, bytes.size()))).substr(0, size)};
    };
  };
  CHECK(encode_snapshot(decode_snapshot_in_parts(parts_of(whole))) == whole);
  CHECK_THROWS_AS(decode_snapshot_in_parts(parts_of(std::string_view{whole}.substr(0, 50))),
                  decode_error);
}

}  // namespace greenroom
