#include "core/matching/tickets/entrant.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <xxhash.h>

#include "core/matching/rules/hard_rules.hpp"
#include "core/matching/rules/widening.hpp"
#include "core/matching/tickets/mode_attributes.hpp"
#include "core/matching/tickets/regions.hpp"
#include "core/matching/tickets/role_options.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_party(const mode_rules& mode, int largest,
                                               const ticket_request& request) {
  const auto size = static_cast<int>(request.players.size());
  if (size == 0) return validation_error{"players", "a ticket needs a player"};
  if (size > largest) {
    return validation_error{
        "players",
        fmt::format("a party of {} is larger than a team, which holds {}", size, largest)};
  }
  if (mode.party.max_size && size > *mode.party.max_size) {
    return validation_error{"players",
                            fmt::format("the party has {} players, and party.max_size is {}", size,
                                        *mode.party.max_size)};
  }
  const auto is_whole = [&](const team_rules& team) {
    return size >= team.min && size <= team.max && size % team.multiple_of == 0;
  };
  if (!request.fill && mode.fill_required && std::ranges::none_of(mode.teams, is_whole)) {
    return validation_error{
        "fill", fmt::format("a party of {} is not a whole team, and must take fill", size)};
  }
  return std::nullopt;
}

std::optional<std::uint8_t> only_team_for(const mode_rules& mode, const ticket_request& request) {
  const auto can_hold = [&](const team_rules& team) {
    return request.players.size() <= team.max && !find_unallowed(team.allow, request);
  };
  if (std::ranges::count_if(mode.teams, can_hold) != 1) return std::nullopt;
  return static_cast<std::uint8_t>(std::ranges::find_if(mode.teams, can_hold) - mode.teams.begin());
}

}  // namespace

end_reason validation_error::as_end_reason() const {
  return {std::string{reason}, "The rules in force cannot match this ticket: " + message + "."};
}

player_hash hash_of_player(std::string_view id) {
  return player_hash{XXH3_64bits(id.data(), id.size())};
}

const entrant::extras entrant::no_extras;

entrant::extras* entrant::keep(extras&& more) {
  if (more.attributes.empty() && more.own_attributes.empty() && more.blocks.empty() &&
      more.met.empty() && more.pings.empty() && more.party.empty() && more.later_options.empty() &&
      more.left.empty() && more.seatable_from != never) {
    return nullptr;
  }
  auto kept = std::make_unique<extras>(std::move(more));
  extras* const changeable = kept.get();
  extra = std::move(kept);
  return changeable;
}

const attribute* entrant::find(const std::string& name, std::size_t index) const {
  const extras& all = details();
  const attribute* own =
      all.own_attributes.empty() ? nullptr : find_in(all.own_attributes[index], name);
  return own != nullptr ? own : find_in(all.attributes, name);
}

enrolment::enrolment(std::string mode_name, const mode_rules& mode)
    : name_{std::move(mode_name)}, mode_{&mode}, seats_{mode}, rules_{hard_rules_of(mode)} {}

std::optional<validation_error> enrolment::read(const ticket_request& request, entrant& into,
                                                entrant::extras& details) const {
  if (auto wrong = validate_party(*mode_, seats_.largest_team, request)) return wrong;
  for (const hard_rule* rule : rules_) {
    if (rule->validate == nullptr) continue;
    if (auto wrong = rule->validate(*mode_, request)) return wrong;
  }
  if (auto wrong = read_role_options(name_, *mode_, seats_, request, into, details)) return wrong;

  into.fill = request.fill;
  for (const player_request& player : request.players) {
    std::ranges::transform(player.blocks, std::back_inserter(details.blocks), hash_of_player);
  }
  details.blocks.shrink_to_fit();
  std::ranges::sort(details.blocks);
  return std::nullopt;
}

std::variant<region_places, validation_error> enrolment::regions_for(
    const ticket_request& request) const {
  if (!changes_requests(*mode_)) return regions_as_read(request);
  ticket_request as_read = request;
  if (auto wrong = apply_attributes(name_, *mode_, as_read)) return *std::move(wrong);
  return regions_as_read(as_read);
}

std::variant<region_places, validation_error> enrolment::regions_as_read(
    const ticket_request& request) const {
  entrant subject;
  entrant::extras details;
  if (auto wrong = read(request, subject, details)) return *std::move(wrong);
  auto reached = reach_regions(name_, *mode_, request);
  if (auto* wrong = std::get_if<validation_error>(&reached)) return std::move(*wrong);

  region_places regions;
  const auto& pings = std::get<reach>(reached).pings;
  for (std::size_t region = 0; region < pings.size(); ++region) {
    if (pings[region] != unreachable) regions.push_back(region);
  }
  return regions;
}

std::variant<entrant, validation_error> enrolment::enrol(const ticket_waiting& waiting,
                                                         const std::string& region) const {
  ticket_request request = waiting.request();
  if (auto wrong = apply_attributes(name_, *mode_, request)) return *std::move(wrong);
  entrant subject{.serial = waiting.serial, .since = waiting.since, .expires = waiting.expires};
  entrant::extras details;
  if (auto wrong = read(request, subject, details)) return *std::move(wrong);
  auto reached = reach_regions(name_, *mode_, request);
  if (auto* wrong = std::get_if<validation_error>(&reached)) return std::move(*wrong);

  auto& [pings, measured] = std::get<reach>(reached);
  const auto place = std::ranges::find(mode_->regions, region) - mode_->regions.begin();
  const double ping = pings.at(static_cast<std::size_t>(place));
  if (ping == unreachable) {
    return validation_error{"region", fmt::format("the ticket cannot play in {}", region)};
  }

  if (measured) {
    details.ping_here = ping;
    details.seatable_from = waiting.since + head_start_for(ping - std::ranges::min(pings));
    details.pings.assign(pings.begin(), pings.end());
    details.player_pings = pings_by_player(*mode_, request);
  }
  if (mode_->avoid_rematch > 0ms) details.met = waiting.met;
  if (mode_->backfill) details.left = waiting.left;
  if (mode_->backfill && !request.backfill) details.seatable_from = never;
  if (!mode_->compare.empty()) details.only_team = only_team_for(*mode_, request);
  move_attributes(request, details);
  if (entrant::extras* kept = subject.keep(std::move(details))) note_waits(subject, *kept);
  return subject;
}

void enrolment::note_waits(const entrant& ticket, entrant::extras& details) const {
  // No ticket that it could meet has waited longer than this.
  const match_ages at_best{ticket.since - mode_->timeout, ticket.since};
  for (const hard_rule* rule : rules_) {
    if (rule->allows_alone_from == nullptr) continue;
    const cluster_time from = rule->allows_alone_from(*mode_, ticket, at_best);
    details.playable_from = std::max(details.playable_from, from);
  }
  details.waits_to_play = details.playable_from != always;
}

}  // namespace greenroom
