#pragma once

#include "node/journal/postgres_connection.hpp"

namespace greenroom {

/// What Greenroom keeps in a schema. The two may share one, and each has a table of its own name.
enum class schema_tenant : std::uint8_t { journal, history };

/// Makes the schema if there is none, and runs `creation` unless the tenant is there already. A
/// schema whose tables are all somebody else's is left as it is.
void create_tables(postgres_connection& server, const std::string& schema, schema_tenant tenant,
                   const std::string& creation);

/// The layout of the tenant's tables. Throws `journal_error` if the schema does not have them.
[[nodiscard]] std::uint64_t layout_in(postgres_connection& server, const std::string& schema,
                                      schema_tenant tenant);

}  // namespace greenroom
