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

  GREENROOM_FIELDS(player, length, until, due)
};

/// The players who have lately declined a match. A row is erased when it is due.
class cooldown_table : public basic_table<cooldown_id, cooldown_record> {
public:
  explicit cooldown_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](cooldown_id id, const auto& kept) { by_player_[kept.player] = id; });
  }

  /// Starts the player's next cooldown, and returns its length.
  duration start(std::string_view player, const cooldown_rules& rules, cluster_time now) {
    cooldown_id& id = by_player_[player];
    if (id == cooldown_id{}) {
      id = unused_id();
      rows_.insert(id, {.player = std::string{player}});
    }
    cooldown_record& cooldown = edit(id);
    cooldown.length = std::min(std::max(rules.start, 2 * cooldown.length), rules.max);
    cooldown.until = now + cooldown.length;
    set_due(id, cooldown, cooldown.until + rules.forget_after);
    return cooldown.length;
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
  by_name<cooldown_id> by_player_;
};

}  // namespace greenroom
