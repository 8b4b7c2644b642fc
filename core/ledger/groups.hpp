// The steps that parties and private halls both take: codes, leadership and being away.
#pragma once

#include "core/ledger/ledger_data.hpp"

namespace greenroom {

// Share codes.

/// One that no open hall or party has.
[[nodiscard]] std::string draw_code(const ledger_data& db, std::uint64_t entropy,
                                    std::size_t length);

/// One player's try at a code.
struct code_try {
  std::string player;
  std::string short_code;  ///< The code, if a hall of short codes could have it.
  bool is_right = false;
  bool is_member = false;  ///< Of the group that has it.
  refusal if_wrong{};
};

/// Refuses a wrong code and counts it, which is an outcome that `is_new` for a short code that
/// nobody has tried lately. Past a limit it refuses a right one too, unless it is a member's.
[[nodiscard]] outcome try_code(ledger_data& db, const code_try& tried);

/// False if the group has barred as many as it can.
[[nodiscard]] bool can_bar(const group_access& access, std::string_view player);
void bar_from(group_access& access, const std::string& player);

// Being away.

/// How long after their match has closed a member is still shown as playing.
inline constexpr duration time_to_return = 10s;

/// The member's place is kept for `timeout`, which does not begin while `waits_for_result`.
void go_away(group_member& member, cluster_time now, duration timeout, bool waits_for_result);
void come_back(group_member& member, cluster_time now);
/// Their match has closed or, without `restarts`, has been forgotten with no word of its end.
void stop_playing(group_member& member, cluster_time now, duration timeout, bool restarts);

/// Null unless somebody's place has lapsed by `now`.
template <class Member>
[[nodiscard]] const Member* lapsed_member(const std::vector<Member>& members, cluster_time now) {
  const Member& first = *std::ranges::min_element(members, {}, &group_member::kept_until);
  return first.kept_until <= now ? &first : nullptr;
}

// Leadership.

/// When `heir` has been present for `timeout` with the leader away, and not playing.
[[nodiscard]] cluster_time takeover_time(const group_member& leader, const group_member& heir,
                                         duration timeout);

/// When a place lapses, or `pass_time_in` has something to do.
template <class Member>
[[nodiscard]] cluster_time next_change_in(const ledger_data& db, const group_access& access,
                                          const std::vector<Member>& members) {
  const Member& leader = leader_of(access, members);
  cluster_time next = never;
  for (const Member& member : members) {
    next = std::min(
        {next, member.kept_until, takeover_time(leader, member, db.book().leader_timeout)});
    if (member.is_returning) next = std::min(next, member.away_since + time_to_return);
  }
  return next;
}

/// Those who are late from their match are away, and the longest-standing member whose time has
/// come takes the lead.
template <class Member>
void pass_time_in(const ledger_data& db, group_access& access, std::vector<Member>& members) {
  for (Member& member : members) {
    member.is_returning = member.is_returning && db.now() < member.away_since + time_to_return;
  }
  const Member& leader = leader_of(access, members);
  const auto heir = std::ranges::find_if(members, [&](const Member& member) {
    return takeover_time(leader, member, db.book().leader_timeout) <= db.now();
  });
  if (heir == members.end()) return;
  access.leader = heir->id;
  access.handed_over_by.clear();
}

/// To be called after members have left, so that a leader who comes back is one no more.
template <class Member>
void forget_lost_leader(group_access& access, const std::vector<Member>& members) {
  if (find_member(members, access.leader) != nullptr) return;
  access.leader.clear();
  access.handed_over_by.clear();
}

/// Whether `player` has made `heir` the leader, who still is.
[[nodiscard]] inline bool has_handed_over(const group_access& access, const std::string& player,
                                          const std::string& heir) {
  return access.handed_over_by == player && access.leader == heir;
}

inline void hand_over(group_access& access, const std::string& player, const std::string& heir) {
  access.leader = heir;
  access.handed_over_by = player;
}

}  // namespace greenroom
