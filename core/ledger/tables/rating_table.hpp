#pragma once

#include <map>
#include <span>
#include <string>

#include <absl/container/inlined_vector.h>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "messages/views.hpp"

namespace greenroom {

enum class rating_id : std::uint64_t {};

/// The one kind of record that never expires.
struct rating_record {
  std::string mode;
  std::string player;
  skill is;
  calendar_time rated{};  ///< When it was last true. Zero for one that is older than the calendar.

  GREENROOM_FIELDS(mode, player, is, since<2>(rated))
};

/// Each player's rating in each mode that keeps them.
class rating_table : public basic_table<rating_id, rating_record> {
public:
  explicit rating_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](auto id, const auto& kept) { by_player_[kept.player].push_back(id); });
  }

  /// Null if there is none.
  [[nodiscard]] const rating_record* of(std::string_view player, const std::string& mode) const {
    for (const rating_id id : ids_of(player)) {
      if (const rating_record& kept = at(id); kept.mode == mode) return &kept;
    }
    return nullptr;
  }

  /// One for each mode in which the player has a rating.
  [[nodiscard]] std::span<const rating_id> ids_of(std::string_view player) const {
    const auto found = by_player_.find(player);
    return found == by_player_.end() ? std::span<const rating_id>{} : std::span{found->second};
  }

  void store(std::string_view player, const std::string& mode, const skill& is,
             calendar_time today) {
    id_list& ids = by_player_[player];
    for (const rating_id id : ids) {
      if (at(id).mode != mode) continue;
      edit(id).is = is;
      edit(id).rated = today;
      return;
    }
    ids.push_back(unused_id());
    rows_.insert(ids.back(), {mode, std::string{player}, is, today});
  }

  void forget(std::string_view player) {
    for (const rating_id id : ids_of(player)) erase(id);
    by_player_.erase(player);
  }

  /// The work is in proportion to `limit`, however few of the ratings are that mode's.
  [[nodiscard]] ratings_view page(const std::string& mode, std::uint64_t after, std::size_t limit,
                                  const auto& skill_in) const {
    constexpr std::size_t looks_per_rating = 16;
    ratings_view found;
    std::size_t looks = 0;
    for (auto id = rows_.after(rating_id{after}); id; id = rows_.after(*id), ++looks) {
      if (found.players.size() == limit || looks == limit * looks_per_rating) {
        found.next = after;
        break;
      }
      after = number_of(*id);
      const rating_record& kept = at(*id);
      if (kept.mode == mode) found.players.push_back({kept.player, skill_in(kept)});
    }
    return found;
  }

  /// They are left out, because the counts show what is still to be cleared away.
  static void count(table_counts& /*counts*/) {}

private:
  using id_list = absl::InlinedVector<rating_id, 2>;

  by_name<id_list> by_player_;
};

}  // namespace greenroom
