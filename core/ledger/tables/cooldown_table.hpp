#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "messages/rules.hpp"

namespace greenroom {

enum class cooldown_id : std::uint64_t {};

struct cooldown_record {
  std::string player;
  duration length{};  ///< Of the last one. The next is twice that.
  cluster_time until{};
  cluster_time due = never;  ///< When it is forgiven.
  duration set_for{};        ///< The length that an operator last gave it.

  GREENROOM_FIELDS(player, length, until, due, since<2>(set_for))
};

/// The players who have lately declined or left a match. A row is erased when it is due.
class cooldown_table : public basic_table<cooldown_id, cooldown_record> {
public:
  explicit cooldown_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](cooldown_id id, const auto& kept) { by_player_[kept.player] = id; });
  }

  /// Starts the player's next cooldown, and returns its length.
  duration start(std::string_view player, const cooldown_rules& rules, cluster_time now) {
    const cooldown_id id = row_for(player);
    cooldown_record& cooldown = edit(id);
    cooldown.length = std::min(std::max(rules.start, 2 * cooldown.length), rules.max);
    cooldown.until = std::max(cooldown.until, now + cooldown.length);
    set_due(id, cooldown, cooldown.until + rules.forget_after);
    return cooldown.length;
  }

  /// An operator's, which does not make the next one longer.
  void set(std::string_view player, duration length, cluster_time now) {
    const cluster_time until = now + length;
    const cooldown_id id = row_for(player);
    cooldown_record& cooldown = edit(id);
    cooldown.until = until;
    cooldown.set_for = length;
    set_due(id, cooldown, cooldown.due == never ? until : std::max(cooldown.due, until));
  }

  /// Whether an operator has set one of that length since then.
  [[nodiscard]] bool has_just_been_set(std::string_view player, duration length,
                                       cluster_time since) const {
    const auto found = by_player_.find(player);
    if (found == by_player_.end()) return false;
    const cooldown_record& cooldown = at(found->second);
    return cooldown.set_for == length && cooldown.until - length > since;
  }

  void lift(std::string_view player) {
    if (const auto found = by_player_.find(player); found != by_player_.end()) erase(found->second);
  }

  /// Empty if the player may queue.
  [[nodiscard]] std::optional<duration> left_for(std::string_view player, cluster_time now) const {
    const auto found = by_player_.empty() ? by_player_.end() : by_player_.find(player);
    if (found == by_player_.end() || at(found->second).until <= now) return std::nullopt;
    return at(found->second).until - now;
  }

  void erase(cooldown_id id) {
    by_player_.erase(at(id).player);
    basic_table::erase(id);
  }

  void count(table_counts& counts) const { counts["cooldowns"] = size(); }

private:
  cooldown_id row_for(std::string_view player) {
    cooldown_id& id = by_player_[player];
    if (id == cooldown_id{}) rows_.insert(id = unused_id(), {.player = std::string{player}});
    return id;
  }

  by_name<cooldown_id> by_player_;
};

}  // namespace greenroom
