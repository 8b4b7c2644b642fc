#include "core/matching/tickets/entrant.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <xxhash.h>

#include "core/matching/rules/hard_rules.hpp"
#include "core/matching/rules/widening.hpp"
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

}  // namespace

end_reason validation_error::as_end_reason() const {
  return {std::string{reason}, "The rules in force cannot match this ticket: " + message + "."};
}

player_hash hash_of_player(std::string_view id) {
  return player_hash{XXH3_64bits(id.data(), id.size())};
}

const entrant::extras entrant::no_extras;

void entrant::keep(extras&& more) {
  if (!more.attributes.empty() || !more.blocks.empty() || !more.met.empty() ||
      !more.pings.empty() || !more.party.empty() || !more.later_options.empty()) {
    extra = std::make_unique<extras>(std::move(more));
  }
}

const attribute* entrant::find(const std::string& name) const {
  const attribute_map& attributes = details().attributes;
  const auto found = attributes.find(name);
  return found == attributes.end() ? nullptr : &found->second;
}

enrolment::enrolment(std::string mode_name, const mode_rules& mode)
    : name_{std::move(mode_name)}, mode_{&mode}, seats_{mode}, validators_{hard_rules_of(mode)} {
  std::erase_if(validators_, [](const hard_rule* rule) { return rule->validate == nullptr; });
}

std::optional<validation_error> enrolment::read(const ticket_request& request, entrant& into,
                                                entrant::extras& details) const {
  if (auto wrong = validate_party(*mode_, seats_.largest_team, request)) return wrong;
  for (const hard_rule* rule : validators_) {
    if (auto wrong = rule->validate(*mode_, request)) return wrong;
  }
  if (auto wrong = read_role_options(name_, *mode_, seats_, request, into, details)) return wrong;

  into.fill = request.fill;
  for (const player_request& player : request.players) {
    std::ranges::transform(player.blocks, std::back_inserter(details.blocks), hash_of_player);
  }
  std::ranges::sort(details.blocks);
  return std::nullopt;
}

std::variant<region_places, validation_error> enrolment::regions_for(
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
    if (mode_->max_latency) {
      details.playable_from = includes_from(*mode_->max_latency, ping, waiting.since);
    }
    details.seatable_from = waiting.since + head_start_for(ping - std::ranges::min(pings));
    details.pings.assign(pings.begin(), pings.end());
    details.player_pings = pings_by_player(*mode_, request);
  }
  if (mode_->avoid_rematch > 0ms) details.met = waiting.met;
  details.attributes = std::move(request.attributes);
  subject.keep(std::move(details));
  return subject;
}

}  // namespace greenroom
