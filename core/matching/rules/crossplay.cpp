// A ticket meets other platforms only if it allows them: all with `true`, or those that it lists.

#include <set>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_crossplay(const mode_rules& mode,
                                                   const ticket_request& request) {
  const attribute* allow = find_attribute(request, mode.crossplay->allow);
  if (allow != nullptr && std::holds_alternative<double>(*allow)) {
    return bad_attribute(mode.crossplay->allow, "must be true, false or a list of platforms");
  }
  return std::nullopt;
}

bool consents(const crossplay_rule& names, const entrant& ticket, const entrant& other) {
  const value_list allowed{ticket.find(names.allow)};
  if (allowed.contains(true)) return true;
  const value_list own{ticket.find(names.platform)};
  const value_list theirs{other.find(names.platform)};
  if (theirs.empty()) return own.empty();
  return std::ranges::all_of(theirs, [&](const scalar& platform) {
    return own.contains(platform) || allowed.contains(platform);
  });
}

cluster_time crossplay_allows_from(const mode_rules& mode, candidate a, candidate b) {
  const bool both = consents(*mode.crossplay, *a.ticket, *b.ticket) &&
                    consents(*mode.crossplay, *b.ticket, *a.ticket);
  return both ? always : never;
}

/// Consent is needed for all of a ticket's platforms, so its first will do as its label.
void add_crossplay_labels(const mode_rules& mode, const entrant& ticket, labellings& all) {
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
    const value_list own{member.ticket->find(mode.crossplay->platform)};
    platforms.insert(own.begin(), own.end());
  }
  if (platforms.empty()) return;
  agreed.try_emplace(mode.crossplay->platform, std::vector(platforms.begin(), platforms.end()));
}

}  // namespace

extern const hard_rule crossplay_consent_rule{
    .name = "crossplay",
    .phrase = "cross-play consent",
    .applies = [](const mode_rules& mode) { return mode.crossplay.has_value(); },
    .validate = validate_crossplay,
    .add_labels = add_crossplay_labels,
    .allows_from = crossplay_allows_from,
    .reads_only_extras = true,
    .agree = agree_on_platforms,
};

}  // namespace greenroom
