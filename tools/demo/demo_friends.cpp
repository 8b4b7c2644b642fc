#include "tools/demo/demo_friends.hpp"

#include <fmt/format.h>

#include <greenroom/client.hpp>

#include "messages/time.hpp"

namespace greenroom {
namespace {

/// Long enough to see each step on the dashboard.
constexpr duration between_steps = 1s;

/// The demo is over, or a step was refused and the friends begin anew.
struct evening_over : std::exception {};

class friends_evening {
public:
  friends_evening(std::vector<std::string> urls, std::function<void(const std::string&)> tell,
                  std::stop_token stopping)
      : cluster_{{.urls = std::move(urls)}},
        tell_{std::move(tell)},
        stopping_{std::move(stopping)} {}

  void play() {
    try {
      rest();
      const std::string party = form_party();
      raid(party);
      custom_game(party);
    } catch (const evening_over&) {
      // A new party takes each of them out of the last, which ends its ticket.
    }
  }

private:
  std::string form_party() {
    const auto party =
        ask<client::party>([&](auto done) { cluster_.create_party({{.id = names_[0]}}, done); });
    for (const std::string& name : std::span{names_}.subspan(1)) {
      ask<client::party>([&](auto done) { cluster_.join_party(party.code, {{.id = name}}, done); });
    }
    say(fmt::format("{} make a party, by the code {}", fmt::join(names_, ", "), party.code));
    return party.id;
  }

  void raid(const std::string& party) {
    const auto match = ask<client::match>([&](auto done) {
      cluster_.find_match({.mode = "raid", .party = party}, done, {.players = names_});
    });
    say(fmt::format("they queue, all accept, and raid together in {}", match.id));
  }

  void custom_game(const std::string& party) {
    const auto seated = ask<client::ticket>([&](auto done) {
      cluster_.create_ticket({.mode = "custom", .is_private = true, .party = party}, done);
    });
    const client::hall& lobby = seated.hall.value();
    ask<client::hall>([&](auto done) {
      cluster_.update_hall(lobby.id, lobby.master, {.settings = R"({"map": "ice"})"}, done);
    });
    say(fmt::format("they open a lobby, and {} picks the map", lobby.master));
    for (const std::string& name : names_) {
      ask<client::hall>(
          [&](auto done) { cluster_.update_hall_member(lobby.id, name, {.ready = true}, done); });
    }
    rest();
    const auto match =
        ask<client::match>([&](auto done) { cluster_.start_hall(lobby, lobby.master, done); });
    say(fmt::format("custom game on {}: {} against {}, and {} watches", match.settings,
                    match.teams.at(0).players.at(0).id, match.teams.at(1).players.at(0).id,
                    match.spectators.at(0).id));
  }

  template <class Value>
  Value ask(const std::function<void(client::handler<Value>)>& call) {
    const auto answer = std::make_shared<std::optional<client::reply<Value>>>();
    call([answer](const client::reply<Value>& given) { *answer = given; });
    while (!*answer) poll();
    if (!(*answer)->value) throw evening_over{};
    return *(*answer)->value;
  }

  void say(const std::string& news) {
    tell_(news);
    rest();
  }

  void rest() {
    for (const auto end = client::clock::now() + between_steps; client::clock::now() < end;) poll();
  }

  void poll() {
    if (stopping_.stop_requested()) throw evening_over{};
    cluster_.poll(50ms);
  }

  const std::vector<std::string> names_{"sam", "tia", "uma"};
  client::connection cluster_;
  std::function<void(const std::string&)> tell_;
  std::stop_token stopping_;
};

}  // namespace

std::jthread play_as_friends(std::vector<std::string> urls,
                             std::function<void(const std::string& news)> tell) {
  return std::jthread{
      [urls = std::move(urls), tell = std::move(tell)](const std::stop_token& stopping) {
        friends_evening evening{urls, tell, stopping};
        while (!stopping.stop_requested()) evening.play();
      }};
}

}  // namespace greenroom
