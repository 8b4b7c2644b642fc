#pragma once

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "messages/operators.hpp"

namespace greenroom {

enum class ban_id : std::uint64_t {};

struct ban_record {
  std::string player;
  ban_terms terms;
  cluster_time since{};
  cluster_time due = never;

  [[nodiscard]] bool covers(std::string_view mode) const {
    return terms.modes.empty() || std::ranges::count(terms.modes, mode) > 0;
  }
  GREENROOM_FIELDS(player, terms, since, due)
};

/// A player has at most one ban. A row is erased when it is due.
class ban_table : public basic_table<ban_id, ban_record> {
public:
  explicit ban_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](ban_id id, const auto& kept) { by_player_[kept.player] = id; });
  }

  /// Null if there is none.
  [[nodiscard]] const ban_record* of(std::string_view player) const {
    const auto found = by_player_.empty() ? by_player_.end() : by_player_.find(player);
    return found == by_player_.end() ? nullptr : &at(found->second);
  }

  [[nodiscard]] bool keeps_out(std::string_view player, std::string_view mode) const {
    const ban_record* ban = of(player);
    return ban != nullptr && ban->covers(mode);
  }

  const ban_record& impose(const std::string& player, const ban_terms& terms, cluster_time now) {
    lift(player);
    const ban_id id = by_player_[player] = unused_id();
    ban_record& ban = rows_.insert(id, {player, terms, now});
    if (terms.length > duration::zero()) set_due(id, ban, now + terms.length);
    return ban;
  }

  /// False if there was none.
  bool lift(std::string_view player) {
    const auto found = by_player_.find(player);
    if (found == by_player_.end()) return false;
    erase(found->second);
    return true;
  }

  void erase(ban_id id) {
    by_player_.erase(at(id).player);
    basic_table::erase(id);
  }

  /// They are left out, like ratings, because they may stay for good.
  static void count(table_counts& /*counts*/) {}

private:
  by_name<ban_id> by_player_;
};

}  // namespace greenroom
