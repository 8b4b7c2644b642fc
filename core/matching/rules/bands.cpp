// Some numbers must lie in the same band. Leaving one out is a band of its own.

#include "core/matching/rules/rule.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

void add_bands_to_key(const mode_rules& mode, const entrant& ticket, std::string& key) {
  constexpr std::ptrdiff_t no_band = -1;
  for (const auto& [name, cuts] : mode.bands) {
    const double* value = std::get_if<double>(ticket.find(name));
    encode_to(key, value ? std::ranges::upper_bound(cuts, *value) - cuts.begin() : no_band);
  }
}

}  // namespace

extern const hard_rule bands_rule{
    .name = "bands",
    .phrase = "the bands",
    .applies = [](const mode_rules& mode) { return !mode.bands.empty(); },
    .validate = [](const mode_rules& mode,
                   const ticket_request& request) { return validate_numbers(mode.bands, request); },
    .add_to_key = add_bands_to_key,
};

}  // namespace greenroom
