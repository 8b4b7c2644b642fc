#include "core/matching/tickets/regions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/rules/widening.hpp"

namespace greenroom {
namespace {

/// `unknown` stands in for the ping of a player who gives latencies, but none to this region.
double worst_ping(const ticket_request& request, const std::string& region, double unknown) {
  double worst = 0;
  for (const player_request& player : request.players) {
    if (player.latency.empty()) continue;
    const auto found = player.latency.find(region);
    worst = std::max(worst, found == player.latency.end() ? unknown : found->second);
  }
  return worst;
}

std::optional<validation_error> validate_latencies(const mode_rules& mode,
                                                   const ticket_request& request) {
  for (std::size_t i = 0; i < request.players.size(); ++i) {
    if (mode.latency_required && request.players[i].latency.empty()) {
      const std::string field = fmt::format("players[{}].latency", i);
      return validation_error{field, fmt::format("{} is needed, with a ping to one of {}", field,
                                                 fmt::join(mode.regions, ", "))};
    }
    for (const auto& [region, ping] : request.players[i].latency) {
      if (ping >= 0) continue;
      const std::string field = fmt::format("players[{}].latency.{}", i, region);
      return validation_error{field,
                              field + " is negative; leave out a region that was not reached"};
    }
  }
  return std::nullopt;
}

}  // namespace

std::variant<reach, validation_error> reach_regions(const std::string& mode_name,
                                                    const mode_rules& mode,
                                                    const ticket_request& request) {
  if (auto wrong = validate_latencies(mode, request)) return *std::move(wrong);
  const bool measured = std::ranges::any_of(
      request.players, [](const player_request& player) { return !player.latency.empty(); });
  // The region that a ticket names is its first mode's; a further mode may have just one other.
  const bool sole =
      mode.regions.size() == 1 && (request.region.empty() || mode_name != request.mode);
  const std::string& named = sole ? mode.regions.front() : request.region;
  if (named.empty() && !measured) {
    return validation_error{"region",
                            fmt::format("region is needed, one of {}, unless players give latency",
                                        fmt::join(mode.regions, ", "))};
  }
  if (!named.empty() && std::ranges::count(mode.regions, named) == 0) {
    return validation_error{"region", fmt::format("there is no region \"{}\", only {}", named,
                                                  fmt::join(mode.regions, ", "))};
  }

  reach found{.measured = measured};
  found.pings.assign(mode.regions.size(), unreachable);
  const double cap =
      mode.max_latency ? width_after(*mode.max_latency, mode.timeout - 1ms) : unreachable;
  double lowest = unreachable;
  for (std::size_t i = 0; i < mode.regions.size(); ++i) {
    if (!named.empty() && mode.regions[i] != named) continue;
    const bool must_be_measured = named.empty() || mode.latency_required;
    const double ping = worst_ping(request, mode.regions[i], must_be_measured ? unreachable : 0);
    if (ping <= cap) found.pings[i] = ping;
    lowest = std::min(lowest, ping);
  }
  if (lowest == unreachable) {
    return validation_error{"players",
                            fmt::format("the players' latencies have none of {} in common",
                                        fmt::join(mode.regions, ", "))};
  }
  if (lowest > cap) {
    return validation_error{
        "players",
        fmt::format("the latency is {} ms at best, and max_latency allows {}", lowest, cap)};
  }
  return found;
}

std::vector<double> pings_by_player(const mode_rules& mode, const ticket_request& request) {
  std::vector<double> pings;
  pings.reserve(request.players.size() * mode.regions.size());
  for (const player_request& player : request.players) {
    for (const std::string& region : mode.regions) {
      const auto found = player.latency.find(region);
      pings.push_back(found == player.latency.end() ? unreachable : found->second);
    }
  }
  return pings;
}

seat seat_in(const mode_rules& mode, const std::string& region, candidate member,
             std::size_t player) {
  seat taken{.ticket = member.ticket->serial, .player = static_cast<std::uint16_t>(player)};
  if (const offer own = member.offers()[player]; own.rated) taken.rating = own.rating;
  const std::vector<double>& pings = member.ticket->details().player_pings;
  if (pings.empty()) return taken;
  const auto place = std::ranges::find(mode.regions, region) - mode.regions.begin();
  const double ping = pings.at(player * mode.regions.size() + static_cast<std::size_t>(place));
  if (ping != unreachable) taken.latency = ping;
  return taken;
}

const std::string& best_region(const mode_rules& mode, candidates tickets, const std::string& here,
                               cluster_time now) {
  const std::string* best = &here;
  const match_ages ages = ages_of(tickets);
  double lowest = unreachable;
  for (std::size_t region = 0; region < mode.regions.size(); ++region) {
    double worst = 0;
    for (const candidate& member : tickets) {
      const std::vector<double>& pings = member.ticket->details().pings;
      if (pings.empty()) return here;
      const std::optional<widening>& cap = mode.max_latency;
      const bool allowed = !cap || includes_from(*cap, pings[region],
                                                 ages.since(cap->by, member.ticket->since)) <= now;
      worst = std::max(worst, allowed ? pings[region] : unreachable);
    }
    if (worst < lowest) {
      lowest = worst;
      best = &mode.regions[region];
    }
  }
  return *best;
}

duration head_start_for(double lower_by) {
  constexpr double seconds_per_millisecond = 0.005;
  constexpr double most_seconds = 1;
  return from_seconds(std::min(lower_by * seconds_per_millisecond, most_seconds));
}

double shared_ping(const entrant& a, const entrant& b) {
  const std::vector<double>& ours = a.details().pings;
  const std::vector<double>& theirs = b.details().pings;
  if (theirs.empty()) return ours.empty() ? 0 : std::ranges::min(ours);
  if (ours.empty()) return std::ranges::min(theirs);
  double lowest = unreachable;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    lowest = std::min(lowest, std::max(ours[i], theirs[i]));
  }
  return lowest;
}

}  // namespace greenroom
