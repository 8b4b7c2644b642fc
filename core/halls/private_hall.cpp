#include "core/halls/private_hall.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/halls/idols.hpp"
#include "core/halls/teams.hpp"
#include "core/matching/tickets/attribute_values.hpp"
#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {
namespace {

hall_ruling object(refusal why, std::string message,
                   std::map<std::string, std::string> details = {}) {
  return {.objection = hall_objection{why, std::move(message), std::move(details)}};
}

/// One ruling of one private hall.
class private_judge {
public:
  private_judge(const private_hall_state& hall, const hall_request& request,
                const queue_assignment& queue)
      : hall_{hall}, request_{request}, place_{queue.name}, mode_{queue.mode()} {}

  hall_ruling operator()(const create_ticket& asked) const {
    ticket_request request = asked.body.unpack();
    if (const auto wrong = read_for_private_hall(place_.mode, mode_, request)) {
      return object(refusal::invalid_request, wrong->message, {{"field", wrong->field}});
    }
    for (const player_request& player : request.players) {
      if (hall_.room.bars(player.id)) return blocked();
      if (hall_.room.locked && find_member(hall_.members, player.id) == nullptr) {
        return object(refusal::hall_locked, "The hall's master has locked it.");
      }
    }
    const std::optional<std::vector<std::size_t>> teams = teams_for(request.players);
    if (!teams) {
      return object(refusal::hall_full,
                    "The hall has too few free seats. Those who are playing or away keep theirs.");
    }
    hall_ruling ruling;
    if (!agree_on_attributes(request, ruling.attributes)) {
      return object(refusal::attribute_differs,
                    "An attribute that must be the same for all differs from the hall's.");
    }
    if (is_blocked(request.players)) return blocked();
    for (std::size_t index = 0; index < teams->size(); ++index) {
      player_request& player = request.players[index];
      // A party's ticket has what its members bring everywhere, and not what they chose here.
      const hall_member* returning = find_member(hall_.members, player.id);
      if (returning != nullptr && !returning->idol.empty() && (player.idols.empty() || asked.party))
        player.idols = {returning->idol};
      if ((*teams)[index] == spectators()) player.idols.clear();
    }
    const std::optional<idol_deal> idols = deal_to(request.players);
    if (!idols) return idols_taken();
    for (std::size_t index = 0; index < teams->size(); ++index) {
      ruling.seats.push_back({std::string{(*idols)[index]}, stored_team(mode_, (*teams)[index]),
                              request.players[index].blocks});
    }
    return ruling;
  }

  hall_ruling operator()(const change_hall_member& asked) const {
    const hall_member* member = find_member(hall_.members, asked.player);
    if (member == nullptr) return object(refusal::not_a_member, "That player is not in the hall.");
    const std::optional<std::size_t> team = team_index(mode_, asked.team.value_or(member->team));
    if (!team) return no_such_team(*asked.team);
    if (*team != team_of(*member) && free_seats()[*team] == 0) {
      return object(refusal::team_full, fmt::format("There is no free seat in {}.", *asked.team));
    }
    ruled_seat given{member->idol, stored_team(mode_, *team)};
    if (*team == spectators()) {
      given.idol.clear();
    } else if (asked.idols) {
      const player_request wishing{.id = member->id, .idols = *asked.idols};
      const std::optional<idol_deal> idols = deal_to({&wishing, 1});
      if (!idols) return idols_taken();
      given.idol = idols->front();
    }
    return {.seats = {std::move(given)}};
  }

  hall_ruling operator()(const start_round& /*asked*/) const {
    lineup round{place_.region, hall_.room.attributes};
    for (const team_rules& team : mode_.teams) round.teams.push_back({.name = team.name});
    for (const ticket_waiting& ticket : request_.tickets) {
      if (const std::optional<hall_ruling> refused = add_to_round(round, ticket)) return *refused;
    }
    const std::size_t humans = round.seats().size();
    if (humans == 0) return object(refusal::too_early, "Nobody who would play is present.");
    for (std::size_t team = 0;
         mode_.bots && humans >= mode_.bots->min_humans && team < spectators(); ++team) {
      round.teams[team].bots =
          static_cast<std::uint16_t>(mode_.teams[team].max - round.teams[team].seats.size());
    }
    return {.round = std::move(round)};
  }

private:
  [[nodiscard]] std::size_t spectators() const { return mode_.teams.size(); }

  /// The ledger ends a hall whose teams the rules no longer have.
  [[nodiscard]] std::size_t team_of(const hall_member& member) const {
    return team_index(mode_, member.team).value();
  }

  [[nodiscard]] std::vector<int> free_seats() const {
    std::vector<int> free = seats_by_team(mode_);
    for (const hall_member& member : hall_.members) --free[team_of(member)];
    return free;
  }

  /// The team with the fewest members, of those that have that many free seats.
  [[nodiscard]] std::optional<std::size_t> emptiest_team(const std::vector<int>& free,
                                                         int wanted) const {
    std::optional<std::size_t> best;
    const auto members_of = [&](std::size_t team) { return mode_.teams[team].max - free[team]; };
    for (std::size_t team = 0; team < spectators(); ++team) {
      if (free[team] >= wanted && (!best || members_of(team) < members_of(*best))) best = team;
    }
    return best;
  }

  /// Newcomers stay together if one team has room for them all.
  [[nodiscard]] std::optional<std::vector<std::size_t>> teams_for(
      std::span<const player_request> players) const {
    std::vector<int> free = free_seats();
    const auto is_new = [&](const player_request& player) {
      return find_member(hall_.members, player.id) == nullptr;
    };
    const std::optional<std::size_t> together =
        emptiest_team(free, static_cast<int>(std::ranges::count_if(players, is_new)));
    std::vector<std::size_t> teams;
    for (const player_request& player : players) {
      if (!is_new(player)) {
        teams.push_back(team_of(*find_member(hall_.members, player.id)));
        continue;
      }
      teams.push_back(together ? *together : emptiest_team(free, 1).value_or(spectators()));
      if (--free[teams.back()] < 0) return std::nullopt;
    }
    return teams;
  }

  /// Adds those of the request's attributes that the mode wants equal to `given`.
  [[nodiscard]] bool agree_on_attributes(const ticket_request& request,
                                         attribute_map& given) const {
    for (const named_rule& rule : mode_.same) {
      const attribute* value = find_attribute(request, 0, rule.attribute);
      if (value == nullptr) continue;
      const auto agreed = hall_.room.attributes.find(rule.attribute);
      if (!rule.lapses && agreed != hall_.room.attributes.end() && agreed->second != *value)
        return false;
      given.emplace(rule.attribute, *value);
    }
    return true;
  }

  [[nodiscard]] std::vector<const hall_member*> others_than(
      std::span<const player_request> players) const {
    std::vector<const hall_member*> others;
    for (const hall_member& member : hall_.members) {
      if (std::ranges::count(players, member.id, &player_request::id) == 0)
        others.push_back(&member);
    }
    return others;
  }

  [[nodiscard]] bool is_blocked(std::span<const player_request> players) const {
    return std::ranges::any_of(others_than(players), [&](const hall_member* member) {
      return std::ranges::any_of(players, [&](const player_request& player) {
        return std::ranges::count(player.blocks, member->id) > 0 ||
               std::ranges::count(member->blocks, player.id) > 0;
      });
    });
  }

  /// An idol for each of the players, of those that no other member holds.
  [[nodiscard]] std::optional<idol_deal> deal_to(std::span<const player_request> players) const {
    std::vector<idol_wish> wishes;
    for (const hall_member* member : others_than(players)) {
      if (!member->idol.empty()) wishes.push_back({.idols = {&member->idol, 1}});
    }
    const auto held = std::ssize(wishes);
    for (const player_request& player : players) {
      wishes.push_back({.idols = player.idols, .may_yield = true, .ticket = ticket_serial{1}});
    }
    std::optional<idol_deal> deal = deal_idols(wishes);
    if (deal) deal->erase(deal->begin(), deal->begin() + held);
    return deal;
  }

  /// Leaves out a ticket whose players are all away. Returns what stops the round, if anything.
  [[nodiscard]] std::optional<hall_ruling> add_to_round(lineup& round,
                                                        const ticket_waiting& ticket) const {
    ticket_request request = ticket.request();
    const auto is_present = [&](const player_request& player) {
      return find_member(hall_.members, player.id)->is_present();
    };
    if (std::ranges::none_of(request.players, is_present)) return std::nullopt;
    apply_attributes(place_.mode, mode_, request);
    for (std::uint16_t index = 0; const player_request& player : request.players) {
      const hall_member& member = *find_member(hall_.members, player.id);
      const bool watches = team_of(member) == spectators();
      if (!member.is_present())
        return not_ready(member, "is away, and shares a ticket with one who is not");
      if (mode_.hall.require_ready && !member.ready && !watches)
        return not_ready(member, "is not ready");
      seat taken{.ticket = ticket.serial, .player = index++, .idol = member.idol};
      if (!watches) taken.rating = player.rating_in(place_.mode);
      if (player.latency.contains(place_.region)) taken.latency = player.latency.at(place_.region);
      (watches ? round.spectators : round.teams[team_of(member)].seats).push_back(std::move(taken));
    }
    return std::nullopt;
  }

  [[nodiscard]] static hall_ruling not_ready(const hall_member& member, std::string_view because) {
    return object(refusal::not_ready, fmt::format("{} {}.", member.id, because),
                  {{"player_id", member.id}});
  }

  [[nodiscard]] static hall_ruling blocked() {
    return object(refusal::blocked, "A player and a member of the hall cannot play together.");
  }

  [[nodiscard]] static hall_ruling idols_taken() {
    return object(refusal::idol_taken, "Members of the hall hold every idol that a player lists.");
  }

  [[nodiscard]] hall_ruling no_such_team(const std::string& name) const {
    std::vector<std::string_view> known;
    known.reserve(mode_.teams.size() + 1);
    for (const team_rules& team : mode_.teams) known.emplace_back(team.name);
    if (mode_.hall.spectators > 0) known.push_back(spectator_team);
    return object(refusal::invalid_request,
                  fmt::format("there is no team \"{}\", only {}", name, fmt::join(known, ", ")),
                  {{"field", "team"}});
  }

  const private_hall_state& hall_;
  const hall_request& request_;
  const queue_name& place_;
  const mode_rules& mode_;
};

}  // namespace

std::optional<validation_error> read_for_private_hall(const std::string& mode_name,
                                                      const mode_rules& mode,
                                                      ticket_request& request) {
  if (auto wrong = apply_attributes(mode_name, mode, request)) return wrong;
  for (const auto& [name, lapses] : mode.same) {
    const ticket_values values{request, name};
    if (!lapses && !values.are_all_equal()) {
      return values.refuse(0, "differs within the party, and must be the same for all");
    }
  }
  return find_unallowed(mode.allow, request);
}

hall_ruling rule_in_private(const private_hall_state& hall, const hall_request& request,
                            const queue_assignment& queue) {
  return std::visit(private_judge{hall, request, queue}, request.asked);
}

}  // namespace greenroom
