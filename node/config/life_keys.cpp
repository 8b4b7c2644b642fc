#include <algorithm>

#include "node/config/mode_keys.hpp"

namespace greenroom {
namespace {

cooldown_rules read_cooldown(const setting& value) {
  cooldown_rules rules;
  if (value.is_turned_off()) return {.start = 0ms, .max = 0ms};
  if (!value.is_table()) {
    rules.start = value.span();
    rules.max = std::max(rules.start, rules.max);
    return rules;
  }
  const setting* start = value.find("start");
  const setting* max = value.find("max");
  if (const setting* forget = value.find("forget_after")) rules.forget_after = forget->span();
  value.reject_unknown_keys();

  if (start != nullptr) rules.start = start->span();
  if (max != nullptr) rules.max = max->span();
  if (start == nullptr) rules.start = std::min(rules.start, rules.max);
  if (max == nullptr) rules.max = std::max(rules.start, rules.max);
  if (rules.start > rules.max) value.reject("start is above max");
  return rules;
}

}  // namespace

void read_life_keys(const setting& table, mode_rules& mode) {
  if (const setting* check = table.find("ready_check")) {
    mode.ready_check = check->is_turned_off() ? 0ms : check->span();
  }
  if (const setting* cooldown = table.find("cooldown")) mode.cooldown = read_cooldown(*cooldown);
  if (const setting* allocator = table.find("allocator")) read_allocators(*allocator, mode);
  if (const setting* backfill = table.find("backfill")) {
    mode.backfill = backfill->flag();
    if (mode.backfill && mode.kind == mode_kind::hall) {
      backfill->reject("a hall mode has no backfill: a hall takes players only before it starts");
    }
  }
  if (const setting* system = table.find("ratings"); system && !system->is_turned_off()) {
    mode.ratings =
        static_cast<rating_system>(system->one_of({"none", "elo", "glicko2", "openskill"}));
  }
  if (const setting* timeout = table.find("match_timeout")) mode.match_timeout = timeout->span(1ms);
}

}  // namespace greenroom
