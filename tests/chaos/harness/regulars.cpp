#include "tests/chaos/harness/regulars.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "tests/chaos/harness/steady_caller.hpp"

namespace greenroom {
namespace {

constexpr int regular_players = 30;
constexpr duration longest_game = 1s;

/// Repeats a call at any node until one answers. Null for one of the `fair` refusals.
nlohmann::json ask_any_node(const test_cluster& nodes, std::mt19937_64& random,
                            const std::string& method, const std::string& path,
                            const nlohmann::json& body = {},
                            const std::set<std::string>& fair = {}) {
  const api_reply reply = ask_until_answered(nodes, random, method, path, body, 5s);
  if (reply.status / 100 == 2) return reply.body;
  if (fair.contains(reply.body.at("error"))) return {};
  throw std::runtime_error{
      fmt::format("{} {} {}: {}", method, path, body.dump(), reply.body.dump())};
}

bool is_of_another_mode(const nlohmann::json& event) {
  if (event.contains("ticket")) {
    return !event.at("ticket").at("id").get<std::string>().starts_with("regular-");
  }
  return (event.contains("match") ? event.at("match") : event).value("mode", "arena") != "arena";
}

}  // namespace

std::string rules_for_regulars(const std::string& allocator_url) {
  return fmt::format(R"(
[modes.arena]
team_size = 2
strategy = "oldest_first"
window = 10000
ready_check = "1500ms"
cooldown = {{ start = "200ms", max = "400ms", forget_after = "10s" }}
allocator = {{ kind = "webhook", url = "{}", timeout = "1s" }}
backfill = true
ratings = "openskill"
)",
                     allocator_url);
}

regulars::regulars(const test_cluster& nodes, tripwire& wire, std::uint64_t seed)
    : nodes_{nodes}, wire_{wire} {
  std::mt19937_64 seeds{seed};
  backend_ = std::async(std::launch::async, &regulars::follow_feed, this, seeds());
  players_.reserve(regular_players);
  for (int number = 0; number < regular_players; ++number) {
    players_.push_back(std::async(std::launch::async, &regulars::play, this,
                                  fmt::format("regular-{}", number), seeds()));
  }
}

regulars::~regulars() {
  going_home_.request_stop();
  all_gone_.request_stop();
}

evening_record regulars::finish() {
  going_home_.request_stop();
  for (std::future<void>& player : players_) player.get();
  close_deserted_matches();
  all_gone_.request_stop();
  backend_.get();
  return record_;
}

const std::vector<nlohmann::json>& regulars::read_feed_further() {
  follow_feed(record_.feed.size());
  return record_.feed;
}

void regulars::close_deserted_matches() {
  std::mt19937_64 random{players_.size()};
  std::unique_lock held{mutex_};
  const auto matches = record_.servers;
  held.unlock();
  for (const auto& [match, servers] : matches) {
    if (!record_.results.insert(match).second) continue;
    ask_any_node(nodes_, random, "POST", "/v1/matches/" + match + "/result", {{"ranks", {1, 2}}});
  }
}

nlohmann::json regulars::await_ending(const std::string& player, const std::string& id,
                                      std::mt19937_64& random) {
  const std::string path = "/v1/tickets/" + id;
  nlohmann::json ticket = ask_any_node(nodes_, random, "GET", path);
  std::string answered;
  while (ticket.at("state") != "matched" && !ticket.contains("reason")) {
    if (going_home_.stop_requested()) {
      ask_any_node(nodes_, random, "DELETE", path, {}, {"too_late"});
    } else if (ticket.at("state") == "accepting" && ticket.at("match").at("id") != answered) {
      answered = ticket.at("match").at("id");
      const nlohmann::json& ready = ticket.at("ready");
      wire_.pass(ready.at("needed") == 1     ? match_step::seat_offered
                 : ready.at("accepted") == 0 ? match_step::claimed
                                             : match_step::partly_accepted);
      // One in fifty stays silent, and one declines.
      if (const std::uint64_t mood = random() % 50; mood > 0) {
        ask_any_node(nodes_, random, "POST", path + (mood == 1 ? "/decline" : "/accept"),
                     {{"player_id", player}, {"match_id", answered}}, {"stale_match"});
      }
    }
    ticket = ask_any_node(nodes_, random, "GET",
                          path + "?wait=1&after_version=" + ticket.at("version").dump());
  }
  return ticket;
}

void regulars::play(const std::string& player, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  for (int number = 0; !going_home_.stop_requested(); ++number) {
    const std::string id = fmt::format("{}-{}", player, number);
    const nlohmann::json request{{"id", id}, {"mode", "arena"}, {"players", {{{"id", player}}}}};
    if (ask_any_node(nodes_, random, "POST", "/v1/tickets", request, {"on_cooldown"}).is_null()) {
      std::this_thread::sleep_for(100ms);
      continue;
    }
    const nlohmann::json ticket = await_ending(player, id, random);
    std::unique_lock held{mutex_};
    record_.endings[id] = ticket.at("state");
    if (ticket.at("state") != "matched") continue;
    const std::string match = record_.matches_of[id] = ticket.at("match").at("id");
    held.unlock();
    note_match(ticket.at("match"));

    const std::string path = "/v1/matches/" + match;
    if (random() % 5 == 0) {
      const nlohmann::json left =
          ask_any_node(nodes_, random, "POST", path + "/leave",
                       {{"player_id", player}, {"ticket_id", id}}, {"match_closed"});
      if (!left.is_null()) note_match(left);
      continue;
    }
    // All who stay report the same result, which has to count once.
    std::this_thread::sleep_for(longest_game / 2 + duration{random() % (longest_game.count() / 2)});
    note_match(ask_any_node(nodes_, random, "POST", path + "/result", {{"ranks", {1, 2}}}));
    wire_.pass(match_step::result_given);
    held.lock();
    record_.results.insert(match);
  }
}

void regulars::follow_feed(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  constexpr std::size_t full_page = 1000;
  for (bool is_done = false; !is_done;) {
    const bool is_last = all_gone_.stop_requested();
    const nlohmann::json page = ask_any_node(
        nodes_, random, "GET", fmt::format("/v1/events?wait=1&limit={}{}", full_page, cursor_));
    is_done = is_last && page.at("events").size() < full_page;
    cursor_ = "&cursor=" + page.at("next").get<std::string>();
    for (const nlohmann::json& event : page.at("events")) {
      if (is_of_another_mode(event)) continue;
      if (event.contains("match")) note_match(event.at("match"));
      record_.feed.push_back(event);
    }
  }
}

void regulars::note_match(const nlohmann::json& match) {
  const std::scoped_lock held{mutex_};
  record_.servers[match.at("id")].insert(match.at("server").at("id").get<std::string>());
  for (const nlohmann::json& team : match.at("teams")) {
    record_.largest_team = std::max(record_.largest_team, team.at("players").size());
  }
}

}  // namespace greenroom
