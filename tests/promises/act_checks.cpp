#include "tests/promises/act_checks.hpp"

#include <algorithm>

#include "tests/promises/findings.hpp"

namespace greenroom {

breaches check_acts_are_told(const history& seen) {
  if (!seen.studio) return {};
  std::set<std::pair<std::string, std::string>> told;
  for (const seen_event& event : seen.studio->events) {
    if (event.by.empty()) continue;
    told.emplace(event.type, event.type.starts_with("queue_") ? event.modes.at(0) : event.player);
  }
  findings found;
  for (const auto& act : seen.studio->acts) {
    found.unless(told.contains(act), "the feed lacks {} for {}", act.first, act.second);
  }
  return found.list();
}

breaches check_bans(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  std::map<std::string, const seen_event*> bans;
  for (const seen_event& event : seen.studio->events) {
    if (event.type == "player_banned") bans[event.player] = &event;
    if (event.type == "player_unbanned") bans.erase(event.player);
    if (event.type != "ticket_created" && event.type != "ticket_matched") continue;
    for (const std::string& player : event.players) {
      if (!bans.contains(player)) continue;
      const seen_event& ban = *bans.at(player);
      const bool is_over = ban.length > duration::zero() && event.time >= ban.time + ban.length;
      const bool covers = ban.modes.empty() ||
                          std::ranges::find_first_of(ban.modes, event.modes) != ban.modes.end();
      found.unless(is_over || !covers, "{} was banned, yet the feed has {} for {}", player,
                   event.type, event.ticket);
    }
  }
  return found.list();
}

breaches check_queue_states(const history& seen) {
  if (!seen.studio) return {};
  findings found;
  std::map<std::string, std::map<std::string, std::string>>
      last_act;  // By mode, then region or "".
  for (const seen_event& event : seen.studio->events) {
    if (event.modes.empty()) continue;
    std::map<std::string, std::string>& of_mode = last_act[event.modes.front()];
    if (event.type.starts_with("queue_")) {
      if (event.region.empty()) of_mode.clear();
      of_mode[event.region] = event.type;
    }
    const auto is_everywhere = [&](std::string_view act) {
      return of_mode.contains("") &&
             std::ranges::all_of(of_mode, [&](const auto& entry) { return entry.second == act; });
    };
    if (event.type == "ticket_matched") {
      const auto act = of_mode.find(of_mode.contains(event.region) ? event.region : "");
      found.unless(act == of_mode.end() || act->second == "queue_opened",
                   "match {} was made in a queue that was not open", event.match);
    }
    found.unless(event.type != "ticket_expired" || event.reason != "timeout" ||
                     event.modes.size() > 1 || !is_everywhere("queue_paused"),
                 "{} timed out in a paused queue", event.ticket);
    found.unless(
        event.type != "ticket_created" || event.modes.size() > 1 || !is_everywhere("queue_closed"),
        "{} was taken by a closed queue", event.ticket);
  }
  return found.list();
}

}  // namespace greenroom
