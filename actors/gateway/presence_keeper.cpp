#include "actors/gateway/presence_keeper.hpp"

namespace greenroom {
namespace {

/// Whether those whom it shows can be away.
bool shows_presence(const client_view& seen) {
  if (const auto* ticket = std::get_if<ticket_view>(&seen)) return ticket->has_presence;
  if (const auto* hall = std::get_if<hall_view>(&seen)) return !hall->code.empty();
  if (const auto* player = std::get_if<player_view>(&seen)) {
    return player->party || (player->ticket && player->ticket->has_presence);
  }
  return std::holds_alternative<party_view>(seen);
}

std::vector<std::string> spoken_for(const std::string& reader, const client_view& seen) {
  if (!reader.empty()) return {reader};
  std::vector<std::string> players;
  const auto* ticket = std::get_if<ticket_view>(&seen);
  if (const auto* player = std::get_if<player_view>(&seen); player != nullptr && player->ticket) {
    ticket = &*player->ticket;
  }
  if (ticket != nullptr && ticket->has_presence) {
    for (const std::string_view player : ticket->body.names().players) {
      if (std::ranges::count(ticket->own_players, player) == 0) players.emplace_back(player);
    }
  } else if (const auto* party = std::get_if<party_view>(&seen)) {
    for (const party_member& member : party->members) {
      if (!member.is_own) players.push_back(member.id);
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
  for (const std::string& player : present.players) ++kept_[player].watchers;
  let_go(std::exchange(watches_[who], std::move(present)).players);
}

void presence_keeper::still_watches(const watch& who, const client_view& seen) {
  const auto known = watches_.find(who);
  if (known == watches_.end() || !known->second.reader.empty()) return;
  watches(who, {}, seen);
  for (const std::string& player : watches_.at(who).players) {
    if (!kept_.at(player).is_told) heard_from(player);
  }
}

void presence_keeper::stops(const watch& who) {
  if (watches_.empty()) return;
  if (const auto known = watches_.extract(who)) let_go(known.mapped().players);
}

void presence_keeper::let_go(const std::vector<std::string>& players) {
  for (const std::string& player : players) {
    const auto kept = kept_.find(player);
    if (--kept->second.watchers > 0) continue;
    if (kept->second.is_told) renewals_.push_back({player, false});
    kept_.erase(kept);
  }
}

void presence_keeper::was_read(const std::string& reader, const client_view& seen) {
  if (!shows_presence(seen)) return;
  for (const std::string& player : spoken_for(reader, seen)) heard_from(player);
}

void presence_keeper::heard_from(const std::string& player) {
  const auto kept = kept_.find(player);
  if (kept != kept_.end()) kept->second.is_told = true;
  renewals_.push_back({player, kept != kept_.end()});
}

void presence_keeper::lease_began(const std::string& player) {
  if (kept_.contains(player)) heard_from(player);
}

void presence_keeper::keep_all_again() {
  for (const auto& [player, kept] : kept_) heard_from(player);
}

}  // namespace greenroom
