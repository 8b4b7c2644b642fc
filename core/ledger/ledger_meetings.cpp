#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

void ledger::record_meeting(match_id id, const match_record& match) {
  const auto& modes = state_.rules->book.modes;
  const auto mode = modes.find(nodes().queue(match.queue).name.mode);
  if (mode == modes.end() || mode->second.avoid_rematch <= duration::zero()) return;

  meeting_record& met = state_.meetings.insert(id, {.at = now()});
  for (const team_lineup& team : match.players->teams) {
    std::vector<std::string>& names = met.teams.emplace_back();
    for (const seat& taken : team.seats) {
      names.emplace_back(state_.tickets.at(taken.ticket).body.names().players[taken.player]);
    }
  }
  reschedule(deadline::kind::meeting, id, met.due, now() + mode->second.avoid_rematch);
  index_meeting(id, met);
}

void ledger::index_meeting(match_id id, const meeting_record& met) {
  for (std::uint16_t team = 0; const std::vector<std::string>& names : met.teams) {
    for (const std::string& name : names) meetings_of_[name].push_back({id, team, met.at});
    ++team;
  }
}

void ledger::forget_meeting(match_id id) {
  meeting_record& met = state_.meetings.edit(id);
  for (const std::vector<std::string>& names : met.teams) {
    for (const std::string& name : names) {
      std::vector<meeting>& past = meetings_of_.at(name);
      std::erase_if(past, [&](const meeting& one) { return one.match == id; });
      if (past.empty()) meetings_of_.erase(name);
    }
  }
  reschedule(deadline::kind::meeting, id, met.due, never);
  state_.meetings.erase(id);
}

}  // namespace greenroom
