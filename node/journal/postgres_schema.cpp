#include "node/journal/postgres_schema.hpp"

#include <fmt/format.h>

namespace greenroom {
namespace {

std::string_view name_of(schema_tenant tenant) {
  return tenant == schema_tenant::journal ? "journal" : "history";
}

/// As SQL. A studio may have a table of the same name, so this goes by one of its columns.
std::string is_there(const std::string& schema, schema_tenant tenant) {
  return fmt::format(
      "EXISTS (SELECT FROM information_schema.columns "
      "WHERE table_schema = '{}' AND table_name = '{}' AND column_name = '{}')",
      schema, name_of(tenant), tenant == schema_tenant::journal ? "lost_batch" : "written_term");
}

}  // namespace

void create_tables(postgres_connection& server, const std::string& schema, schema_tenant tenant,
                   const std::string& creation) {
  const schema_tenant other =
      tenant == schema_tenant::journal ? schema_tenant::history : schema_tenant::journal;
  server.run(fmt::format(R"(DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('greenroom'), hashtext('{0}'));
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '{0}') THEN CREATE SCHEMA "{0}"; END IF;
    IF {1} OR (EXISTS (SELECT FROM pg_tables WHERE schemaname = '{0}') AND NOT {2}) THEN RETURN; END IF;
    {3} END $$)",
                         schema, is_there(schema, tenant), is_there(schema, other), creation));
}

std::uint64_t layout_in(postgres_connection& server, const std::string& schema,
                        schema_tenant tenant) {
  if (server.run("SELECT " + is_there(schema, tenant)).number(0, 0) == 0) {
    server.fail(
        fmt::format("the schema is not a Greenroom {}, or is another user's, and was left as it "
                    "is; name another with ?schema=",
                    name_of(tenant)));
  }
  return server.run(fmt::format(R"(SELECT max(layout) FROM "{}".{})", schema, name_of(tenant)))
      .number(0, 0);
}

}  // namespace greenroom
