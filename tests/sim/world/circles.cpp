#include "tests/sim/world/circles.hpp"

#include "messages/codec.hpp"
#include "tests/sim/world/as_seen.hpp"
#include "tests/sim/world/workload.hpp"

namespace greenroom {
namespace {

constexpr std::size_t circle_size = 7;
constexpr std::size_t joins_a_circle = 14;
constexpr std::size_t acts_a_circle = 16;
constexpr moment evening = 6s;

}  // namespace

void circles::open() {
  std::vector<std::string> friends;
  while (friends.size() < circle_size) friends.push_back(random_player(chance_));
  ticket_request opener = ticket_for(friends.front());
  opener.mode = std::array{"live", "show", "custom", "custom"}.at(chance_.below(4));
  opener.is_private = true;
  guests_.arrive(std::move(opener),
                 {.sends_twice = chance_.one_in(2),
                  .when_seated = [=, this](const seen_hall& hall) { gather(hall, friends); }});
}

ticket_request circles::ticket_for(const std::string& player) {
  return {.id = "f" + std::to_string(++last_ticket_),
          .players = {{.id = player, .idols = random_idols(chance_)}}};
}

void circles::gather(const seen_hall& hall, const std::vector<std::string>& friends) {
  for (std::size_t i = 0; i < joins_a_circle; ++i) {
    ticket_request request = ticket_for(friends[chance_.below(friends.size())]);
    request.code = hall.code;
    habits way{.follows = chance_.one_in(2),
               .sends_twice = chance_.one_in(4),
               .walks_away = chance_.one_in(4)};
    if (way.walks_away) request.lease = 1s;
    if (chance_.one_in(4)) way.cancels_after = chance_.between({}, 2s);
    calls_.later(chance_.between({}, evening), [=, this] { guests_.arrive(request, way); });
  }
  for (std::size_t i = 0; i < acts_a_circle; ++i) {
    calls_.later(chance_.between({}, evening), [this, i, id = hall.id] {
      ask(id, api::read{{subject::kind::hall, id}}, [this, i](const seen_hall& now) {
        i % 2 == 0 ? act_as_members(now) : act_as_master(now);
      });
    });
  }
}

void circles::change_idols(const seen_hall& hall, const std::string& player) {
  const std::vector<std::string> idols = random_idols(chance_);
  seen_.changed_idols[player].insert(idols.begin(), idols.end());
  if (idols.empty()) seen_.changed_idols[player].emplace();
  ask(hall.id, change_hall_member{*parse_hall_id(hall.id), player, idols});
}

void circles::act_as_members(const seen_hall& hall) {
  for (const seen_hall::member& member : hall.members) {
    change_hall_member change{
        .hall = *parse_hall_id(hall.id), .player = member.id, .ready = !chance_.one_in(8)};
    if (hall.mode == "custom" && chance_.one_in(3))
      change.team = std::array{"red", "blue", "spectators"}.at(chance_.below(3));
    // One who has watched has no idol.
    if (hall.mode == "custom") seen_.changed_idols[member.id].emplace();
    ask(hall.id, change);
    if (chance_.one_in(3)) change_idols(hall, member.id);
  }
}

void circles::act_as_master(const seen_hall& hall) {
  const hall_id id = *parse_hall_id(hall.id);
  const std::string& target = hall.members.at(chance_.below(hall.members.size())).id;
  api::operation act = start_round{id, hall.master, hall.round};
  std::function<void(const seen_hall&)> next;
  if (chance_.one_in(5)) {
    const bool bars = target != hall.master && chance_.one_in(2);
    act = remove_member{id, hall.master, target, hall.version, bars};
    if (bars)
      next = [=, this](const seen_hall& now) {
        seen_.hall_bars.push_back({now.id, target, chance_.now()});
      };
  } else if (chance_.one_in(4)) {
    change_hall change{id, hall.master, shared_bytes{encode(chance_.below(3))}};
    if (chance_.one_in(3)) change.master = target;
    change.locked = chance_.one_in(3);
    act = change;
  }
  ask(hall.id, act, next);
  calls_.later(chance_.between({}, 1s), [this, act, name = hall.id] { ask(name, act); });
}

void circles::ask(const std::string& hall, const api::operation& operation,
                  const std::function<void(const seen_hall&)>& next) {
  calls_.ask(operation, {}, [=, this](const client_view& reply, moment asked) {
    if (const auto* match = std::get_if<match_view>(&reply)) {
      // A round that gets no server is started again, as another match.
      if (match->state == match_state::forming) return;
      const std::uint32_t round = std::get<start_round>(std::get<command>(operation)).round;
      seen_.hall_exchanges.push_back({hall, round, asked, chance_.now(), as_seen(*match)});
    } else if (const auto* state = std::get_if<hall_view>(&reply)) {
      seen_.hall_exchanges.push_back({hall, 0, asked, chance_.now(), as_seen(*state)});
      if (next) next(as_seen(*state));
    }
  });
}

}  // namespace greenroom
