#pragma once

#include <map>
#include <set>
#include <string>

#include "node/history/rows.hpp"

namespace greenroom {

/// History's one row about itself.
struct history_header {
  history_position position;
  feed_cursor oldest;  ///< All that follows it is still there.
  std::uint32_t oldest_run = 0;
  std::uint64_t bytes_dropped = 0;
};

[[nodiscard]] history_header read_header(sql_database& database);

/// Changes `assignments` in that row, whose values begin with $3, unless history has moved on from
/// there.
[[nodiscard]] sql_statement while_still_at(const history_position& position,
                                           std::string_view assignments,
                                           const std::vector<sql_value>& values = {});

/// Throws if the guard changes nothing, which means that another node has written meanwhile.
void change_as_writer(sql_database& database, const sql_statement& guard,
                      std::span<const sql_change> changes = {});

struct loaded_match : history_match {
  std::uint64_t last_event = 0;  ///< As a key.
  std::string packed;

  [[nodiscard]] run_numbers run() const { return run_numbers{run_numbers::run_of(last_event)}; }
};

/// Tickets by key, and matches by id. One that has been pruned, wholly or in part, is left out.
struct loaded_rows {
  std::map<std::uint64_t, ticket_view> tickets;
  std::map<std::string, loaded_match, std::less<>> matches;
};

/// Also loads the tickets' matches, and the matches' tickets.
[[nodiscard]] loaded_rows load_rows(sql_database& database, const std::set<std::uint64_t>& tickets,
                                    std::set<std::string> matches);

}  // namespace greenroom
