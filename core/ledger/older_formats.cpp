#include "core/ledger/older_formats.hpp"

namespace greenroom::older_formats {

bool could_be_same_file(const rulebook& stored, rulebook offered) {
  constexpr std::uint16_t code_length_then = 6;
  for (auto& [name, mode] : offered.modes) {
    const auto then = stored.modes.find(name);
    if (then == stored.modes.end()) return false;
    if (mode.hall.code_length == hall_rules{}.code_length &&
        then->second.hall.code_length == code_length_then) {
      mode.hall.code_length = code_length_then;
    }
  }
  return offered == stored;
}

}  // namespace greenroom::older_formats
