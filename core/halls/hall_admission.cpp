#include "core/halls/hall_admission.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/halls/hall_policy.hpp"
#include "core/halls/private_hall.hpp"
#include "core/halls/share_code.hpp"
#include "core/matching/tickets/footprint.hpp"
#include "core/matching/tickets/regions.hpp"

namespace greenroom {
namespace {

const mode_rules* find_hall_mode(const rulebook& book, const std::string& name) {
  const auto found = book.modes.find(name);
  return found != book.modes.end() && found->second.kind == mode_kind::hall ? &found->second
                                                                            : nullptr;
}

/// The queues that the ticket can reach, lowest ping first.
std::variant<queue_list, validation_error> queues_by_ping(const rules_in_force& rules,
                                                          const mode_rules& mode,
                                                          const ticket_request& request) {
  auto reached = reach_regions(request.mode, mode, request);
  if (auto* wrong = std::get_if<validation_error>(&reached)) return std::move(*wrong);
  std::vector<std::pair<double, std::size_t>> regions;
  for (std::size_t region = 0; const double ping : std::get<reach>(reached).pings) {
    if (ping != unreachable) regions.emplace_back(ping, region);
    ++region;
  }
  std::ranges::sort(regions);
  queue_list queues;
  queues.reserve(regions.size());
  for (const auto& [ping, region] : regions) {
    queues.push_back(rules.queues.at({request.mode, mode.regions[region]}));
  }
  return queues;
}

std::optional<validation_error> validate_private(const mode_rules* mode,
                                                 const ticket_request& request) {
  if (!request.also.empty())
    return validation_error{"also", "a private hall cannot go with other modes"};
  for (const player_request& player : request.players) {
    for (const player_request& mate : request.players) {
      if (&mate == &player || std::ranges::count(player.blocks, mate.id) == 0) continue;
      return validation_error{"players",
                              fmt::format("{} blocks {}, who is in the party", player.id, mate.id)};
    }
  }
  if (!request.code.empty()) {
    if (request.is_private) {
      return validation_error{"private",
                              "private opens a hall and code joins one, so give only one of them"};
    }
    if (read_share_code(request.code).empty())
      return validation_error{"code", "code has no letter or digit"};
  } else if (mode == nullptr) {
    return validation_error{request.mode.empty() ? "mode" : "private",
                            "a private hall needs a mode of kind \"hall\""};
  } else if (std::cmp_greater(request.players.size(), mode->hall.size + mode->hall.spectators)) {
    return validation_error{
        "players", fmt::format("a party of {} is larger than a hall, which holds {}",
                               request.players.size(), mode->hall.size + mode->hall.spectators)};
  } else if (ticket_request as_read = request;
             auto wrong = read_for_private_hall(request.mode, *mode, as_read)) {
    return wrong;
  }
  return validate_party_idols(request);
}

std::optional<validation_error> validate_public(const mode_rules& mode,
                                                const ticket_request& request) {
  if (mode.teams.size() > 1) return validate_for_public_hall(mode, request);
  auto regions = enrolment{request.mode, mode}.regions_for(request);
  if (auto* wrong = std::get_if<validation_error>(&regions)) return std::move(*wrong);
  return validate_for_public_hall(mode, request);
}

}  // namespace

bool is_for_hall(const rulebook& book, const ticket_request& request) {
  return request.is_private || !request.code.empty() ||
         (find_hall_mode(book, request.mode) != nullptr &&
          std::ranges::count(request.also, request.mode) == std::ssize(request.also));
}

std::variant<create_ticket, validation_error> admit_to_hall(const rules_in_force& rules,
                                                            const ticket_request& request) {
  const mode_rules* mode = find_hall_mode(rules.book, request.mode);
  const bool is_public = !request.is_private && request.code.empty();
  if (auto wrong = is_public ? validate_public(*mode, request) : validate_private(mode, request)) {
    return *std::move(wrong);
  }

  create_ticket creation{
      .body = ticket_body{request}, .rules_version = rules.version, .lease = request.lease};
  if (!is_public) creation.entry = private_entry{read_share_code(request.code)};
  if (!request.code.empty()) return creation;

  auto queues = queues_by_ping(rules, *mode, request);
  if (auto* wrong = std::get_if<validation_error>(&queues)) return std::move(*wrong);
  creation.queues = std::get<queue_list>(std::move(queues));
  creation.timeout = mode->timeout;
  if (is_public) creation.queue_bytes = bytes_in_queue(*mode, request);
  return creation;
}

}  // namespace greenroom
