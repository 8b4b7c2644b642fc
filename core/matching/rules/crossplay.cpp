// A player meets other platforms only if they allow them: all with `true`, or those that they list.
// The players of a party have chosen each other.

#include <set>

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_crossplay(const mode_rules& mode,
                                                   const ticket_request& request) {
  const ticket_values allowed{request, mode.crossplay->allow};
  for (std::size_t place = 0; place < allowed.each().size(); ++place) {
    if (std::get_if<double>(allowed.each()[place]) != nullptr) {
      return allowed.refuse(place, "must be true, false or a list of platforms");
    }
  }
  return std::nullopt;
}

bool player_consents(const crossplay_rule& names, const entrant& ticket, std::size_t player,
                     const entrant& other) {
  const value_list allowed{ticket.find(names.allow, player)};
  if (allowed.contains(true)) return true;
  const value_list own{ticket.find(names.platform, player)};
  return std::ranges::all_of(ticket_values{other, names.platform}.each(), [&](const auto* value) {
    const value_list theirs{value};
    if (theirs.empty()) return own.empty();
    return std::ranges::all_of(theirs, [&](const scalar& platform) {
      return own.contains(platform) || allowed.contains(platform);
    });
  });
}

bool consents(const crossplay_rule& names, const entrant& ticket, const entrant& other) {
  const std::size_t voices = std::max<std::size_t>(1, ticket.details().own_attributes.size());
  for (std::size_t player = 0; player < voices; ++player) {
    if (!player_consents(names, ticket, player, other)) return false;
  }
  return true;
}

cluster_time crossplay_allows_from(const mode_rules& mode, candidate a, candidate b,
                                   const match_ages& ages) {
  const bool both = consents(*mode.crossplay, *a.ticket, *b.ticket) &&
                    consents(*mode.crossplay, *b.ticket, *a.ticket);
  return both ? always : lapsed_from(mode.crossplay->lapses, ages);
}

/// Every player's consent is needed for all of a ticket's platforms, so the first of each will do.
void add_crossplay_labels(const mode_rules& mode, const entrant& ticket, labellings& all) {
  if (mode.crossplay->lapses) return;
  const value_list own{ticket.find(mode.crossplay->platform)};
  const value_list allowed{ticket.find(mode.crossplay->allow)};
  labelling& platforms = all.emplace_back();
  platforms.own.push_back(label_of(own.empty() ? nullptr : &*own.begin()));
  if (allowed.contains(true)) return;
  platforms.sought = platforms.own;
  for (const value_list* list : {&own, &allowed}) {
    for (const scalar& platform : *list) platforms.sought.push_back(label_of(&platform));
  }
}

void agree_on_platforms(const mode_rules& mode, candidates tickets, attribute_map& agreed) {
  std::set<scalar> platforms;
  for (const candidate& member : tickets) {
    const ticket_values values{*member.ticket, mode.crossplay->platform};
    for (const attribute* value : values.each()) {
      const value_list own{value};
      platforms.insert(own.begin(), own.end());
    }
  }
  if (platforms.empty()) return;
  agreed.try_emplace(mode.crossplay->platform, std::vector(platforms.begin(), platforms.end()));
}

void add_crossplay_condition(const mode_rules& mode, condition_list& all) {
  if (!mode.crossplay) return;
  all.push_back(
      {.demand = fmt::format("Players with another {} meet only if both sides' {} allows it",
                             mode.crossplay->platform, mode.crossplay->allow),
       .attribute = mode.crossplay->platform,
       .lapses = mode.crossplay->lapses,
       .lift = lift_key(&mode_rules::crossplay)});
}

}  // namespace

extern const hard_rule crossplay_consent_rule{
    .name = "crossplay",
    .applies = [](const mode_rules& mode) { return mode.crossplay.has_value(); },
    .add_conditions = add_crossplay_condition,
    .validate = validate_crossplay,
    .add_labels = add_crossplay_labels,
    .add_steps = [](const mode_rules& mode,
                    wait_steps& steps) { steps.add(mode.crossplay->lapses); },
    .allows_from = crossplay_allows_from,
    .reads_only_extras = true,
    .agree = agree_on_platforms,
};

}  // namespace greenroom
