#include "node/journal/postgres_journal.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "node/journal/postgres_schema.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::uint64_t postgres_batches_per_delete = 256;
constexpr std::uint64_t postgres_parts_per_delete = 8;
constexpr duration vacuum_patience = 10s;

/// The last batch that is known to have been acknowledged and is gone, or 0. $1 and $2 are the
/// position and the tag that were last seen.
constexpr std::string_view lost_position = R"(
  SELECT greatest(lost_batch, CASE WHEN $1 > (SELECT max(position) FROM @.batches)
      OR EXISTS (SELECT FROM @.batches WHERE position = $1 AND tag <> $2 AND $1 > 0) THEN $1 END) AS lost
  FROM @.journal)";

/// Batches and parts are compressed already. Shrinking a table's file would lock appends out.
constexpr std::string_view postgres_tables = R"(
  CREATE TABLE "{0}".journal (layout bigint NOT NULL, finished_below bigint NOT NULL, lost_batch bigint NOT NULL);
  CREATE TABLE "{0}".batches (position bigint PRIMARY KEY, tag bigint NOT NULL, bytes bytea)
    WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
  CREATE TABLE "{0}".manifests (position bigint PRIMARY KEY, parts bigint NOT NULL);
  CREATE TABLE "{0}".parts (position bigint, part bigint, bytes bytea NOT NULL, PRIMARY KEY (position, part))
    WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
  ALTER TABLE "{0}".batches ALTER bytes SET STORAGE EXTERNAL;
  ALTER TABLE "{0}".parts ALTER bytes SET STORAGE EXTERNAL;
  INSERT INTO "{0}".journal VALUES ({1}, 0, 0);
  INSERT INTO "{0}".batches VALUES (0, 0, NULL);)";

}  // namespace

postgres_journal::postgres_journal(const postgres_address& address, bool is_only_read)
    : server_{address.settings, "journal " + address.name()},
      name_{address.name()},
      schema_{address.schema},
      quota_{address.quota},
      is_only_read_{is_only_read} {}

void postgres_journal::prepare_tables() {
  const std::string tables =
      fmt::format("SELECT FROM information_schema.tables WHERE table_schema = '{}'", schema_);
  if (!is_only_read_) {
    create_tables(server_, schema_, schema_tenant::journal,
                  fmt::format(postgres_tables, schema_, postgres_layout));
  } else if (server_.run(tables).size() == 0) {
    throw input_error{"there is no journal at " + name_};
  }
  const std::uint64_t layout = layout_in(server_, schema_, schema_tenant::journal);
  if (layout > postgres_layout) {
    server_.fail(
        fmt::format("it has layout {}, from a newer Greenroom; this one reads up to layout {}",
                    layout, postgres_layout));
  }
  has_tables_ = true;
}

postgres_rows postgres_journal::run(std::string_view sql,
                                    std::initializer_list<postgres_connection::parameter> values) {
  if (!has_tables_) prepare_tables();
  return server_.run(absl::StrReplaceAll(std::string{sql}, {{"@", '"' + schema_ + '"'}}), values);
}

void postgres_journal::refuse_as_lost(journal_position acknowledged) {
  run(fmt::format("{} UPDATE @.journal SET lost_batch = $1 FROM durable WHERE lost_batch < $1",
                  durably),
      {acknowledged});
  server_.fail(fmt::format(
      "batch {} was acknowledged, and this server has lost it, as after a failover to a replica "
      "that was behind. "
      "Go back to the server that has it, or back this journal up and restore it into a new schema",
      acknowledged));
}

bool postgres_journal::append(journal_position position, std::string_view bytes) {
  if (position == 0) return false;
  // The lock on the batch before keeps a trim from freeing this position meanwhile.
  static const std::string sql = fmt::format(R"({}, checked AS ({}),
    previous AS (SELECT FROM @.batches WHERE position = $3 - 1 FOR KEY SHARE),
    added AS (INSERT INTO @.batches SELECT $3, $4, $5 FROM durable, previous, checked WHERE lost = 0
              ON CONFLICT DO NOTHING RETURNING position)
    SELECT lost, EXISTS (SELECT FROM added) FROM checked)",
                                             durably, lost_position);
  const tagged_position next{position, tags_() >> 1};
  const postgres_rows result =
      run(sql, {last_seen_.position, last_seen_.tag, position, next.tag, bytes});
  if (const journal_position lost = result.number(0, 0); lost > 0) refuse_as_lost(lost);
  const bool is_added = result.number(0, 1) != 0;
  if (is_added) last_seen_ = next;
  return is_added;
}

journal_page postgres_journal::read(journal_position first) {
  static const std::string sql = fmt::format(R"(
    WITH checked AS ({}),
      head AS (SELECT position, tag FROM @.batches ORDER BY position DESC LIMIT 1),
      page AS (SELECT position, bytes, sum(length(bytes)) OVER (ORDER BY position) - length(bytes) AS before
               FROM (SELECT position, bytes FROM @.batches WHERE position >= $3 ORDER BY position LIMIT 1024) AS next)
    SELECT pg_is_in_recovery(), lost, head.position, head.tag, page.position, page.bytes
    FROM checked, head LEFT JOIN page ON before < (4 << 20) ORDER BY page.position)",
                                             lost_position);
  const postgres_rows rows = run(sql, {last_seen_.position, last_seen_.tag, first});
  if (rows.size() == 0) server_.fail("it is damaged: the head is missing");
  if (rows.number(0, 0) != 0) server_.fail("this server is a standby, which may be behind");
  journal_page page{.head = rows.number(0, 2)};
  // A node asks for the batch after the last that it has, which may have come over a link.
  const journal_position lost = std::max(rows.number(0, 1), first > page.head + 1 ? first - 1 : 0);
  if (lost > 0 && !is_only_read_) refuse_as_lost(lost);
  last_seen_ = {page.head, rows.number(0, 3)};
  for (int row = 0; row < rows.size() && !rows.is_null(row, 5) &&
                    rows.number(row, 4) == first + page.batches.size();
       ++row) {
    page.batches.emplace_back(rows.bytes(row, 5));
  }
  return page;
}

void postgres_journal::save_part(journal_position snapshot, std::uint32_t part,
                                 std::string_view bytes) {
  run(fmt::format("{} INSERT INTO @.parts SELECT $1, $2, $3 FROM durable "
                  "ON CONFLICT (position, part) DO UPDATE SET bytes = excluded.bytes",
                  durably),
      {snapshot, std::uint64_t{part}, bytes});
}

bool postgres_journal::save_manifest(const snapshot_manifest& manifest) {
  // The lock orders this against `drop_unfinished`.
  return run(fmt::format(R"({},
    allowed AS (SELECT FROM @.journal WHERE finished_below <= $1 FOR SHARE),
    added AS (INSERT INTO @.manifests SELECT $1, $2 FROM durable, allowed
              WHERE $2 = (SELECT count(*) FROM @.parts WHERE position = $1 AND part < $2)
              ON CONFLICT (position) DO UPDATE SET parts = excluded.parts RETURNING position)
    SELECT FROM added UNION ALL SELECT FROM @.manifests WHERE position = $1 AND parts = $2)",
                         durably),
             {manifest.position, std::uint64_t{manifest.parts}})
             .size() > 0;
}

void postgres_journal::delete_in_slices(std::string_view sql, journal_position below,
                                        std::uint64_t slice) {
  const std::string counted =
      fmt::format("{}, gone AS ({} RETURNING 1) SELECT count(*) FROM gone", durably, sql);
  while (run(counted, {below, slice}).number(0, 0) == slice) {
  }
}

void postgres_journal::drop_unfinished(journal_position position) {
  run(fmt::format(
          "{} UPDATE @.journal SET finished_below = $1 FROM durable WHERE finished_below < $1",
          durably),
      {position});
  delete_in_slices(R"(DELETE FROM @.parts USING durable WHERE (position, part) IN (
    SELECT position, part FROM @.parts WHERE position < $1 AND position NOT IN (SELECT position FROM @.manifests) LIMIT $2))",
                   position, postgres_parts_per_delete);
}

std::vector<snapshot_manifest> postgres_journal::manifests() {
  const postgres_rows rows = run("SELECT position, parts FROM @.manifests ORDER BY position");
  std::vector<snapshot_manifest> found;
  found.reserve(rows.size());
  for (int row = 0; row < rows.size(); ++row)
    found.push_back({rows.number(row, 0), static_cast<std::uint32_t>(rows.number(row, 1))});
  return found;
}

std::optional<std::string> postgres_journal::load_part(journal_position snapshot,
                                                       std::uint32_t part) {
  const postgres_rows rows = run("SELECT bytes FROM @.parts WHERE position = $1 AND part = $2",
                                 {snapshot, std::uint64_t{part}});
  if (rows.size() == 0) return std::nullopt;
  return std::string{rows.bytes(0, 0)};
}

void postgres_journal::trim(journal_position position) {
  run(fmt::format("{} DELETE FROM @.manifests USING durable WHERE position < $1", durably),
      {position});
  drop_unfinished(position);
  delete_in_slices(R"(DELETE FROM @.batches USING durable WHERE position IN (
    SELECT position FROM @.batches WHERE position < least($1, (SELECT max(position) FROM @.batches)) ORDER BY position LIMIT $2))",
                   position, postgres_batches_per_delete);
  run(fmt::format("{} UPDATE @.batches SET bytes = NULL FROM durable WHERE position < $1 AND bytes "
                  "IS NOT NULL",
                  durably),
      {position});
  // Autovacuum comes by once a minute at best, which under load is many snapshots' worth.
  server_.run(fmt::format(R"(VACUUM (SKIP_LOCKED) "{0}".batches, "{0}".parts)", schema_), {},
              vacuum_patience);
}

journal_space postgres_journal::space() {
  const postgres_rows held = run(R"(SELECT coalesce(sum(size), 0)::bigint FROM (
    SELECT length(bytes) AS size FROM @.batches UNION ALL SELECT length(bytes) FROM @.parts) AS sizes)");
  return {.used = held.number(0, 0), .limit = quota_};
}

}  // namespace greenroom
