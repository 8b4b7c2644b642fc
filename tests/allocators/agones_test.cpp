#include "agones_stand_in.hpp"
#include "asking.hpp"
#include "node/codec/writer.hpp"
#include "tests/processes/scripted_server.hpp"
#include "tests/processes/secured_etcd.hpp"

namespace greenroom {
namespace {

/// Of its three servers, the rules fit only the last.
struct with_agones : asking {
  test_certificates certificates;
  tls_files tls = certificates.files();
  agones_stand_in agones{tls,
                         {{"other-fleet", "games", {{"agones.dev/fleet", "casual"}}},
                          {"other-space", "default", {{"agones.dev/fleet", "ranked"}}},
                          {"ranked-x7k", "games", {{"agones.dev/fleet", "ranked"}}}}};
  allocator_rules rules{.kind = allocator_kind::agones,
                        .url = agones.url(),
                        .timeout = 60s,
                        .ca_file = tls.ca,
                        .cert_file = tls.certificate,
                        .key_file = tls.key,
                        .agones_namespace = "games",
                        .selector = {{"agones.dev/fleet", "ranked"}}};
};

}  // namespace

TEST_CASE_METHOD(with_agones, "Agones allocates a selected server, marked with its match") {
  rules.url += GENERATE("", "/", "/gameserverallocation", "/?cluster=a");

  const allocation result = ask(rules);

  CAPTURE(result.cause);
  REQUIRE(result.is == verdict::allocated);
  // Its reply repeats the token, of which players must get nothing.
  CHECK(result.server ==
        game_server{"ranked-x7k", "192.0.2.9", {{"game", 7654}, {"default", 7655}}});
  const agones_stand_in::fleet_server taken = agones.server(2);
  CHECK(taken.labelled.at("greenroom/match-id") == "m3-7");
  CHECK(verify_token({.cluster = "a secret for tests"}, taken.annotations.at("greenroom/token"),
                     wall_now())
            .subject == "m3-7");
  const json told = json::parse(taken.annotations.at("greenroom/match"));
  CHECK(told.at("teams").at(0).at("players").at(1).at("id") == "b\"\r\nX-Evil: 1\\");

  CHECK(ask(rules).is == verdict::no_server);
}

TEST_CASE_METHOD(with_agones,
                 "a match too large for an annotation still gets its server and token") {
  const std::size_t players = GENERATE(7, 9, 200);
  std::vector<player_request> seated(players);
  for (int number = 0; player_request & player : seated) {
    player.id = std::to_string(++number);
    writer{player.data}.value(std::string(16'000, 'x'));
  }
  match = forming_match(seated);

  CHECK(ask(rules).is == verdict::allocated);
  CHECK(agones.server(2).annotations.contains("greenroom/token"));
  CHECK(agones.server(2).annotations.contains("greenroom/match") == (players == 7));
}

TEST_CASE_METHOD(with_agones, "each error of Agones has its verdict, and is quoted on one line") {
  const std::map<int, verdict> verdicts{{2, verdict::failed},     {3, verdict::failed},
                                        {4, verdict::unanswered}, {8, verdict::no_server},
                                        {10, verdict::contended}, {13, verdict::failed},
                                        {14, verdict::failed}};
  for (const auto& [code, is] : verdicts) {
    agones.fail_next(code, "what went\nwrong" + std::string(100'000, '!'));
    const allocation result = ask(rules);
    CAPTURE(code);
    CHECK(result.is == is);
    CHECK_THAT(result.cause, Contains(R"(what went\nwrong)"));
    CHECK(result.cause.size() < 500);
  }
}

TEST_CASE_METHOD(with_agones, "the status for no server can be another, even that of contention") {
  const auto [code, status] = GENERATE(table<int, int>({{14, 503}, {6, 409}}));
  agones.say_unallocated_with(code);
  rules.no_server_status = static_cast<std::uint16_t>(status);
  rules.agones_namespace = "empty";

  CHECK(ask(rules).is == verdict::no_server);
  agones.fail_next(10, "too many concurrent requests");
  CHECK(ask(rules).is == verdict::contended);
}

TEST_CASE_METHOD(with_agones, "nothing is allocated unless each side trusts the other") {
  const test_certificates strangers;
  const auto cause_with = [&](const std::string& ca, const tls_files& own) {
    allocator_rules changed = rules;
    changed.ca_file = ca;
    changed.cert_file = own.certificate;
    changed.key_file = own.key;
    const allocation result = ask(changed);
    CHECK(result.is != verdict::allocated);
    return result.cause;
  };

  CHECK_THAT(cause_with(strangers.files().ca, tls), Contains("SSL certificate problem"));
  CHECK_THAT(cause_with("", tls), Contains("SSL certificate problem"));
  CHECK_THAT(cause_with(tls.ca, {"", tls.ca + ".missing", tls.key}),
             Contains("client certificate"));
  // In TLS 1.3 the refusal comes after the request has left, and races with the connection's end.
  cause_with(tls.ca, strangers.files());
  cause_with(tls.ca, {});
  CHECK(agones.server(2).is_ready);

  rules.url.replace(rules.url.find("127.0.0.1"), 9, "localhost");
  CHECK_THAT(ask(rules).cause, Contains("SSL"));
  CHECK(agones.server(2).is_ready);
}

TEST_CASE_METHOD(asking, "a reply of Agones that names no server is garbled") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"{}", "gameServerName"},
      {R"({"gameServerName": "a"})", "address"},
      {R"({"gameServerName": "a", "address": "b", "ports": [{"port": -1}]})", "ports[0].port"},
      {std::string(2'000'000, ' '), "too large"},
  }));
  const scripted_server agones{[text = body](scripted_call& call) { call.reply(200, text); }};

  const allocation result =
      ask({.kind = allocator_kind::agones, .url = agones.url(), .timeout = 60s});

  CHECK(result.is == verdict::garbled);
  CHECK_THAT(result.cause, Contains(cause));
}

}  // namespace greenroom
