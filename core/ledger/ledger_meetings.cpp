#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

void ledger::record_meeting(match_id id, const match_record& match) {
  const duration avoided_for = mode_of(match.queue)->avoid_rematch;
  if (avoided_for <= duration::zero()) return;

  // A backfill renews the meeting, and those who have left stay in it.
  meeting_record renewed{.at = now()};
  if (const meeting_record* before = state_.meetings.find(id)) {
    renewed.teams = before->teams;
    forget_meeting(id);
  }
  renewed.teams.resize(match.players->teams.size());
  for (std::size_t index = 0; const team_lineup& team : match.players->teams) {
    for (const seat& taken : team.seats) {
      const std::string_view player = player_in(taken);
      for (std::vector<std::string>& names : renewed.teams) std::erase(names, player);
      renewed.teams[index].emplace_back(player);
    }
    ++index;
  }
  meeting_record& met = state_.meetings.insert(id, std::move(renewed));
  reschedule(deadline::kind::meeting, id, met.due, now() + avoided_for);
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
