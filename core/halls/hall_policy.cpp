#include "core/halls/hall_policy.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/matching/tickets/regions.hpp"

namespace greenroom {
namespace {

std::optional<idol_deal> deal_within_party(const ticket_request& request) {
  absl::InlinedVector<idol_wish, usual_hall_size> wishes;
  for (const player_request& player : request.players) {
    wishes.push_back({.idols = player.idols, .may_yield = true});
  }
  return deal_idols(wishes);
}

absl::InlinedVector<candidate, usual_hall_size> candidates_of(const hall_group& group) {
  absl::InlinedVector<candidate, usual_hall_size> all;
  for (const hall_ticket* ticket : group) all.emplace_back(*ticket);
  return all;
}

}  // namespace

hall_group with(hall_group group, const hall_ticket& ticket) {
  group.insert(std::ranges::upper_bound(group, ticket.serial, {}, &hall_ticket::serial), &ticket);
  return group;
}

int players_of(const hall_group& group) {
  int players = 0;
  for (const hall_ticket* ticket : group) players += ticket->size();
  return players;
}

std::optional<validation_error> validate_party_idols(const ticket_request& request) {
  if (deal_within_party(request)) return std::nullopt;
  return validation_error{"players",
                          "the party's lists of idols cannot give each player a different one"};
}

std::optional<validation_error> validate_for_public_hall(const mode_rules& mode,
                                                         const ticket_request& request) {
  const std::size_t party = request.players.size();
  const bool can_start =
      party >= mode.teams.front().min || (mode.bots && party >= mode.bots->min_humans);
  if (!request.fill && !can_start) {
    return validation_error{"fill",
                            fmt::format("a party of {} cannot start a public hall without fill; it "
                                        "can open a private one",
                                        party)};
  }
  return validate_party_idols(request);
}

hall_policy::hall_policy(queue_assignment assignment)
    : assignment_{std::move(assignment)},
      mode_{&assignment_.mode()},
      enrolment_{assignment_.name.mode, *mode_},
      rules_{*mode_} {}

std::variant<hall_ticket, validation_error> hall_policy::enrol(
    const ticket_waiting& waiting) const {
  auto enrolled = enrolment_.enrol(waiting, assignment_.name.region);
  if (auto* wrong = std::get_if<validation_error>(&enrolled)) return std::move(*wrong);
  const ticket_request request = waiting.body.unpack();
  if (auto wrong = validate_for_public_hall(*mode_, request)) return *std::move(wrong);

  hall_ticket ticket{std::get<entrant>(std::move(enrolled))};
  ticket.key = rules_.key_of(ticket);
  const idol_deal firsts = deal_within_party(request).value();
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    std::vector<std::string>& list = ticket.idols.emplace_back(request.players[index].idols);
    const auto first = std::ranges::find(list, firsts[index]);
    if (first != list.end()) std::rotate(list.begin(), first, std::next(first));
  }
  return ticket;
}

std::string_view hall_policy::obstacle(const hall_group& group, const hall_ticket& ticket,
                                       cluster_time now, bool insists) const {
  if (players_of(group) + ticket.size() > size()) return "size";
  if (ticket.playable_from() > now) return "max_latency";
  const candidate newcomer{ticket};
  for (const hall_ticket* member : group) {
    if (!member->fill || !ticket.fill) return "fill";
    if (member->key != ticket.key || rules_.allow_from(candidate{*member}, newcomer) > now) {
      return rules_.objection(candidate{*member}, newcomer, now)->name;
    }
  }
  const hall_group joined = with(group, ticket);
  if (const hard_rule* rule = rules_.objection(candidates_of(joined))) return rule->name;
  if (!deal(joined, now, insists ? &ticket : nullptr)) return "idols";
  return {};
}

std::optional<idol_deal> hall_policy::deal(const hall_group& group, cluster_time now,
                                           const hall_ticket* insisting) const {
  absl::InlinedVector<idol_wish, usual_hall_size> wishes;
  for (const hall_ticket* ticket : group) {
    const bool may_yield = ticket != insisting && now >= ticket->since + mode_->hall.idol_patience;
    for (const std::vector<std::string>& list : ticket->idols) {
      wishes.push_back({list, may_yield, ticket->serial});
    }
  }
  return deal_idols(wishes);
}

int hall_policy::concessions(const hall_group& group, cluster_time now) const {
  const idol_deal idols = deal(group, now).value();
  int count = 0;
  for (std::size_t seat = 0; const hall_ticket* ticket : group) {
    for (const std::vector<std::string>& list : ticket->idols) {
      if (!list.empty() && list.front() != idols[seat]) ++count;
      ++seat;
    }
  }
  return count;
}

cluster_time hall_policy::bots_from(const hall_group& group) const {
  if (!mode_->bots || players_of(group) < mode_->bots->min_humans) return never;
  return group.front()->since + mode_->bots->after;
}

cluster_time hall_policy::starts_at(const hall_group& group) const {
  if (players_of(group) == size()) return always;
  const team_rules& team = mode_->teams.front();
  return std::min(bots_from(group),
                  players_of(group) >= team.min ? group.front()->since + team.after : never);
}

lineup hall_policy::line_up(const hall_group& group, const idol_deal& idols,
                            cluster_time now) const {
  team_lineup team{.name = mode_->teams.front().name};
  const auto all = candidates_of(group);
  const std::string& region = best_region(*mode_, all, assignment_.name.region, now);
  for (const candidate member : all) {
    for (std::size_t player = 0; player < member.offers().size(); ++player) {
      seat taken = seat_in(*mode_, region, member, player);
      taken.idol = idols[team.seats.size()];
      team.seats.push_back(std::move(taken));
    }
  }
  if (bots_from(group) <= now) team.bots = static_cast<std::uint16_t>(size() - players_of(group));
  return {region, rules_.agreed(all), {std::move(team)}};
}

cluster_time hall_policy::next_change(const hall_ticket& ticket, cluster_time now) const {
  cluster_time next = rules_.next_change(ticket, now);
  const auto consider = [&](cluster_time time) {
    if (time > now) next = std::min(next, time);
  };

  if (std::ranges::any_of(ticket.idols, [](const auto& list) { return list.size() > 1; })) {
    consider(ticket.since + mode_->hall.idol_patience);
  }
  if (ticket.details().pings.size() > 1) consider(ticket.since + region_patience);
  return next;
}

}  // namespace greenroom
