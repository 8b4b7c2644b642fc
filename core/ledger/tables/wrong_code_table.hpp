#pragma once

#include <string>

#include "core/by_name.hpp"
#include "core/ledger/older_formats.hpp"
#include "core/ledger/tables/basic_table.hpp"

namespace greenroom {

enum class guess_id : std::uint64_t {};

/// A wrong code, for as long as it counts against the limits on guessing.
struct guess_record {
  std::string player;
  cluster_time due = never;
  std::string short_code;  ///< Empty unless it counts against the cluster's limit.

  GREENROOM_FIELDS(player, due, since<2>(short_code))
};

/// The wrong share codes that count against the limits on guessing. A row is erased when it is due.
class wrong_code_table : public basic_table<guess_id, guess_record> {
public:
  /// With this many, every code is refused.
  static constexpr std::size_t most_kept = 2'000'000;

  explicit wrong_code_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](guess_id, const guess_record& guess) { index(guess); });
  }

  /// `short_code` is the code if it is one that a hall of short codes could have, and else empty.
  [[nodiscard]] bool allows_try(const std::string& player, const std::string& short_code,
                                const guess_limits& limits, format_number format) const {
    const auto own = by_player_.find(player);
    if (own != by_player_.end() && own->second >= limits.per_player) return false;
    if (older_formats::limits_all_codes_together(format)) return size() < limits.per_cluster;
    return size() < most_kept && (short_code.empty() || by_short_code_.size() < limits.per_cluster);
  }

  /// True if it is a short code that nobody has tried lately.
  bool add(const std::string& player, const std::string& short_code, cluster_time due,
           format_number format) {
    const bool is_short = !short_code.empty() && !older_formats::limits_all_codes_together(format);
    const bool is_new = is_short && !by_short_code_.contains(short_code);
    const guess_id id = unused_id();
    guess_record& guess =
        rows_.insert(id, {.player = player, .short_code = is_short ? short_code : ""});
    set_due(id, guess, due);
    index(guess);
    return is_new;
  }

  void erase(guess_id id) {
    const guess_record& guess = at(id);
    if (--by_player_.at(guess.player) == 0) by_player_.erase(guess.player);
    if (!guess.short_code.empty() && --by_short_code_.at(guess.short_code) == 0) {
      by_short_code_.erase(guess.short_code);
    }
    basic_table::erase(id);
  }

  void count(table_counts& counts) const {
    counts.insert({{"wrong_codes", size()},
                   {"short_codes_tried", by_short_code_.size()},
                   {"guessers", by_player_.size()}});
  }

private:
  void index(const guess_record& guess) {
    ++by_player_[guess.player];
    if (!guess.short_code.empty()) ++by_short_code_[guess.short_code];
  }

  by_name<std::uint32_t> by_player_;
  by_name<std::uint32_t> by_short_code_;
};

}  // namespace greenroom
