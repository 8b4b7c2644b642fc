#include "tools/load/match_tally.hpp"

namespace greenroom {

void match_tally::sent(const ticket_request& request) {
  for (const player_request& player : request.players) {
    if (!player.idols.empty()) first_idols_[player.id] = player.idols.front();
  }
}

void match_tally::ended(const client::ticket& ticket) {
  if (ticket.state != client::ticket_state::matched || !ticket.match) return;
  ++tickets_;
  waited_ += ticket.waited;
  for (const client::team& team : ticket.match->teams) {
    for (const client::seat& player : team.players) {
      if (player.idol.empty() || player.ticket_id != ticket.id) continue;
      const auto wish = first_idols_.extract(player.id);
      if (wish.empty()) continue;
      ++with_idol_;
      if (wish.mapped() == player.idol) ++with_first_idol_;
    }
  }
}

std::optional<double> match_tally::mean_wait() const {
  if (tickets_ == 0) return std::nullopt;
  return to_seconds(waited_) / static_cast<double>(tickets_);
}

std::optional<double> match_tally::first_idol_share() const {
  if (with_idol_ == 0) return std::nullopt;
  return static_cast<double>(with_first_idol_) / static_cast<double>(with_idol_);
}

}  // namespace greenroom
