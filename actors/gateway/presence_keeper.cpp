#include "actors/gateway/presence_keeper.hpp"

namespace greenroom {
namespace {

/// Whether those whom it shows can be away, or its server silent.
bool shows_presence(const client_view& seen) {
  if (const auto* ticket = std::get_if<ticket_view>(&seen)) return ticket->has_presence;
  if (const auto* hall = std::get_if<hall_view>(&seen)) return !hall->code.empty();
  if (const auto* player = std::get_if<player_view>(&seen)) {
    return player->party || (player->ticket && player->ticket->has_presence);
  }
  if (const auto* match = std::get_if<match_view>(&seen)) return match->has_server_lease;
  return std::holds_alternative<party_view>(seen);
}

std::vector<presence_keeper::holder> spoken_for(const std::string& reader,
                                                const client_view& seen) {
  std::vector<presence_keeper::holder> players;
  if (const auto* match = std::get_if<match_view>(&seen)) {
    if (reader.empty()) players.emplace_back(match->id);
    return players;
  }
  if (!reader.empty()) return {reader};
  const auto* ticket = std::get_if<ticket_view>(&seen);
  if (const auto* player = std::get_if<player_view>(&seen); player != nullptr && player->ticket) {
    ticket = &*player->ticket;
  }
  if (ticket != nullptr && ticket->has_presence) {
    for (const std::string_view player : ticket->body.names().players) {
      if (std::ranges::count(ticket->own_players, player) == 0)
        players.emplace_back(std::string{player});
    }
  } else if (const auto* party = std::get_if<party_view>(&seen)) {
    for (const party_member& member : party->members) {
      if (!member.is_own) players.emplace_back(member.id);
    }
  }
  return players;
}

}  // namespace

void presence_keeper::watches(const watch& who, const std::string& reader,
                              const client_view& seen) {
  // A player who follows themselves is kept in whichever party they come to be in.
  const bool follows_player = std::holds_alternative<player_view>(seen);
  if (follows_player ? reader.empty() : !shows_presence(seen)) return;
  watched present{reader, spoken_for(reader, seen)};
  for (const holder& one : present.holders) ++kept_[one].watchers;
  let_go(std::exchange(watches_[who], std::move(present)).holders);
}

void presence_keeper::still_watches(const watch& who, const client_view& seen) {
  const auto known = watches_.find(who);
  if (known == watches_.end() || !known->second.reader.empty()) return;
  watches(who, {}, seen);
  for (const holder& one : watches_.at(who).holders) {
    if (!kept_.at(one).is_told) heard_from(one);
  }
}

void presence_keeper::server_watches(const watch& who, const match_view& match) {
  if (!match.has_server_lease || watches_.contains(who)) return;
  watches(who, {}, match);
  heard_from(match.id);
}

void presence_keeper::stops(const watch& who) {
  if (watches_.empty()) return;
  if (const auto known = watches_.extract(who)) let_go(known.mapped().holders);
}

void presence_keeper::let_go(const std::vector<holder>& holders) {
  for (const holder& one : holders) {
    const auto kept = kept_.find(one);
    if (--kept->second.watchers > 0) continue;
    if (kept->second.is_told) renew(one, false, true);
    kept_.erase(kept);
  }
}

void presence_keeper::was_read(const std::string& reader, const client_view& seen) {
  if (!shows_presence(seen)) return;
  for (const holder& one : spoken_for(reader, seen)) heard_from(one);
}

void presence_keeper::heard_from(const holder& who) {
  const auto kept = kept_.find(who);
  if (kept != kept_.end()) kept->second.is_told = true;
  renew(who, kept != kept_.end(), false);
}

void presence_keeper::renew(const holder& who, bool keep, bool lets_go) {
  const auto* match = std::get_if<match_id>(&who);
  renewals_.push_back(match != nullptr ? command{renew_server{*match, keep}}
                                       : renew_presence{std::get<std::string>(who), keep, lets_go});
}

void presence_keeper::lease_began(const std::string& player) {
  if (kept_.contains(player)) heard_from(player);
}

void presence_keeper::keep_all_again() {
  for (const auto& [one, kept] : kept_) heard_from(one);
}

}  // namespace greenroom
