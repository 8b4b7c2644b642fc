#pragma once

#include <filesystem>
#include <memory>

#include "node/history/sql_database.hpp"
#include "node/journal/postgres_address.hpp"

namespace greenroom {

// Neither touches its store before the first call. The schema outlives the connection.
[[nodiscard]] std::unique_ptr<sql_database> sqlite_database_at(const std::filesystem::path& file,
                                                               const sql_schema& schema);
[[nodiscard]] std::unique_ptr<sql_database> postgres_database_at(const postgres_address& address,
                                                                 const sql_schema& schema);

}  // namespace greenroom
