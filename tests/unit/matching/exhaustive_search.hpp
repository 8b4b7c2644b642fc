#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "node/config/rules_file.hpp"
#include "tests/support/party_audit.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {

/// Tries each ticket in each seat, or in none, and asks the checker.
class exhaustive_search {
public:
  exhaustive_search(const std::string& keys, std::map<ticket_serial, checked_ticket> tickets)
      : exhaustive_search{parse_rules("[modes.game]\n" + keys, "rules"), std::move(tickets)} {}

  /// The match must have the ticket that is `needed`, if one is.
  exhaustive_search(rulebook book, std::map<ticket_serial, checked_ticket> tickets,
                    ticket_serial needed = {})
      : book_{std::move(book)}, tickets_{std::move(tickets)}, needed_{needed} {
    for (const team_rules& team : mode().teams) match_.teams.push_back({.name = team.name});
    match_.region = mode().regions.front();
  }

  bool finds_a_match() { return place(tickets_.begin()); }

private:
  using cursor = std::map<ticket_serial, checked_ticket>::const_iterator;

  [[nodiscard]] const mode_rules& mode() const { return book_.modes.at("game"); }

  [[nodiscard]] std::optional<double> rating_of(const ticket_request& request,
                                                std::size_t index) const {
    if (mode().rating_from.empty()) return request.players[index].rating;
    return std::get<double>(
        checking::with_declared(mode(), request).players[index].attributes.at(mode().rating_from));
  }

  bool place(cursor next) {
    if (next == tickets_.end()) {
      for (std::size_t team = 0; team < match_.teams.size(); ++team) {
        if (match_.teams[team].seats.size() < mode().teams[team].min) return false;
      }
      // What the tickets agree on is the engine's to work out.
      return std::ranges::all_of(
          broken_rules(book_, "game", tickets_, match_),
          [](const std::string& breach) { return breach.starts_with("the agreed"); });
    }
    for (std::size_t team = 0; team < match_.teams.size(); ++team) {
      if (seat_players(next, team, 0)) return true;
    }
    return next->first != needed_ && place(std::next(next));
  }

  bool seat_players(cursor ticket, std::size_t team, std::uint16_t index) {
    const std::vector<player_request>& players = ticket->second.request.players;
    if (index == players.size()) return place(std::next(ticket));
    std::vector<seat>& seats = match_.teams[team].seats;
    if (seats.size() == mode().teams[team].max) return false;
    const player_request& player = players[index];
    for (const std::string& role :
         player.roles.empty() ? std::vector<std::string>{""} : player.roles) {
      seats.push_back({ticket->first, index, rating_of(ticket->second.request, index), role});
      if (seat_players(ticket, team, index + 1)) return true;
      seats.pop_back();
    }
    return false;
  }

  rulebook book_;
  std::map<ticket_serial, checked_ticket> tickets_;
  ticket_serial needed_;
  lineup match_;
};

}  // namespace greenroom
