#include "examples/game_server.hpp"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <set>
#include <syncstream>
#include <thread>

#include <httplib.h>

#include "examples/verifier.hpp"

namespace example {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using steady = std::chrono::steady_clock;

/// A game that nobody joins is freed after this: its match may have fallen through.
constexpr auto patience_for_players = 1min;
constexpr std::size_t most_games = 1000;
constexpr std::size_t largest_request = std::size_t{8} << 20;

struct game {
  std::string token;  ///< Good for this one match.
  std::size_t teams = 0;
  steady::time_point ends = steady::now() + patience_for_players;
  bool has_begun = false;
  std::set<std::string> leavers;
};

struct answer {
  int status = 0;
  json body;
};

class game_host {
public:
  explicit game_host(game_options options) : options_{std::move(options)} {}

  answer allocate(const httplib::Request& call) {
    if (!verifier_.is_genuine_call(call.get_header_value("Greenroom-Key-Id"),
                                   call.get_header_value("Greenroom-Timestamp"),
                                   call.get_header_value("Greenroom-Signature"), call.body)) {
      return {401, {{"error", "bad signature"}}};
    }
    const json match = json::parse(call.body);
    const std::string id = match.at("id");
    const std::scoped_lock held{mutex_};
    // A repeat of the call finds its game, and gets the same answer.
    if (!games_.contains(id)) {
      if (games_.size() >= most_games) return {429, {{"error", "no server is free"}}};
      games_[id] = {.token = match.at("token"), .teams = match.at("teams").size()};
      note(id, "allocated");
    }
    return {200,
            {{"id", "game-" + id}, {"host", options_.host}, {"ports", {{"game", options_.port}}}}};
  }

  answer join(const httplib::Request& call) {
    const auto claims = claims_in(call);
    const std::scoped_lock held{mutex_};
    const auto found = claims ? games_.find(claims->match_id) : games_.end();
    if (found == games_.end()) return {403, {{"error", "no such player is expected here"}}};
    game& joined = found->second;
    if (!std::exchange(joined.has_begun, true)) joined.ends = steady::now() + options_.game_length;
    joined.leavers.erase(claims->player_id);
    note(found->first, json(claims->player_id).dump() + " joined");
    return {200, {{"player", claims->player_id}, {"team", claims->team}}};
  }

  answer quit(const httplib::Request& call) {
    const auto claims = claims_in(call);
    std::unique_lock held{mutex_};
    const auto found = claims ? games_.find(claims->match_id) : games_.end();
    if (found == games_.end()) return {403, {{"error", "no such player is expected here"}}};
    const std::string id = found->first;
    const std::string token = found->second.token;
    const std::string player = claims->player_id;
    found->second.leavers.insert(player);
    held.unlock();

    // The match is read afresh, since backfill may have seated this player.
    json match = ask_greenroom("/v1/matches/" + id, token).body;
    for (const json& team : match["teams"]) {
      for (const json& seat : team.at("players")) {
        if (seat.at("id") != player) continue;
        const json leaver{{"player_id", player}, {"ticket_id", seat.at("ticket_id")}};
        const int status = ask_greenroom("/v1/matches/" + id + "/leave", token, leaver).status;
        note(id, json(player).dump() + " quit: " + std::to_string(status));
      }
    }
    return {200, json::object()};
  }

  void end_games() {
    for (const auto& [id, ended] : take_ended_games()) {
      std::vector<int> ranks(ended.teams);
      std::iota(ranks.begin(), ranks.end(), 1);
      std::ranges::shuffle(ranks, std::random_device{});
      const json result = ended.has_begun ? json{{"ranks", ranks}, {"leavers", ended.leavers}}
                                          : json{{"void", true}};
      const int status = ask_greenroom("/v1/matches/" + id + "/result", ended.token, result).status;
      note(id, "reported " + result.dump() + ": " + std::to_string(status));
    }
  }

private:
  static void note(const std::string& match, const std::string& what) {
    std::osyncstream{std::cout} << match << ' ' << what << std::endl;
  }

  std::optional<greenroom::client::join_claims> claims_in(const httplib::Request& call) {
    json body = json::parse(call.body, nullptr, false);
    if (!body.is_object() || !body["join_token"].is_string()) return std::nullopt;
    return verifier_.claims_of(body["join_token"]);
  }

  std::map<std::string, game> take_ended_games() {
    const std::scoped_lock held{mutex_};
    std::map<std::string, game> ended;
    for (auto next = games_.begin(); next != games_.end();) {
      const auto each = next++;
      if (each->second.ends <= steady::now()) ended.insert(games_.extract(each));
    }
    return ended;
  }

  /// A GET, or a POST if there is a body. Every call of a game server is safe to repeat, at any
  /// node.
  [[nodiscard]] answer ask_greenroom(const std::string& path, const std::string& token = "",
                                     const json& body = {}) const {
    const auto give_up = steady::now() + 30s;
    for (std::size_t tries = 0; steady::now() < give_up; ++tries) {
      httplib::Client node{options_.nodes[tries % options_.nodes.size()]};
      node.set_connection_timeout(2s);
      node.set_bearer_token_auth(token);
      const auto reply =
          body.is_null() ? node.Get(path) : node.Post(path, body.dump(), "application/json");
      if (reply && reply->status != 503 && reply->status != 429) {
        return {reply->status, json::parse(reply->body, nullptr, false)};
      }
      std::this_thread::sleep_for(200ms);
    }
    return {};
  }

  game_options options_;
  verifier verifier_{[this] { return ask_greenroom("/v1/keys").body; }};
  std::mutex mutex_;
  std::map<std::string, game> games_;  ///< By match id.
};

}  // namespace

void run_game_server(const game_options& options) {
  game_host host{options};
  httplib::Server web;
  const auto route = [&](const char* path, answer (game_host::*handle)(const httplib::Request&)) {
    web.Post(path, [&host, handle](const httplib::Request& call, httplib::Response& reply) {
      const answer given = (host.*handle)(call);
      reply.status = given.status;
      reply.set_content(given.body.dump(), "application/json");
    });
  };
  route("/allocate", &game_host::allocate);
  route("/join", &game_host::join);
  route("/quit", &game_host::quit);
  web.set_payload_max_length(largest_request);
  web.set_keep_alive_max_count(1);  // An idle connection would hold one of its few threads.
  web.set_socket_options([](int socket) {
    const int yes = 1;  // The default, SO_REUSEPORT, would let a second server take half the calls.
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });

  const std::string address = options.host + ':' + std::to_string(options.port);
  if (!web.bind_to_port(options.host, options.port)) {
    throw std::runtime_error{"cannot listen on " + address};
  }
  std::cout << "The allocator's URL is http://" << address << "/allocate" << std::endl;
  const std::jthread referee{[&](const std::stop_token& stopping) {
    for (; !stopping.stop_requested(); std::this_thread::sleep_for(100ms)) host.end_games();
  }};
  web.listen_after_bind();
}

}  // namespace example
