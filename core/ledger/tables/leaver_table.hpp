#pragma once

#include <absl/container/inlined_vector.h>
#include <span>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

enum class leaver_id : std::uint64_t {};

/// One player who has left one match, once or more.
struct leaver_record {
  std::string player;
  match_id match{};
  std::uint16_t team = 0;
  bool came_late = false;  ///< To their first seat in it.
  bool is_barred = false;
  cluster_time left_at{};
  cluster_time due = never;  ///< Never, until the match has closed.

  GREENROOM_FIELDS(player, match, team, came_late, is_barred, left_at, due)
};

/// Who has left which match, by player, so that a match with thousands of leavers costs no more to
/// fill than any other. A row is erased when it is due.
class leaver_table : public basic_table<leaver_id, leaver_record> {
public:
  explicit leaver_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each(
        [this](leaver_id id, const auto& kept) { by_player_[kept.player].push_back(id); });
  }

  [[nodiscard]] std::span<const leaver_id> of(std::string_view player) const {
    const auto found = by_player_.empty() ? by_player_.end() : by_player_.find(player);
    return found == by_player_.end() ? std::span<const leaver_id>{} : std::span{found->second};
  }

  /// Null unless the player has left that match.
  [[nodiscard]] const leaver_record* from(match_id match, std::string_view player) const {
    return find(id_of(match, player));
  }

  void add(leaver_record leaver) {
    if (const leaver_id known = id_of(leaver.match, leaver.player); known != leaver_id{}) {
      edit(known).left_at = leaver.left_at;
      return;
    }
    const leaver_id id = unused_id();
    by_player_[leaver.player].push_back(id);
    rows_.insert(id, std::move(leaver));
  }

  void bar(match_id match, std::string_view player) {
    if (const leaver_id id = id_of(match, player); id != leaver_id{}) edit(id).is_barred = true;
  }

  /// The match has closed. The row stays until `remembered_for` has passed since the player left.
  void close(match_id match, std::string_view player, duration remembered_for) {
    const leaver_id id = id_of(match, player);
    if (id != leaver_id{}) set_due(id, edit(id), at(id).left_at + remembered_for);
  }

  void forget(std::string_view player) {
    while (!of(player).empty()) erase(of(player).back());
  }

  void erase(leaver_id id) {
    const auto own = by_player_.find(at(id).player);
    own->second.erase(std::ranges::find(own->second, id));
    if (own->second.empty()) by_player_.erase(own);
    basic_table::erase(id);
  }

  void count(table_counts& counts) const { counts["leavers"] = size(); }

private:
  [[nodiscard]] leaver_id id_of(match_id match, std::string_view player) const {
    for (const leaver_id id : of(player)) {
      if (at(id).match == match) return id;
    }
    return {};
  }

  by_name<absl::InlinedVector<leaver_id, 2>> by_player_;
};

}  // namespace greenroom
