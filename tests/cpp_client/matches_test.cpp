#include "driving.hpp"

namespace greenroom {

TEST_CASE_METHOD(clients_of_a_cluster, "finding a match is one call, answered only inside poll") {
  client::connection backend = connect();
  client::ticket_request with_data = solo("duel", "ana");
  with_data.players.front().data = R"({"skin": 7})";
  const awaited<client::match> for_ana;
  const awaited<client::match> for_ben;

  const std::string id = backend.find_match(with_data, for_ana);
  CHECK(backend.find_match(solo("duel", "ben"), for_ben) != id);
  CHECK_FALSE(for_ana.has_come());

  const client::match match = *await(for_ana);
  CHECK(await(for_ben)->id == match.id);
  CHECK(match.state == client::match_state::playing);
  REQUIRE(match.seat_of("ana") != nullptr);
  CHECK(match.seat_of("ana")->ticket_id == id);
  CHECK(match.seat_of("ana")->data == R"({"skin":7})");
  CHECK(match.seat_of("eve") == nullptr);
}

TEST_CASE_METHOD(clients_of_a_cluster,
                 "a player's attributes reach the rules, and the match has what was agreed") {
  client::connection backend = connect();
  const client::attribute likes = std::map<std::string, double>{{"ice", 2}};
  const awaited<client::match> found;
  client::ticket_request own = solo("duel", "ana");
  own.players.front().attributes["likes"] = likes;
  client::ticket_request shared = solo("duel", "ben");
  shared.attributes["likes"] = likes;

  backend.find_match(own, found);
  backend.create_ticket(shared, {});
  CHECK(await(found)->attributes.at("likes") == likes);
}

TEST_CASE_METHOD(clients_of_a_cluster,
                 "a backend takes 100 players with 4 KB each through a ready check") {
  client::connection backend = connect();
  const std::string data = '"' + std::string(4096, 'x') + '"';
  std::vector<awaited<client::match>> found(100);
  for (std::size_t each = 0; each < found.size(); ++each) {
    client::ticket_request request = solo("royale", std::to_string(each));
    request.players.front().data = data;
    backend.find_match(request, found[each]);
  }
  for (std::size_t each = 0; each < found.size(); ++each) {
    const client::match match = *await(found[each]);
    CHECK(match.teams.size() == 100);
    CHECK(match.seat_of(std::to_string(each))->data == data);
  }
  const auto raw = reply_to<std::string>([&](auto done) {
    backend.call("get_ticket", R"({"id": ")" + found[0].reply()->seat_of("0")->ticket_id + R"("})",
                 done);
  });
  CHECK_THAT(*raw, Catch::Contains("\"teams\"") && !Catch::Contains("match_slot"));
}

TEST_CASE_METHOD(clients_of_a_cluster, "a search that ends without a match says why") {
  client::connection backend = connect();
  const awaited<client::match> found;

  SECTION("a refusal") {
    backend.find_match(solo("chess", "ana"), found);
    CHECK(await(found).error.code == "invalid_request");
    CHECK(found.reply().error.details.at("field") == "mode");
  }
  SECTION("a timeout") {
    backend.find_match(solo("brief", "ana"), found);
    CHECK(await(found).error.code == "timeout");
  }
  SECTION("a cancel") {
    const auto cancel = [&](const client::ticket& seen) { backend.cancel_ticket(seen.id); };
    backend.find_match(solo("duel", "ana"), found, {.on_change = cancel});
    CHECK(await(found).error.code == "cancelled");
  }
  SECTION("a wrong token") {
    client::connection stranger = connect({.token = token_of(client_role::backend, {}, "wrong")});
    stranger.find_match(solo("duel", "ana"), found);
    CHECK(await(found).error.code == "unauthenticated");
  }
}

TEST_CASE_METHOD(clients_of_a_cluster,
                 "one player declines, two accept, and their server reports") {
  client::connection ana = connect_player("ana");
  client::connection ben = connect_player("ben");
  client::connection eve = connect_player("eve");
  const awaited<client::match> for_ana;
  const awaited<client::match> for_ben;
  const awaited<client::match> for_eve;
  const auto decline = [&](const client::ticket& checked) { eve.decline(checked, {}); };

  ana.find_match({.mode = "checked"}, for_ana);
  eve.find_match({.mode = "checked"}, for_eve, {.on_ready_check = decline});
  CHECK(await(for_eve).error.code == "declined");
  ben.find_match({.mode = "checked"}, for_ben);
  const client::match match = *await(for_ana);
  CHECK(await(for_ben)->id == match.id);
  CHECK(match.seat_of("ben")->join_token.empty());

  client::connection server = connect({.token = token_of(client_role::server, match.id)});
  const auto verify = [&](const std::string& token, const std::string& match_id) {
    const awaited<client::join_claims> claims;
    server.verify_join_token(token, match_id, claims);
    return await(claims);
  };
  const std::string token = match.seat_of("ana")->join_token;
  const std::string bens = for_ben.reply()->seat_of("ben")->join_token;
  const std::string forged = bens.substr(0, bens.rfind('.')) + token.substr(token.rfind('.'));
  CHECK(verify(token, match.id)->player_id == "ana");
  CHECK(verify(token, "m9-9").error.code == client::error::bad_join_token);
  CHECK(verify(forged, match.id).error.code == client::error::bad_join_token);
  CHECK(verify("a.b.c", match.id).error.code == client::error::bad_join_token);

  const awaited<client::match> full;
  server.set_backfill(match.id, false, full);
  CHECK(await(full)->backfill_open == false);
  const awaited<client::match> closed;
  server.report_result(match.id, {.ranks = {1, 2}}, closed);
  CHECK(await(closed)->state == client::match_state::closed);
  REQUIRE(closed.reply()->ratings.size() == 2);
  CHECK(std::abs(closed.reply()->ratings.front().after - 1500) == 16);
}

TEST_CASE_METHOD(clients_of_a_cluster,
                 "a private hall is opened, joined by its code, and started") {
  client::connection backend = connect();
  const auto opened = create(
      backend, {.mode = "live", .players = {{.id = "ana", .idols = {"mao"}}}, .is_private = true});
  const std::string code = opened->hall.value().code;
  const auto joined = create(backend, {.players = {{.id = "ben", .idols = {"rei"}}}, .code = code});

  const awaited<client::match> usurped;
  backend.start_hall(joined->hall.value(), "ben", usurped);
  CHECK(await(usurped).error.code == "not_master");
  const awaited<client::match> started;
  backend.start_hall(joined->hall.value(), "ana", started);
  CHECK(await(started)->teams.at(0).players.size() == 2);
}

TEST_CASE("options that cannot work are refused at once") {
  const auto connect = [](client::options chosen) { client::connection{std::move(chosen)}.poll(); };
  CHECK_THROWS_AS(connect({}), std::invalid_argument);
  CHECK_THROWS_WITH(connect({.urls = {"ftp://host:1"}}), Catch::Contains("ftp://host:1"));
  CHECK_THROWS_AS(connect({.urls = {"127.0.0.1:1"}, .home = 1}), std::invalid_argument);
}

}  // namespace greenroom
