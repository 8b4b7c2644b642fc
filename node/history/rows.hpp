#pragma once

// From the ledger's views to history's rows, and back.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/ports/history_store.hpp"
#include "node/history/sql_database.hpp"

namespace greenroom {

/// Events and tickets are numbered through all runs: the run is in the bits above the ledger's
/// number.
class run_numbers {
public:
  explicit run_numbers(std::uint32_t run) : base_{std::uint64_t{run} << own_bits} {}

  [[nodiscard]] static std::uint32_t run_of(std::uint64_t key) {
    return static_cast<std::uint32_t>(key >> own_bits);
  }
  template <class Id>
  [[nodiscard]] static Id id_in(std::uint64_t key) {
    return Id{key & most};
  }

  /// An id beyond all gives the run's last key.
  [[nodiscard]] std::int64_t key_of(auto id) const {
    return static_cast<std::int64_t>(base_ | std::min(number_of(id), most));
  }

private:
  static constexpr int own_bits = 44;
  static constexpr std::uint64_t most = (std::uint64_t{1} << own_bits) - 1;

  std::uint64_t base_;
};

/// A number of any type and sign, as SQL has it.
[[nodiscard]] constexpr std::int64_t sql_number(auto number) {
  return static_cast<std::int64_t>(number);
}

// The columns `packed`. Those that read throw `decode_error`.

[[nodiscard]] std::string pack_event(const event_view& event);
/// Without the event's ticket or match. The row has `event_columns`.
[[nodiscard]] event_view unpack_event(const sql_row& row);
inline constexpr std::string_view event_columns =
    "events.event, events.at, events.ticket, events.match_id, events.player_id, events.term, "
    "events.packed";

[[nodiscard]] std::string pack_ticket(const ticket_view& ticket);
/// Without its serial, its date and its match.
[[nodiscard]] ticket_view unpack_ticket(std::string_view packed);

/// A match, less its tickets and its ending.
struct packed_match {
  std::shared_ptr<lineup> players;
  std::vector<departure> departed;
  std::shared_ptr<game_server> server;
  std::optional<bool> backfill;
  std::vector<erased_seat> erased;

  GREENROOM_FIELDS(players, departed, server, backfill, erased)
};
[[nodiscard]] std::string pack_match(const packed_match& match);
[[nodiscard]] std::string packed_form_of(const history_match& given);
[[nodiscard]] packed_match unpack_match(std::string_view packed);

[[nodiscard]] std::string pack_ending(const match_ending& ending);
[[nodiscard]] match_ending unpack_ending(std::string_view packed);
/// As the column `data` has it.
[[nodiscard]] sql_value data_of(const match_result& result);

/// What a page adds to history.
struct page_rows {
  std::vector<sql_change> changes;
  history_position reached;
};
[[nodiscard]] page_rows rows_of_page(const history_page& page, const history_position& from);

/// What a match's ending changes, if it has come since the ledger forgot the match.
[[nodiscard]] std::vector<sql_change> rows_of_late_result(const history_match& match,
                                                          run_numbers run);
/// What a result's row counts towards history's size.
[[nodiscard]] std::uint64_t bytes_of(const match_result& result);

}  // namespace greenroom
