#pragma once

// Each function reads one family of keys from a `[modes.NAME]` table, over the defaults in `mode`.

#include "messages/rules.hpp"
#include "node/config/setting.hpp"

namespace greenroom {

/// The most that a rating, a ping or an attribute's distance can be configured as.
inline constexpr double largest_bound = 1e12;

/// A number, for a fixed bound, or `{ start, step, every, max }`. Keys that the table leaves out
/// come from `defaults`; without those, only `every` may be left out.
[[nodiscard]] widening read_widening(const setting& value, const std::optional<widening>& defaults);

/// `teams`, `team_size`, `roles`, and the limits on how teams may differ.
void read_team_keys(const setting& table, mode_rules& mode);

/// The keys of `kind = "hall"`. Gives the mode one team, of the hall's size.
void read_hall_keys(const setting& table, mode_rules& mode);

/// `ready_check`, `cooldown`, `allocator`, `backfill`, `ratings` and `match_timeout`. Needs the
/// kind and the regions.
void read_life_keys(const setting& table, mode_rules& mode);

/// The value of `allocator`: keys for every region, and under a region's name those that differ.
void read_allocators(const setting& table, mode_rules& mode);

/// The top-level `wrong_codes`.
[[nodiscard]] guess_limits read_guess_limits(const setting& table);

/// `same`, `overlap`, `distinct`, `bands`, `distance`, `crossplay` and `counts`. Needs the teams.
void read_attribute_keys(const setting& table, mode_rules& mode);

}  // namespace greenroom
