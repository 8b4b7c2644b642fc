#pragma once

// History's tables. docs/history.md describes them for the studio's own queries.
//
// A column `packed` has what Greenroom needs to show the thing again exactly, and is for it alone.
// A change to any of this is a new layout, and needs a migration.

#include <array>

#include "node/history/sql_database.hpp"

namespace greenroom::history_tables {

using enum sql_type;

/// Its one row says how far history has come, and where the feed can be read from.
inline constexpr auto history_columns = std::to_array<sql_column>({{"layout", integer},
                                                                   {"cluster_id", integer},
                                                                   {"written", integer},
                                                                   {"written_term", integer},
                                                                   {"oldest", integer},
                                                                   {"oldest_term", integer},
                                                                   {"bytes_ever", integer},
                                                                   {"bytes_dropped", integer},
                                                                   {"lost_events", integer}});
inline constexpr sql_table history{"history", history_columns};

inline constexpr auto event_columns = std::to_array<sql_column>({{"event", integer},
                                                                 {"at", sql_type::time},
                                                                 {"type", text},
                                                                 {"ticket", integer},
                                                                 {"match_id", text},
                                                                 {"player_id", text},
                                                                 {"term", integer},
                                                                 {"bytes_ever", integer},
                                                                 {"packed", blob}});
inline constexpr sql_table events{"events", event_columns, 1, event_columns.size()};

inline constexpr auto act_columns = std::to_array<sql_column>({{"event", integer},
                                                               {"at", sql_type::time},
                                                               {"type", text},
                                                               {"done_by", text},
                                                               {"player_id", text},
                                                               {"ticket", integer},
                                                               {"match_id", text},
                                                               {"modes", json},
                                                               {"region", text},
                                                               {"seconds", real},
                                                               {"message", text}});
inline constexpr sql_table acts{"acts", act_columns, 1, act_columns.size()};

/// `event` is the last that was lost.
inline constexpr auto gap_columns = std::to_array<sql_column>({{"event", integer},
                                                               {"lost_events", integer},
                                                               {"ended_at", sql_type::time},
                                                               {"term", integer}});
inline constexpr sql_table gaps{"gaps", gap_columns, 1, gap_columns.size()};

/// Where a restored journal's feed left the one before it. `event` is a key of the new run.
inline constexpr auto fork_columns =
    std::to_array<sql_column>({{"event", integer}, {"term", integer}});
inline constexpr sql_table forks{"forks", fork_columns, 1, fork_columns.size()};

/// A row goes when `last_event` does. `shown_bytes` is what reading it takes, with its match.
inline constexpr auto ticket_columns = std::to_array<sql_column>({{"ticket", integer},
                                                                  {"ticket_id", text},
                                                                  {"created_at", sql_type::time},
                                                                  {"players", integer},
                                                                  {"mode", text},
                                                                  {"region", text},
                                                                  {"state", text},
                                                                  {"reason", text},
                                                                  {"waited", real},
                                                                  {"match_id", text},
                                                                  {"last_event", integer},
                                                                  {"shown_bytes", integer},
                                                                  {"packed", blob}});
inline constexpr sql_table tickets{"tickets", ticket_columns, 1, 4};

inline constexpr auto ticket_player_columns = std::to_array<sql_column>({{"ticket", integer},
                                                                         {"place", integer},
                                                                         {"player_id", text},
                                                                         {"match_id", text},
                                                                         {"team", text},
                                                                         {"role", text},
                                                                         {"idol", text},
                                                                         {"rating", real},
                                                                         {"latency", real},
                                                                         {"came_late", flag},
                                                                         {"has_left", flag},
                                                                         {"rank", integer},
                                                                         {"outcome", text}});
inline constexpr sql_table ticket_players{"ticket_players", ticket_player_columns, 2, 3};

inline constexpr auto match_columns = std::to_array<sql_column>({{"match_id", text},
                                                                 {"started_at", sql_type::time},
                                                                 {"mode", text},
                                                                 {"region", text},
                                                                 {"server_id", text},
                                                                 {"version", integer},
                                                                 {"last_event", integer},
                                                                 {"shown_bytes", integer},
                                                                 {"packed", blob}});
inline constexpr sql_table matches{"matches", match_columns, 1, 5};

inline constexpr auto result_columns = std::to_array<sql_column>({{"match_id", text},
                                                                  {"closed_at", sql_type::time},
                                                                  {"outcome", text},
                                                                  {"late", flag},
                                                                  {"ranks", json},
                                                                  {"data", json},
                                                                  {"packed", blob}});
inline constexpr sql_table results{"results", result_columns};

inline constexpr auto rating_change_columns = std::to_array<sql_column>({{"match_id", text},
                                                                         {"player_id", text},
                                                                         {"at", sql_type::time},
                                                                         {"mode", text},
                                                                         {"rating_before", real},
                                                                         {"rating_after", real}});
inline constexpr sql_table rating_changes{"rating_changes", rating_change_columns, 2,
                                          rating_change_columns.size()};

inline constexpr std::array all{&history,        &events,  &acts,    &gaps,           &tickets,
                                &ticket_players, &matches, &results, &rating_changes, &forks};

inline constexpr auto indexes_and_views = std::to_array<std::string_view>(
    {"INSERT INTO @history VALUES (1, 0, 0, 0, 0, 0, 0, 0, 0)",
     "CREATE INDEX events_by_player ON @events (player_id, event) WHERE player_id IS NOT NULL",
     "CREATE INDEX tickets_by_age ON @tickets (last_event)",
     "CREATE INDEX tickets_by_player ON @ticket_players (player_id, ticket)",
     "CREATE INDEX seats_by_match ON @ticket_players (match_id) WHERE match_id IS NOT NULL",
     "CREATE VIEW @seats AS SELECT * FROM @ticket_players WHERE match_id IS NOT NULL"});

inline constexpr sql_schema schema{1, all, indexes_and_views};

}  // namespace greenroom::history_tables
