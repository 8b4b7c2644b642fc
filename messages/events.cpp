#include "messages/events.hpp"

namespace greenroom {

ticket_request ticket_waiting::request() const {
  ticket_request asked = body.unpack();
  for (std::size_t i = 0; chosen && i < asked.players.size(); ++i) {
    asked.players[i].idols = chosen->lists[i];
  }
  for (const auto& [mode, ratings] : kept_ratings) {
    for (std::size_t i = 0; i < asked.players.size(); ++i) {
      if (!asked.players[i].rating) asked.players[i].ratings.try_emplace(mode, ratings[i]);
    }
  }
  return asked;
}

}  // namespace greenroom
