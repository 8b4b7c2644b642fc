// What parties and private halls have in common: a share code, a leader, and members who may be
// away. `core/ledger/groups.hpp` has the steps that both take.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "messages/fields.hpp"
#include "messages/ids.hpp"
#include "messages/shared_bytes.hpp"

namespace greenroom {

/// How many players one party or hall can keep out for good.
inline constexpr std::size_t most_barred = 1000;

enum class member_state : std::uint8_t {
  present,
  playing,  ///< Not here, and in a match that has not closed, or only just.
  away,
};

[[nodiscard]] constexpr std::string_view to_string(member_state state) {
  return state == member_state::present   ? "present"
         : state == member_state::playing ? "playing"
                                          : "away";
}

/// One player's place in a party or a hall.
struct group_member {
  std::string id;
  std::uint32_t joined = 0;         ///< The group's first version that had them.
  cluster_time arrived{};           ///< When they last came, or came back.
  cluster_time away_since = never;  ///< Never, while they are present.
  cluster_time kept_until = never;  ///< When they lose their place, unless they come back.
  match_id match{};                 ///< Their latest, until it closes or is forgotten.
  bool is_returning = false;  ///< That has just closed, and they have yet to come back from it.
  bool ready = false;
  shared_bytes data;  ///< One msgpack value that the other members see, or empty.

  [[nodiscard]] bool is_present() const { return away_since == never; }
  [[nodiscard]] member_state state() const {
    if (is_present()) return member_state::present;
    return match != match_id{} || is_returning ? member_state::playing : member_state::away;
  }
};

/// Who gets into a group, and who leads it.
struct group_access {
  std::string code;
  std::string leader;          ///< Empty for the longest-standing member.
  std::string handed_over_by;  ///< Who made them leader, and so may repeat that request.
  std::vector<std::string> barred;

  [[nodiscard]] bool bars(std::string_view player) const {
    return std::ranges::count(barred, player) > 0;
  }
};

/// Null if the player is not one of them.
template <class Members>
[[nodiscard]] auto* find_member(Members& members, std::string_view player) {
  const auto found = std::ranges::find(members, player, &group_member::id);
  return found == members.end() ? nullptr : &*found;
}

/// `members` are in order of standing, and there is at least one.
template <class Member>
[[nodiscard]] const Member& leader_of(const group_access& access,
                                      const std::vector<Member>& members) {
  const Member* chosen = find_member(members, access.leader);
  return chosen != nullptr ? *chosen : members.front();
}

}  // namespace greenroom
