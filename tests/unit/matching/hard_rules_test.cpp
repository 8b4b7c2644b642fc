#include <catch2/catch.hpp>

#include "queue_fixture.hpp"

namespace greenroom {

namespace {

using Catch::Matchers::StartsWith;
using values = std::vector<scalar>;

ticket_request with_pings(const std::string& id, std::map<std::string, double> latency,
                          double rating = 1500) {
  ticket_request request = solo(id, rating);
  request.players[0].latency = std::move(latency);
  return request;
}

/// When the two meet, if they do.
std::optional<duration> meet_at(const std::string& keys, attribute_map ours, attribute_map theirs) {
  queue_fixture queue{keys};
  queue.enqueue(with(solo("ana"), std::move(ours)));
  queue.enqueue(with(solo("ben"), std::move(theirs)));
  queue.run_for(5min);
  if (!queue.matches.empty()) return queue.only_match().at;
  CHECK_THAT(queue.view("ana").reason->message,
             Catch::Contains("(" + keys.substr(0, keys.find(' ')) + ")"));
  return std::nullopt;
}

}  // namespace

TEST_CASE("same needs equal values of one type, or none on both sides") {
  const std::string keys = "same = ['build']";
  CHECK(meet_at(keys, {{"build", "1.4"}}, {{"build", "1.4"}, {"other", true}}) == 0s);
  CHECK(meet_at(keys, {{"build", 0.0}}, {{"build", -0.0}}) == 0s);
  CHECK(meet_at(keys, {}, {}) == 0s);
  CHECK_FALSE(meet_at(keys, {{"build", "1.4"}}, {{"build", "1.5"}}));
  CHECK_FALSE(meet_at(keys, {{"build", "1.4"}}, {{"build", 1.4}}));
  CHECK_FALSE(meet_at(keys, {{"build", "1.4"}}, {}));
}

TEST_CASE("a band begins at its number") {
  const std::string keys = "bands = { power = [150000] }";
  CHECK(meet_at(keys, {{"power", 150000.0}}, {{"power", 900000.0}}) == 0s);
  CHECK_FALSE(meet_at(keys, {{"power", 149999.0}}, {{"power", 150000.0}}));
  CHECK_FALSE(meet_at(keys, {{"power", 1.0}}, {}));
}

TEST_CASE("a distance widens") {
  const std::string keys = "distance = { level = { start = 2, step = 1, every = '5s', max = 6 } }";
  CHECK(meet_at(keys, {{"level", 10.0}}, {{"level", 12.0}}) == 0s);
  CHECK(meet_at(keys, {{"level", 10.0}}, {{"level", 16.0}}) == 20s);
  CHECK_FALSE(meet_at(keys, {{"level", 10.0}}, {{"level", 17.0}}));
}

TEST_CASE("distinct keeps equal values apart") {
  CHECK(meet_at("distinct = ['hero']", {{"hero", "axe"}}, {{"hero", "bow"}}) == 0s);
  CHECK_FALSE(meet_at("distinct = ['hero']", {{"hero", "axe"}}, {{"hero", "axe"}}));
}

TEST_CASE("cross-play needs every ticket's consent") {
  const auto on = [](const char* platform, attribute allow) {
    return attribute_map{{"platform", platform}, {"crossplay", std::move(allow)}};
  };
  const std::string keys = "crossplay = true";
  CHECK(meet_at(keys, on("pc", false), on("pc", false)) == 0s);
  CHECK(meet_at(keys, on("pc", true), on("xbox", true)) == 0s);
  CHECK(meet_at(keys, on("ps", values{"xbox"}), on("xbox", true)) == 0s);
  CHECK_FALSE(meet_at(keys, on("ps", values{"xbox"}), on("pc", true)));
  CHECK_FALSE(meet_at(keys, on("pc", true), on("xbox", false)));
  CHECK_FALSE(meet_at(keys, on("pc", true), {{"platform", "xbox"}}));
}

TEST_CASE("overlap needs a value that all share, and the match says which") {
  queue_fixture queue{"teams = 3\noverlap = ['maps']\nsame = ['build']"};
  const auto listing = [](const char* id, values maps) {
    return with(solo(id), {{"maps", std::move(maps)}, {"build", "1.4"}, {"private", true}});
  };
  queue.enqueue_all({listing("a", {"dust", "ice"}), listing("b", {"ice", "lava"}),
                     listing("c", {"lava", "dust"})});
  CHECK(queue.matches.empty());
  queue.enqueue(listing("d", {"ice", "moon"}));
  CHECK(queue.only_match().players.attributes ==
        attribute_map{{"build", "1.4"}, {"maps", values{"ice"}}});
}

TEST_CASE("a block holds against a member of a party, whoever came first") {
  ticket_request ana = solo("ana");
  ticket_request duo = party_of(2, "duo");
  if (GENERATE(true, false)) {
    ana.players[0].blocks = {"duo2"};
  } else {
    duo.players[1].blocks = {"ana"};
  }
  queue_fixture queue{"team_size = 2"};
  const bool ana_first = GENERATE(true, false);
  queue.enqueue(ana_first ? ana : duo);
  queue.enqueue(ana_first ? duo : ana);
  queue.enqueue(solo("ben"));
  queue.run_for(1min);
  CHECK(queue.matches.empty());
  queue.enqueue(solo("cat"));
  CHECK(queue.waits("ana"));
  CHECK_FALSE(queue.waits("duo"));
}

TEST_CASE("opponents do not meet again too soon, even after a failover") {
  queue_fixture queue{"avoid_rematch = '2m'"};
  queue.enqueue_all({solo("ana"), solo("ben")});
  queue.run_for(10s);
  for (ticket_request again : {solo("ana"), solo("ben")}) {
    again.id += " again";
    queue.enqueue(again);
  }
  queue.fail_over();
  CHECK(queue.explain("ana again").turned_away.at("avoid_rematch") == 1);
  queue.run_for(5min);
  REQUIRE(queue.matches.size() == 2);
  CHECK(queue.matches[1].at == 2min);
}

TEST_CASE("a match goes where its worst ping is lowest") {
  queue_fixture queue{"regions = ['eu', 'us', 'asia']\nmax_latency = 100"};
  queue.enqueue(with_pings("ana", {{"eu", 10}, {"us", 60}, {"asia", 55}}));
  queue.enqueue(with_pings("ben", {{"eu", 90}, {"us", 50}, {"asia", 70}}));
  CHECK(queue.only_match().players.region == "us");
}

TEST_CASE("nobody plays above the latency cap, which may widen") {
  const auto [cap, at] = GENERATE(table<std::string, std::optional<duration>>(
      {{"80", std::nullopt}, {"{ start = 80, step = 30, every = '10s', max = 150 }", 20s}}));
  queue_fixture queue{"regions = ['eu', 'us']\nmax_latency = " + cap};
  queue.enqueue(with_pings("ana", {{"eu", 30}, {"us", 140}}));
  queue.enqueue(with_pings("ben", {{"us", 20}}));
  queue.run_for(5min);
  REQUIRE(queue.matches.size() == (at ? 1 : 0));
  if (at) CHECK(queue.only_match().at == *at);
}

TEST_CASE("a ticket that names its region plays there only") {
  queue_fixture queue{"regions = ['eu', 'us']"};
  ticket_request ana = with_pings("ana", {{"eu", 90}, {"us", 10}});
  ana.region = "eu";
  queue.enqueue_all({ana, with_pings("ben", {{"eu", 90}, {"us", 10}})});
  CHECK(queue.only_match().players.region == "eu");
}

TEST_CASE("a lower ping outweighs a closer rating by the mode's weight") {
  const auto [weight, left] =
      GENERATE(table<std::string, std::string>({{"0", "near"}, {"1", "far"}}));
  queue_fixture queue{"regions = ['eu']\nprefer = { latency = " + weight + " }"};
  queue.enqueue_all({with_pings("ana", {{"eu", 20}}), with_pings("far", {{"eu", 90}}),
                     with_pings("near", {{"eu", 20}}, 1530)});
  CHECK(queue.waits(left));
}

TEST_CASE("a ticket in two modes plays in one") {
  queue_fixture queue{"[modes.casual]\nwindow = false"};
  ticket_request ana = solo("ana");
  ana.also = {"casual"};
  ticket_request ben = solo("ben", std::nullopt);
  ben.mode = "casual";
  queue.enqueue_all({ana, ben});
  queue.enqueue(solo("cat"));
  CHECK(queue.only_match().mode == "casual");
  CHECK(queue.waits("cat"));
}

TEST_CASE("a ticket that can never match is refused at once, with the field and the reason") {
  const auto refusal_by = [](const std::string& keys, const ticket_request& request) {
    return queue_fixture{keys}.refusal_of(request);
  };
  const auto changed = [](ticket_request request, const auto& change) {
    change(request);
    return request;
  };
  const std::string roles = "roles = { tank = 1, damage = 2 }";
  const ticket_request duo = party_of(2, "duo");

  CHECK(refusal_by("team_size = 2", duo).empty());
  CHECK_THAT(refusal_by("", duo), StartsWith("players:") && Catch::Contains("larger than a team"));
  CHECK_THAT(
      refusal_by(roles,
                 changed(duo, [](auto& r) { r.players[0].roles = r.players[1].roles = {"tank"}; })),
      StartsWith("players:") && Catch::Contains("roles"));
  CHECK_THAT(refusal_by(roles, solo("a", 1500, {"tnak", "damage"})),
             StartsWith("players[0].roles:"));
  CHECK_THAT(refusal_by("", solo("a", std::nullopt)), StartsWith("players[0].rating:"));
  CHECK_THAT(refusal_by("", changed(solo("a"), [](auto& r) { r.mode = "x"; })),
             StartsWith("mode:"));
  CHECK_THAT(refusal_by("", changed(solo("a"), [](auto& r) { r.also = {"x"}; })),
             StartsWith("also:"));
  CHECK_THAT(refusal_by("", changed(solo("a"), [](auto& r) { r.region = "x"; })),
             StartsWith("region:"));
  CHECK_THAT(refusal_by("regions = ['eu', 'us']", solo("a")), StartsWith("region:"));
  CHECK_THAT(refusal_by("regions = ['eu', 'us']\nmax_latency = 80", with_pings("a", {{"eu", 81}})),
             Catch::Contains("max_latency"));
  CHECK_THAT(refusal_by("", with_pings("a", {{"eu", -1}})), StartsWith("players[0].latency.eu:"));
  CHECK_THAT(refusal_by("overlap = ['maps']", with(solo("a"), {{"maps", values{}}})),
             StartsWith("attributes.maps:"));
  CHECK_THAT(refusal_by("bands = { power = [1] }", with(solo("a"), {{"power", "high"}})),
             StartsWith("attributes.power:"));
  CHECK_THAT(
      refusal_by("team_size = 2", changed(duo, [](auto& r) { r.players[0].blocks = {"duo2"}; })),
      StartsWith("players[0].blocks:"));
  CHECK_THAT(
      refusal_by("team_size = 3\nfill = 'required'", changed(duo, [](auto& r) { r.fill = false; })),
      StartsWith("fill:"));
  CHECK_THAT(
      refusal_by("team_size = 3\ncounts = [{ attribute = 'class', value = 'medic', max = 1 }]",
                 with(duo, {{"class", "medic"}})),
      StartsWith("attributes.class:"));
}

}  // namespace greenroom
