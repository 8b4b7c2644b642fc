#include "core/ledger/older_formats.hpp"

namespace greenroom::older_formats {

bool could_be_same_file(const rulebook& stored, const rulebook& offered) {
  constexpr std::uint16_t code_length_then = 6;
  constexpr duration longest_default_gathering = 10s;
  constexpr std::uint64_t max_tickets_then = 10'000'000;
  constexpr std::uint64_t max_ticket_mib_then = 2048;
  rulebook as_then = offered;
  if (offered.max_tickets == rulebook{}.max_tickets && stored.max_tickets == max_tickets_then)
    as_then.max_tickets = max_tickets_then;
  if (offered.max_ticket_mib == rulebook{}.max_ticket_mib &&
      stored.max_ticket_mib == max_ticket_mib_then) {
    as_then.max_ticket_mib = max_ticket_mib_then;
  }
  for (auto& [name, mode] : as_then.modes) {
    const auto found = stored.modes.find(name);
    if (found == stored.modes.end()) return false;
    const mode_rules& then = found->second;
    if (mode.teams.size() != then.teams.size()) return false;
    if (mode.hall.code_length == hall_rules{}.code_length &&
        then.hall.code_length == code_length_then) {
      mode.hall.code_length = code_length_then;
    }
    if (mode.teams.size() == 2 && !then.fill_required) mode.fill_required = false;
    for (std::size_t team = 0; team < mode.teams.size(); ++team) {
      duration& after = mode.teams[team].after;
      if (after <= longest_default_gathering && then.teams[team].after == 0ms) after = 0ms;
    }
  }
  return as_then == stored;
}

}  // namespace greenroom::older_formats
