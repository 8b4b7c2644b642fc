#include "tests/sim/world/circles.hpp"

#include <utility>

#include "tests/sim/world/as_seen.hpp"
#include "tests/sim/world/workload.hpp"

namespace greenroom {
namespace {

constexpr std::size_t circle_size = 7;
constexpr std::size_t joins_a_circle = 14;
constexpr std::size_t acts_a_circle = 6;
constexpr moment evening = 6s;
constexpr moment friend_gives_up = 6s;

}  // namespace

void circles::open() {
  std::vector<std::string> friends;
  while (friends.size() < circle_size) friends.push_back(random_player(world_.time));
  ticket_request opener = ticket_for(friends.front());
  opener.mode = world_.time.one_in(2) ? "live" : "show";
  opener.is_private = true;
  guests_.arrive(std::move(opener),
                 {.sends_twice = world_.time.one_in(2),
                  .when_seated = [=, this](const seen_hall& hall) { gather(hall, friends); }});
}

ticket_request circles::ticket_for(const std::string& player) {
  return {.id = "f" + std::to_string(++last_ticket_),
          .players = {{.id = player, .idols = random_idols(world_.time)}}};
}

void circles::gather(const seen_hall& hall, const std::vector<std::string>& friends) {
  agenda& chance = world_.time;
  for (std::size_t i = 0; i < joins_a_circle; ++i) {
    ticket_request request = ticket_for(friends[chance.below(friends.size())]);
    request.code = hall.code;
    habits way{.follows = chance.one_in(2), .sends_twice = chance.one_in(4)};
    if (chance.one_in(4)) way.cancels_after = chance.between({}, 2s);
    later(chance.between({}, evening), [=, this] { guests_.arrive(request, way); });
  }
  for (std::size_t i = 0; i < acts_a_circle; ++i) {
    later(chance.between({}, evening), [this, id = hall.id] {
      ask(id, api::read{{subject::kind::hall, id}},
          [this](const seen_hall& now) { act_as_master(now); });
    });
  }
}

void circles::act_as_master(const seen_hall& hall) {
  const std::string& target = hall.members.at(world_.time.below(hall.members.size())).id;
  api::operation act = start_round{*parse_hall_id(hall.id), hall.master, hall.round};
  if (world_.time.one_in(3))
    act = remove_member{*parse_hall_id(hall.id), hall.master, target, hall.version};
  ask(hall.id, act);
  later(world_.time.between({}, 1s), [this, act, id = hall.id] { ask(id, act); });
}

void circles::ask(const std::string& hall, const api::operation& operation,
                  const std::function<void(const seen_hall&)>& next) {
  sim_clients& node = world_.clients_of(world_.time.below(world_.size()));
  const client_id connection = node.connect();
  world_.time.after(friend_gives_up, [&node, connection] { node.disconnect(connection); });

  ++busy_;
  node.call(
      connection, operation,
      [=, this, &node, asked = world_.time.now()](const std::optional<delivery>& reply) {
        node.disconnect(connection);
        --busy_;
        const auto* error = reply ? std::get_if<error_view>(&reply->view) : nullptr;
        if (!reply || (error != nullptr && error->why == refusal::unavailable)) {
          return later(world_.time.between(20ms, 300ms), [=, this] { ask(hall, operation, next); });
        }
        const moment now = world_.time.now();
        if (const auto* match = std::get_if<match_view>(&reply->view)) {
          // A round that gets no server is started again, as another match.
          if (match->state == match_state::forming) return;
          const std::uint32_t round = std::get<start_round>(std::get<command>(operation)).round;
          seen_.hall_exchanges.push_back({hall, round, asked, now, as_seen(*match)});
        } else if (const auto* state = std::get_if<hall_view>(&reply->view)) {
          seen_.hall_exchanges.push_back({hall, 0, asked, now, as_seen(*state)});
          if (next) next(as_seen(*state));
        }
      });
}

void circles::later(moment delay, std::function<void()> action) {
  ++busy_;
  world_.time.after(delay, [this, action = std::move(action)] {
    action();
    --busy_;
  });
}

}  // namespace greenroom
