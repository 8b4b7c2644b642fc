#include "core/matching/tickets/admission.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/halls/hall_admission.hpp"
#include "core/matching/tickets/entrant.hpp"
#include "core/matching/tickets/footprint.hpp"

namespace greenroom {

/// The way into one mode's queues.
struct mode_intake {
  mode_intake(const rules_in_force& rules, const std::string& mode_name, const mode_rules& its_mode)
      : name{mode_name}, mode{its_mode}, entry{name, mode} {
    queues.reserve(mode.regions.size());
    for (const std::string& region : mode.regions)
      queues.push_back(rules.queues.at({name, region}));
  }

  const std::string& name;
  const mode_rules& mode;
  enrolment entry;
  std::vector<queue_id> queues;  ///< By region.
};

namespace {

error_view never_matches(const validation_error& why) {
  return {refusal::invalid_request, why.message, {{"field", why.field}}};
}

using intake_list = absl::InlinedVector<const mode_intake*, 4>;

/// A role that none of the ticket's modes has is a mistake, unless none has roles at all.
std::optional<validation_error> validate_role_names(const intake_list& asked,
                                                    const ticket_request& request) {
  for (std::size_t i = 0; i < request.players.size(); ++i) {
    for (const std::string& role : request.players[i].roles) {
      const auto has_it = [&](const mode_intake* way) {
        return std::ranges::count(way->entry.seats().roles, role) > 0;
      };
      if (!role.empty() && std::ranges::any_of(asked, has_it)) continue;

      std::set<std::string_view> known;
      for (const mode_intake* way : asked) {
        known.insert(way->entry.seats().roles.begin(), way->entry.seats().roles.end());
      }
      known.erase("");
      if (known.empty()) return std::nullopt;
      return validation_error{
          fmt::format("players[{}].roles", i),
          fmt::format("there is no role \"{}\", only {}", role, fmt::join(known, ", "))};
    }
  }
  return std::nullopt;
}

/// A player may not choose an attribute that a mode takes its ratings from.
std::optional<validation_error> validate_unsigned(
    const rulebook& book, const ticket_request& request,
    std::span<const std::string> unsigned_attributes) {
  for (const std::string& chosen : unsigned_attributes) {
    for (const auto& [name, mode] : book.modes) {
      // A code may lead into a hall of any mode.
      const bool is_asked = name == request.mode || std::ranges::count(request.also, name) > 0 ||
                            (!request.code.empty() && mode.kind == mode_kind::hall);
      if (!is_asked || mode.rating_from != chosen) continue;
      return validation_error{
          "attributes." + chosen,
          fmt::format("{} is the rating in mode {}, so it must be signed in the player's token",
                      chosen, name)};
    }
  }
  return std::nullopt;
}

}  // namespace

class admission::intakes {
public:
  explicit intakes(const rules_in_force& rules) : rules_{rules} {}

  std::variant<create_ticket, error_view> admit(const ticket_request& request) {
    if (is_for_hall(rules_.book, request)) {
      auto admitted = admit_to_hall(rules_, request);
      if (const auto* wrong = std::get_if<validation_error>(&admitted))
        return never_matches(*wrong);
      return std::get<create_ticket>(std::move(admitted));
    }
    intake_list asked;
    if (auto wrong = find_intakes(request, asked)) return never_matches(*wrong);
    if (auto wrong = validate_role_names(asked, request)) return never_matches(*wrong);

    create_ticket creation{.rules_version = rules_.version,
                           .timeout = asked.front()->mode.timeout,
                           .lease = request.lease};
    for (const mode_intake* way : asked) {
      auto regions = way->entry.regions_for(request);
      if (auto* wrong = std::get_if<validation_error>(&regions)) {
        wrong->message = fmt::format("in mode {}, {}", way->name, wrong->message);
        return never_matches(*wrong);
      }
      for (const std::size_t region : std::get<region_places>(regions)) {
        creation.queues.push_back(way->queues[region]);
      }
      creation.queue_bytes = std::max(creation.queue_bytes, bytes_in_queue(way->mode, request));
    }
    creation.body = ticket_body{request};
    return creation;
  }

private:
  /// Null if the rules have no such mode.
  const mode_intake* intake_for(const std::string& name) {
    if (const auto known = intakes_.find(name); known != intakes_.end()) return &known->second;
    const auto found = rules_.book.modes.find(name);
    if (found == rules_.book.modes.end()) return nullptr;
    return &intakes_.try_emplace(found->first, rules_, found->first, found->second).first->second;
  }

  /// The ticket's first mode, then the further ones, each once.
  std::optional<validation_error> find_intakes(const ticket_request& request, intake_list& into) {
    const auto known = [&] {
      return fmt::to_string(fmt::join(std::views::keys(rules_.book.modes), ", "));
    };
    if (request.mode.empty()) return validation_error{"mode", "mode is needed, one of " + known()};
    for (std::size_t i = 0; i <= request.also.size(); ++i) {
      const std::string& name = i == 0 ? request.mode : request.also[i - 1];
      const mode_intake* way = intake_for(name);
      if (way == nullptr) {
        return validation_error{i == 0 ? "mode" : "also",
                                fmt::format("there is no mode \"{}\", only {}", name, known())};
      }
      // A request for a hall mode alone does not come this far.
      if (way->mode.kind == mode_kind::hall) {
        return validation_error{
            "also", fmt::format("{} is a hall mode, which cannot go with others", name)};
      }
      if (std::ranges::count(into, way) == 0) into.push_back(way);
    }
    return std::nullopt;
  }

  const rules_in_force& rules_;
  std::map<std::string_view, mode_intake> intakes_;
};

std::variant<create_ticket, error_view> admit(const rules_in_force& rules,
                                              const ticket_request& request) {
  return admission::intakes{rules}.admit(request);
}

admission::admission() = default;
admission::admission(admission&&) noexcept = default;
admission& admission::operator=(admission&&) noexcept = default;
admission::~admission() = default;

std::variant<create_ticket, error_view> admission::admit(
    const std::shared_ptr<const rules_in_force>& rules, const ticket_request& request,
    std::span<const std::string> unsigned_attributes) {
  if (auto wrong = validate_unsigned(rules->book, request, unsigned_attributes))
    return never_matches(*wrong);
  if (rules != rules_) {
    intakes_ = std::make_unique<intakes>(*rules);
    rules_ = rules;
  }
  return intakes_->admit(request);
}

}  // namespace greenroom
