#include "core/ledger/tables/hall_table.hpp"

#include <algorithm>

namespace greenroom {

std::vector<ticket_serial> hall_record::tickets() const {
  std::vector<ticket_serial> serials;
  for (const hall_member& member : members) {
    if (!member.is_playing()) serials.push_back(member.ticket);
  }
  std::ranges::sort(serials);
  serials.erase(std::unique(serials.begin(), serials.end()), serials.end());
  return serials;
}

const hall_member* hall_record::find(const std::string& player) const {
  const auto found = std::ranges::find(members, player, &hall_member::id);
  return found == members.end() ? nullptr : &*found;
}

}  // namespace greenroom
