#pragma once

// The readers of those values of `keys.cpp` that are more than a number or a name.

#include <optional>

#include "node/config/printed_keys.hpp"

namespace greenroom {

/// The most that a rating, a ping or an attribute's distance can be configured as.
inline constexpr double largest_bound = 1e12;
inline constexpr std::size_t most_steps = 32;
inline constexpr std::size_t most_counts = 16;
inline constexpr std::size_t most_comparisons = 64;

/// A number, for a fixed bound, or `{ start, step, every, max, steps, lapses_after, by }`. What an
/// even widening leaves out comes from `defaults`; without those, only `every` may be left out.
[[nodiscard]] widening read_widening(const setting& value, const std::optional<widening>& defaults);
[[nodiscard]] widening read_bound(const setting& value);
[[nodiscard]] player_bound read_player_bound(const setting& value);
/// A team's `min` as a table, `{ start, steps, by }`: how many seats of `most` may stay empty.
[[nodiscard]] widening read_falling_size(const setting& table, std::uint16_t lowest, int most);
/// The keys `lapses_after` and `by` of a rule's table.
[[nodiscard]] std::optional<lapse> read_lapse(const setting& table);

[[nodiscard]] std::map<std::string, declared_attribute> read_declarations(const setting& table);
[[nodiscard]] value_filters read_filters(const setting& table);
/// Whether the filter plainly takes no value.
[[nodiscard]] bool is_impossible(const value_filter& filter);
[[nodiscard]] std::vector<named_rule> read_named_rules(const setting& list);
[[nodiscard]] std::vector<shared_values_rule> read_overlap(const setting& list);
[[nodiscard]] band_rule read_bands(const setting& value);
[[nodiscard]] std::optional<crossplay_rule> read_crossplay(const setting& value);
[[nodiscard]] preference_weights read_preferences(const setting& table);
[[nodiscard]] cooldown_rules read_cooldown(const setting& value);
[[nodiscard]] guess_limits read_guess_limits(const setting& table);
[[nodiscard]] party_rules read_party_rules(const setting& table);

// These are held against the keys that the mode has been given before them.
void read_regions(const setting& list, mode_rules& mode);
void read_bots(const setting& table, mode_rules& mode);
void read_counts(const setting& list, mode_rules& mode);
void read_distinct(const setting& list, mode_rules& mode);
void read_comparisons(const setting& list, mode_rules& mode);
/// Rejects `place` if the mode declares that attribute as something else.
void require_number_type(const setting& place, const std::string& name, const mode_rules& mode);

void read_party(const setting& table, mode_rules& mode);
void print_party(const mode_rules& mode, printed_keys& out);
void read_rematch(const setting& value, mode_rules& mode);
void print_rematch(const mode_rules& mode, printed_keys& out);

/// `teams`, `team_size` and `roles`; or a hall mode's `teams`, or its `size`, which gives it one.
void read_teams(const setting& table, mode_rules& mode);
void read_spectators(const setting& value, mode_rules& mode);
[[nodiscard]] const team_rules& read_team_name(const setting& value, const mode_rules& mode);
/// Gives each range of sizes that has no `after` its default, which depends on other keys.
void settle_gathering(mode_rules& mode);
void print_teams(const mode_rules& mode, printed_keys& out);

/// The value of `allocator`: keys for every region, and under a region's name those that differ.
void read_allocators(const setting& table, mode_rules& mode);
void print_allocators(const mode_rules& mode, printed_keys& out);

}  // namespace greenroom
