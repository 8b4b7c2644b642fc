#include "core/matching/admission.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/halls/hall_admission.hpp"
#include "core/matching/entrant.hpp"

namespace greenroom {
namespace {

error_view never_matches(const misfit& why) {
  return {refusal::invalid_request, why.message, {{"field", why.field}}};
}

/// The ticket's first mode, then the further ones, each once.
std::variant<std::vector<std::string>, misfit> modes_asked(const rulebook& book,
                                                           const ticket_request& request) {
  const auto known = [&] { return fmt::to_string(fmt::join(std::views::keys(book.modes), ", ")); };
  if (request.mode.empty()) return misfit{"mode", "mode is needed, one of " + known()};

  std::vector<std::string> names{request.mode};
  for (const std::string& name : request.also) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  for (const std::string& name : names) {
    const auto found = book.modes.find(name);
    if (found == book.modes.end()) {
      return misfit{name == request.mode ? "mode" : "also",
                    fmt::format("there is no mode \"{}\", only {}", name, known())};
    }
    if (found->second.kind == mode_kind::hall && names.size() > 1) {
      return misfit{"also", fmt::format("{} is a hall mode, which cannot go with others", name)};
    }
  }
  return names;
}

/// A role that none of the ticket's modes has is a mistake, unless none has roles at all.
std::optional<misfit> vet_role_names(const rulebook& book, const std::vector<std::string>& modes,
                                     const ticket_request& request) {
  std::set<std::string_view> known;
  for (const std::string& name : modes) {
    for (const team_rules& team : book.modes.at(name).teams) {
      for (const auto& [role, seats] : team.roles) known.insert(role);
    }
  }
  for (std::size_t i = 0; i < request.players.size() && !known.empty(); ++i) {
    for (const std::string& role : request.players[i].roles) {
      if (known.contains(role)) continue;
      return misfit{fmt::format("players[{}].roles", i),
                    fmt::format("there is no role \"{}\", only {}", role, fmt::join(known, ", "))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::variant<create_ticket, error_view> admit(const rules_in_force& rules,
                                              const ticket_request& request) {
  if (is_for_hall(rules.book, request)) {
    auto admitted = admit_to_hall(rules, request);
    if (const auto* wrong = std::get_if<misfit>(&admitted)) return never_matches(*wrong);
    return std::get<create_ticket>(std::move(admitted));
  }
  const auto asked = modes_asked(rules.book, request);
  if (const auto* wrong = std::get_if<misfit>(&asked)) return never_matches(*wrong);
  const auto& modes = std::get<std::vector<std::string>>(asked);
  if (auto wrong = vet_role_names(rules.book, modes, request)) return never_matches(*wrong);

  create_ticket creation{.rules_version = rules.version,
                         .timeout = rules.book.modes.at(request.mode).timeout,
                         .lease = request.lease};
  for (const std::string& name : modes) {
    const mode_rules& mode = rules.book.modes.at(name);
    auto regions = enrolment{name, mode}.regions_for(request);
    if (auto* wrong = std::get_if<misfit>(&regions)) {
      wrong->message = fmt::format("in mode {}, {}", name, wrong->message);
      return never_matches(*wrong);
    }
    for (const std::size_t region : std::get<std::vector<std::size_t>>(regions)) {
      creation.queues.push_back(rules.queues.at({name, mode.regions[region]}));
    }
  }
  creation.body = ticket_body{request};
  return creation;
}

}  // namespace greenroom
