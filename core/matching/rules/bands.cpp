// Some numbers must lie in the same band. Leaving one out is a band of its own. Bands that never
// lapse sort tickets into classes, and the rest hold between two tickets.

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

std::ptrdiff_t band_of(const band_rule& rule, const attribute* value) {
  constexpr std::ptrdiff_t no_band = -1;
  const double* number = std::get_if<double>(value);
  return number ? std::ranges::upper_bound(rule.cuts, *number) - rule.cuts.begin() : no_band;
}

bool share_a_band(const band_rule& rule, const ticket_values& values) {
  return std::ranges::all_of(values.each(), [&](const attribute* value) {
    return band_of(rule, value) == band_of(rule, values.first());
  });
}

std::optional<validation_error> validate_bands(const mode_rules& mode,
                                               const ticket_request& request) {
  for (const auto& [name, rule] : mode.bands) {
    const ticket_values values{request, name};
    if (auto wrong = values.require_numbers(false)) return wrong;
    if (!may_lapse(mode, rule.lapses) && !share_a_band(rule, values)) {
      return values.refuse(0, "is in another band than that of a player of the party");
    }
  }
  return std::nullopt;
}

void add_bands_to_key(const mode_rules& mode, const entrant& ticket, std::string& key) {
  for (const auto& [name, rule] : mode.bands) {
    if (!rule.lapses) encode_to(key, band_of(rule, ticket.find(name)));
  }
}

bool has_lapsing_bands(const mode_rules& mode) {
  return std::ranges::any_of(mode.bands,
                             [](const auto& named) { return named.second.lapses.has_value(); });
}

void add_band_steps(const mode_rules& mode, wait_steps& steps) {
  for (const auto& [name, rule] : mode.bands) steps.add(rule.lapses);
}

cluster_time bands_allow_party_from(const mode_rules& mode, const entrant& ticket,
                                    const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, rule] : mode.bands) {
    if (!share_a_band(rule, {ticket, name})) from = std::max(from, lapsed_from(rule.lapses, ages));
  }
  return from;
}

cluster_time bands_allow_from(const mode_rules& mode, candidate a, candidate b,
                              const match_ages& ages) {
  cluster_time from = always;
  for (const auto& [name, rule] : mode.bands) {
    if (!rule.lapses) continue;
    const ticket_values ours{*a.ticket, name};
    const ticket_values theirs{*b.ticket, name};
    if (band_of(rule, ours.first()) != band_of(rule, theirs.first()) || !share_a_band(rule, ours) ||
        !share_a_band(rule, theirs)) {
      from = std::max(from, lapsed_from(rule.lapses, ages));
    }
  }
  return from;
}

template <bool Lapsing>
void add_band_conditions(const mode_rules& mode, condition_list& all) {
  for (const auto& entry : mode.bands) {
    const auto& [name, rule] = entry;
    if (rule.lapses.has_value() != Lapsing) continue;
    all.push_back(
        {.demand = fmt::format("All players' {} must lie in one band, and new bands begin at {}",
                               name, fmt::join(rule.cuts, ", ")),
         .attribute = name,
         .lapses = rule.lapses,
         .lift = lift_entry(&mode_rules::bands, entry)});
  }
}

}  // namespace

extern const hard_rule bands_rule{
    .name = "bands",
    .applies = [](const mode_rules& mode) { return !mode.bands.empty(); },
    .add_conditions = add_band_conditions<false>,
    .validate = validate_bands,
    .add_to_key = add_bands_to_key,
};

extern const hard_rule lapsing_bands_rule{
    .name = "bands",
    .applies = has_lapsing_bands,
    .add_conditions = add_band_conditions<true>,
    .add_steps = add_band_steps,
    .allows_alone_from = bands_allow_party_from,
    .allows_from = bands_allow_from,
    .reads_only_extras = true,
};

}  // namespace greenroom
