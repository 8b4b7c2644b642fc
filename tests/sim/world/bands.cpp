#include "tests/sim/world/bands.hpp"

#include "tests/sim/world/as_seen.hpp"
#include "tests/sim/world/workload.hpp"

namespace greenroom {
namespace {

constexpr std::size_t friends_in_all = 14;
constexpr std::size_t joins_a_band = 6;
constexpr std::size_t acts_a_band = 14;
constexpr moment session = 6s;

}  // namespace

void bands::form() {
  const std::string id = "b" + std::to_string(++last_id_);
  enter(id, {}, [this](const seen_party& made) {
    for (std::size_t i = 0; i < joins_a_band; ++i) {
      calls_.later(chance_.between({}, i < 2 ? moment{300ms} : session),
                   [=, this] { enter({}, made.code); });
    }
    for (std::size_t i = 0; i < acts_a_band; ++i) {
      calls_.later(chance_.between({}, session), [=, this] {
        ask(api::read{{subject::kind::party, made.id}}, {},
            [this](const seen_party& now) { act(now); });
      });
    }
  });
}

std::string bands::some_friend() {
  return "p" + std::to_string(chance_.below(friends_in_all));
}

void bands::enter(const std::string& id, const std::string& code,
                  const std::function<void(const seen_party&)>& next) {
  const std::string player = some_friend();
  seen_.party_entries.emplace(player, code.empty() ? id : code);
  const api::enter_party asked{
      .id = id,
      .code = code,
      .player = {.id = player, .rating = 1500, .idols = random_idols(chance_)},
      .lease = 2s};
  ask(asked, player, [=, this](const seen_party& party) {
    if (!chance_.one_in(5)) follow(party.id, player);
    if (next) next(party);
  });
}

void bands::follow(const std::string& party, const std::string& player) {
  sim_clients& node = world_.clients_of(chance_.below(world_.size()));
  const client_id socket = node.connect([this](const std::optional<client_view>& pushed) {
    const auto* state = pushed ? std::get_if<party_view>(&*pushed) : nullptr;
    if (state != nullptr) seen_.party_sightings.push_back({{}, chance_.now(), as_seen(*state)});
  });
  node.call(
      socket, api::follow{{subject::kind::party, party}}, [](const std::optional<delivery>&) {},
      player);
  calls_.later(chance_.between(1s, 2 * session), [&node, socket] { node.disconnect(socket); });
}

void bands::act(const seen_party& party) {
  if (chance_.one_in(2)) return queue(party);
  const std::string& member = party.members.at(chance_.below(party.members.size()));
  switch (chance_.below(5)) {
    case 0:
      return ask(remove_from_party{party.id, member, member, party.version}, member);
    case 1:
      return ask(
          remove_from_party{party.id, party.leader, member, party.version, chance_.one_in(2)},
          party.leader);
    case 2:
      return ask(hand_over_party{party.id, party.leader, member}, party.leader);
    case 3:
      return ask(
          change_party_member{
              .party = party.id, .player = member, .idols = random_idols(chance_), .is_own = true},
          member);
    default:
      return ask(
          change_party_member{.party = party.id, .player = member, .ready = true, .is_own = true},
          member);
  }
}

void bands::queue(const seen_party& party) {
  ticket_request request{.id = "g" + std::to_string(++last_id_), .party = party.id};
  request.mode = std::array{"brawl", "dropin", "live", "show", "custom"}.at(chance_.below(5));
  request.is_private = request.mode == "custom";
  request.attributes = {{"build", "1.4"}, {"play", "3d"}};
  habits way{.follows = chance_.one_in(2),
             .sends_twice = chance_.one_in(4),
             .is_fickle = chance_.one_in(6)};
  if (chance_.one_in(5)) way.cancels_after = chance_.between({}, 1s);
  guests_.arrive(std::move(request), way);
}

void bands::ask(const api::operation& operation, const std::string& player,
                const std::function<void(const seen_party&)>& next) {
  calls_.ask(operation, player, [=, this](const client_view& reply, moment asked) {
    const auto* party = std::get_if<party_view>(&reply);
    if (party == nullptr || party->members.empty()) return;
    seen_.party_sightings.push_back({asked, chance_.now(), as_seen(*party)});
    if (next) next(as_seen(*party));
  });
}

}  // namespace greenroom
