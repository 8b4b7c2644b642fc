#include "core/ledger/groups.hpp"

#include "core/halls/share_code.hpp"

namespace greenroom {

std::string draw_code(const ledger_data& db, std::uint64_t entropy, std::size_t length) {
  for (std::uint64_t attempt = 0;; ++attempt) {
    std::string code = make_share_code(entropy, attempt, length);
    if (db.halls.with_code(code) == hall_id{} && db.parties.with_code(code) == party_serial{}) {
      return code;
    }
  }
}

outcome try_code(ledger_data& db, const code_try& tried) {
  const guess_limits& limits = db.book().wrong_codes;
  // Past a limit a right code is refused like a wrong one, or the answer would tell them apart.
  if (!tried.is_member &&
      !db.wrong_codes.allows_try(tried.player, tried.short_code, limits, db.format)) {
    return refuse(refusal::rate_limited);
  }
  if (tried.is_right) return {};
  return {.refused = tried.if_wrong,
          .is_new = db.wrong_codes.add(tried.player, tried.short_code, db.now() + limits.within,
                                       db.format)};
}

bool can_bar(const group_access& access, std::string_view player) {
  return access.barred.size() < most_barred || access.bars(player);
}

void bar_from(group_access& access, const std::string& player) {
  if (!access.bars(player)) access.barred.push_back(player);
}

void go_away(group_member& member, cluster_time now, duration timeout, bool waits_for_result) {
  member.away_since = now;
  member.kept_until = waits_for_result ? never : now + timeout;
}

void come_back(group_member& member, cluster_time now) {
  member.arrived = now;
  member.is_returning = false;
  member.away_since = never;
  member.kept_until = never;
}

void stop_playing(group_member& member, cluster_time now, duration timeout, bool restarts) {
  member.match = {};
  if (member.is_present()) return;
  member.away_since = now;
  member.is_returning = restarts;
  if (restarts || member.kept_until == never) member.kept_until = now + timeout;
}

cluster_time takeover_time(const group_member& leader, const group_member& heir, duration timeout) {
  if (leader.is_present() || leader.match != match_id{} || !heir.is_present()) return never;
  return std::max(leader.away_since, heir.arrived) + timeout;
}

}  // namespace greenroom
