#include "node/commands/demo_arena.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "node/system/http_client.hpp"

namespace greenroom {
namespace {

constexpr std::array<const char*, 5> arena_regulars{"mia", "noa", "oli", "pia", "rex"};
/// The first regular declines every so many of their tickets.
constexpr int tickets_to_a_decline = 3;
constexpr duration before_quitting = 1s;

/// The demo is over, or this player has to start afresh.
struct arena_interruption {};

/// Makes each call until a node answers it, so that nodes may be killed meanwhile.
class arena_caller {
public:
  arena_caller(const std::vector<std::string>& urls, std::stop_token stopping)
      : urls_{urls}, stopping_{std::move(stopping)} {}

  /// A GET, or a POST if there is a body. Returns any reply's JSON, be it an error.
  nlohmann::json ask(const std::string& path, const nlohmann::json& body = {}) {
    for (;; pause(100ms)) {
      if (stopping_.stop_requested()) throw arena_interruption{};
      if (const auto reply = send(urls_[at_] + path, body)) return *reply;
      at_ = (at_ + 1) % urls_.size();
    }
  }

  /// The ticket or match once it has changed, or after a moment.
  nlohmann::json next_of(std::string_view kind, const nlohmann::json& known) {
    nlohmann::json now =
        ask(fmt::format("/v1/{}/{}?wait=0.5&after_version={}", kind,
                        known.at("id").get<std::string>(), known.at("version").dump()));
    if (now.contains("error")) throw arena_interruption{};
    return now;
  }

  std::optional<nlohmann::json> send(const std::string& url, const nlohmann::json& body) {
    try {
      const http_reply reply = http_.send({.method = body.is_null() ? "GET" : "POST",
                                           .url = url,
                                           .body = body.is_null() ? "" : body.dump(),
                                           .timeout = 3s});
      if (reply.status == 503) return std::nullopt;
      return nlohmann::json::parse(reply.body, nullptr, false);
    } catch (const http_error&) {
      return std::nullopt;
    }
  }

  void pause(duration length) const {
    for (; length > 0ms && !stopping_.stop_requested(); length -= 50ms) {
      std::this_thread::sleep_for(50ms);
    }
  }

private:
  const std::vector<std::string>& urls_;
  std::stop_token stopping_;
  std::size_t at_ = 0;
  http_client http_;
};

/// Queues, and answers ready checks, until the ticket has a match.
nlohmann::json find_arena_match(arena_caller& caller, const std::string& player, int number) {
  const std::string id = fmt::format("arena-{}-{}", player, number);
  nlohmann::json ticket =
      caller.ask("/v1/tickets", {{"id", id}, {"mode", "arena"}, {"players", {{{"id", player}}}}});
  const bool declines = player == arena_regulars.front() && number % tickets_to_a_decline == 0;
  for (; ticket.contains("state") && !ticket.contains("reason");
       ticket = caller.next_of("tickets", ticket)) {
    if (ticket.at("state") == "matched") return ticket.at("match");
    if (ticket.at("state") != "accepting") continue;
    caller.ask(fmt::format("/v1/tickets/{}/{}", id, declines ? "decline" : "accept"),
               {{"player_id", player}, {"match_id", ticket.at("match").at("id")}});
  }
  throw arena_interruption{};
}

nlohmann::json arena_join_token(const nlohmann::json& match, const std::string& player) {
  for (const nlohmann::json& team : match.at("teams")) {
    for (const nlohmann::json& seat : team.at("players")) {
      if (seat.at("id") == player && seat.contains("join_token")) return seat.at("join_token");
    }
  }
  throw arena_interruption{};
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
  arena_caller caller{urls_, stopping_.get_token()};
  for (int number = 1; !stopping_.stop_requested(); ++number) {
    try {
      nlohmann::json match = find_arena_match(caller, player, number);
      const std::string server = "http://" + arena_address(match);
      const nlohmann::json pass{{"join_token", arena_join_token(match, player)}};
      caller.send(server + "/join", pass);
      if (is_first_to_quit(match.at("id"))) {
        caller.pause(before_quitting);
        caller.send(server + "/quit", pass);
      }
      while (match.at("state") != "closed") match = caller.next_of("matches", match);
    } catch (const arena_interruption&) {
      caller.pause(1s);
    }
  }
}

bool demo_arena::is_first_to_quit(const std::string& match) {
  const std::scoped_lock held{mutex_};
  return quit_matches_.insert(match).second;
}

void demo_arena::narrate() try {
  arena_caller caller{urls_, stopping_.get_token()};
  std::string checked;
  for (std::string cursor;;) {
    const nlohmann::json page = caller.ask("/v1/events?wait=0.5" + cursor);
    cursor = "&cursor=" + page.value("next", "now");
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
} catch (const arena_interruption&) {
}

}  // namespace greenroom
