#include "messages/lineup.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace greenroom {

std::vector<ticket_serial> lineup::tickets() const {
  constexpr std::size_t quick_to_walk = 32;
  std::size_t places = spectators.size();
  for (const team_lineup& team : teams) places += team.seats.size();
  std::vector<ticket_serial> serials;
  serials.reserve(places);
  absl::flat_hash_set<ticket_serial> seen;
  if (places > quick_to_walk) seen.reserve(places);
  for_each_place([&](const seat& taken, std::size_t /*team*/) {
    const bool is_new = places > quick_to_walk ? seen.insert(taken.ticket).second
                                               : std::ranges::count(serials, taken.ticket) == 0;
    if (is_new) serials.push_back(taken.ticket);
  });
  return serials;
}

}  // namespace greenroom
