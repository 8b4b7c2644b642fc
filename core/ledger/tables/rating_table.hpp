#pragma once

#include <algorithm>
#include <string>
#include <tuple>

#include <absl/container/inlined_vector.h>

#include "core/ledger/tables/basic_table.hpp"
#include "core/ledger/tables/name_index.hpp"
#include "messages/views.hpp"

namespace greenroom {

enum class rating_id : std::uint64_t {};

/// The one kind of record that never expires.
struct rating_record {
  std::string mode;
  std::string player;
  skill is;
  calendar_time rated{};  ///< When it was last true. Zero for one that is older than the calendar.

  [[nodiscard]] static bool is_settled() { return true; }

  GREENROOM_FIELDS(mode, player, is, since<2>(rated))
};

/// Each player's rating in each mode that keeps them.
class rating_table : public basic_table<rating_id, rating_record> {
public:
  using id_list = absl::InlinedVector<rating_id, 4>;

  explicit rating_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](auto id, const auto& kept) { by_player_.add(kept.player, id); });
  }

  /// Null if there is none.
  [[nodiscard]] const rating_record* of(std::string_view player, const std::string& mode) const {
    const rating_id id = id_of(player, mode);
    return id == rating_id{} ? nullptr : &at(id);
  }

  /// One for each mode in which the player has a rating, oldest first.
  [[nodiscard]] id_list ids_of(std::string_view player) const {
    id_list ids;
    std::ignore = by_player_.find(player, [&](rating_id id) {
      if (at(id).player == player && std::ranges::count(ids, id) == 0) ids.push_back(id);
      return false;
    });
    std::ranges::sort(ids);
    return ids;
  }

  void store(std::string_view player, const std::string& mode, const skill& is,
             calendar_time today) {
    if (const rating_id known = id_of(player, mode); known != rating_id{}) {
      rating_record& kept = edit(known);
      kept.is = is;
      kept.rated = today;
      return;
    }
    const rating_id id = unused_id();
    rows_.insert(id, {mode, std::string{player}, is, today});
    by_player_.add(player, id);
  }

  void forget(std::string_view player) {
    for (const rating_id id : ids_of(player)) {
      by_player_.erase(player, id);
      erase(id);
    }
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
  [[nodiscard]] rating_id id_of(std::string_view player, const std::string& mode) const {
    return by_player_.find(player, [&](rating_id id) {
      const rating_record& kept = at(id);
      return kept.mode == mode && kept.player == player;
    });
  }

  name_index<rating_id> by_player_;
};

}  // namespace greenroom
