#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace greenroom {

/// The request for one player's ticket, whose id is "t-" and the player's.
inline nlohmann::json solo_ticket(const std::string& mode, const std::string& player,
                                  double rating = 1500) {
  return {
      {"id", "t-" + player}, {"mode", mode}, {"players", {{{"id", player}, {"rating", rating}}}}};
}

}  // namespace greenroom
