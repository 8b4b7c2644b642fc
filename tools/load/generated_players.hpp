#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "messages/ticket.hpp"

namespace greenroom {

/// Made-up players. The same seed gives the same ones.
class generated_players {
public:
  explicit generated_players(std::uint64_t seed) : random_{seed} {}

  /// A solo ticket without an id, rated around 1500 with a deviation of 200.
  [[nodiscard]] ticket_request rated(std::string mode, std::string player);

  /// The same for a hall: five of 49 idols, `play` of "2d" or "3d", and a `power` that is as likely
  /// to be below 150,000 as above.
  [[nodiscard]] ticket_request for_hall(std::string mode, std::string player);

private:
  std::mt19937_64 random_;
};

}  // namespace greenroom
