#include "tools/demo/demo_arena.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>
#include <greenroom/client.hpp>
#include <nlohmann/json.hpp>

#include "node/system/http_client.hpp"

namespace greenroom {
namespace {

constexpr std::array<const char*, 5> arena_regulars{"mia", "noa", "oli", "pia", "rex"};
/// The first regular declines every so many of their tickets.
constexpr int tickets_to_a_decline = 3;
constexpr duration before_quitting = 1s;

/// Polls until `is_done`. False if the demo ends first.
bool poll_until(client::connection& cluster, const std::stop_source& demo,
                const std::function<bool()>& is_done) {
  while (!demo.stop_requested() && !is_done()) cluster.poll(50ms);
  return !demo.stop_requested();
}

void linger(client::connection& cluster, const std::stop_source& demo, duration length) {
  poll_until(cluster, demo,
             [end = client::clock::now() + length] { return client::clock::now() >= end; });
}

/// The demo goes on without a visit that fails.
void visit_server(const client::match& match, const std::string& player,
                  std::string_view path) try {
  const client::game_server& server = match.server.value();
  http_client{}.send(
      {.method = "POST",
       .url = fmt::format("http://{}:{}{}", server.host, server.ports.at("game"), path),
       .body = nlohmann::json{{"join_token", match.seat_of(player)->join_token}}.dump(),
       .timeout = 3s});
} catch (const http_error&) {
}

std::string arena_teams(const nlohmann::json& match) {
  std::vector<std::string> teams;
  for (const nlohmann::json& team : match.at("teams")) {
    std::vector<std::string> players;
    for (const nlohmann::json& seat : team.at("players")) players.push_back(seat.at("id"));
    teams.push_back(fmt::to_string(fmt::join(players, ", ")));
  }
  return fmt::to_string(fmt::join(teams, " against "));
}

std::string arena_address(const nlohmann::json& match) {
  const nlohmann::json& server = match.at("server");
  return server.at("host").get<std::string>() + ':' + server.at("ports").at("game").dump();
}

std::string arena_result(const nlohmann::json& result) {
  if (!result.contains("ratings")) return "closed without a result";
  std::vector<std::string> changes;
  for (const nlohmann::json& change : result.at("ratings")) {
    const double after = change.at("after");
    changes.push_back(fmt::format("{} {:.0f} ({:+.0f})", change.at("id").get<std::string>(), after,
                                  after - change.at("before").get<double>()));
  }
  return fmt::format("result: team {} won; ratings: {}", result.at("ranks").at(0) == 1 ? 1 : 2,
                     fmt::join(changes, ", "));
}

/// Empty for an event that is not part of the story.
std::string arena_news(const nlohmann::json& event) {
  const std::string type = event.at("type");
  if (type == "cooldown_started") {
    return fmt::format("{} did not accept, and sits out {} s; the others wait on",
                       event.at("player_id").get<std::string>(), event.at("cooldown").dump());
  }
  if (!event.contains("match") || event.at("match").at("mode") != "arena") return "";
  const nlohmann::json& match = event.at("match");
  if (type == "match_started") {
    return fmt::format("server {}: {}", arena_address(match), arena_teams(match));
  }
  if (type == "player_left") return event.at("player_id").get<std::string>() + " left the server";
  if (type == "match_backfilled") return "backfill: now " + arena_teams(match);
  return type == "match_closed" ? arena_result(match.at("result")) : "";
}

}  // namespace

std::string arena_rules(const std::string& server_address) {
  return fmt::format(R"(
[modes.arena]
team_size = 2
window = 1000
ready_check = "5s"
cooldown = {{ start = "2s", max = "2s" }}
allocator = {{ kind = "webhook", url = "http://{}/allocate" }}
backfill = true
ratings = "elo"
match_timeout = "20s"
)",
                     server_address);
}

demo_arena::demo_arena(std::vector<std::string> urls, teller tell)
    : urls_{std::move(urls)}, tell_{std::move(tell)} {
  threads_.reserve(arena_regulars.size() + 1);
  threads_.emplace_back([this] { narrate(); });
  for (const char* player : arena_regulars) threads_.emplace_back([this, player] { play(player); });
}

demo_arena::~demo_arena() {
  stopping_.request_stop();
}

void demo_arena::play(const std::string& player) {
  bool is_playing = false;
  client::connection cluster{{.urls = urls_,
                              .on_match =
                                  [&](const client::match& match) {
                                    if (match.state == client::match_state::closed)
                                      is_playing = false;
                                  },
                              .on_lost = [&](const auto&, const auto&) { is_playing = false; }}};

  for (int number = 1; !stopping_.stop_requested(); ++number) {
    client::search_handlers meanwhile;
    if (player == arena_regulars.front() && number % tickets_to_a_decline == 0) {
      meanwhile.on_ready_check = [&](const auto& ticket) { cluster.decline(ticket, player); };
    }
    std::optional<client::reply<client::match>> found;
    cluster.find_match(
        {.mode = "arena", .players = {{.id = player}}, .lease = 10s},
        [&](const auto& outcome) { found = outcome; }, meanwhile);
    if (!poll_until(cluster, stopping_, [&] { return found.has_value(); })) return;
    if (!found->value || found->value->seat_of(player) == nullptr) {
      linger(cluster, stopping_, 1s);
      continue;
    }

    const client::match& match = *found->value;
    is_playing = true;
    cluster.follow({client::subject::kind::match, match.id});
    visit_server(match, player, "/join");
    if (is_first_to_quit(match.id)) {
      linger(cluster, stopping_, before_quitting);
      visit_server(match, player, "/quit");
    }
    poll_until(cluster, stopping_, [&] { return !is_playing; });
  }
}

bool demo_arena::is_first_to_quit(const std::string& match) {
  const std::scoped_lock held{mutex_};
  return quit_matches_.insert(match).second;
}

void demo_arena::narrate() {
  client::connection cluster{{.urls = urls_}};
  std::string checked;
  for (nlohmann::json question{{"wait", 0.5}};;) {
    std::optional<std::string> answer;
    cluster.call("get_events", question.dump(),
                 [&](const auto& reply) { answer = reply.value.value_or("{}"); });
    if (!poll_until(cluster, stopping_, [&] { return answer.has_value(); })) return;
    const auto page = nlohmann::json::parse(*answer);
    if (page.empty()) linger(cluster, stopping_, 100ms);
    question["cursor"] = page.value("next", "now");
    for (const nlohmann::json& event : page.value("events", nlohmann::json::array())) {
      const std::string match = event.value("match_id", "");
      // Each ticket of a ready check has an event of its own.
      if (event.at("type") == "ticket_accepting" && std::exchange(checked, match) != match) {
        tell_(match, "ready check");
      }
      if (const std::string news = arena_news(event); !news.empty()) {
        tell_(match.empty() ? checked : match, news);
      }
    }
  }
}

}  // namespace greenroom
