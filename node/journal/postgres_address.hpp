#pragma once

#include "node/journal/open_journal.hpp"
#include "node/journal/postgres_connection.hpp"

namespace greenroom {

/// Where a journal or a history is in PostgreSQL, and how to get there.
struct postgres_address {
  postgres_settings settings;
  std::string schema = "greenroom";              ///< It needs no escaping inside any quotes.
  std::uint64_t quota = std::uint64_t{8} << 30;  ///< In bytes.

  /// The hosts, the database and the schema, and nothing that is secret.
  [[nodiscard]] std::string name() const;
};

/// Reads a libpq URL, which may also have the parameters `schema` and `quota_mib`. `rest` follows
/// its two slashes. Throws `input_error`, which names the flag and quotes no part of the URL.
[[nodiscard]] postgres_address read_postgres_address(std::string_view rest,
                                                     const journal_options& options,
                                                     std::string_view flag = "--journal");

}  // namespace greenroom
