#include "node/journal/sqlite_journal.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include <fmt/format.h>
#include <sqlite3.h>

#include "messages/time.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

using file_access = sqlite_connection::transaction::access;

constexpr std::uint64_t greenroom_application_id = 0x47524E52;  // "GRNR"

constexpr std::uint64_t sqlite_page_batches = 1024;
constexpr std::size_t sqlite_page_bytes = std::size_t{4} << 20;
constexpr std::uint64_t batches_per_delete = 256;
constexpr std::uint64_t parts_per_delete = 8;
constexpr std::uint64_t idle_log_bytes = std::uint64_t{8} << 20;

/// Long enough for an append that is polling for the lock to get it.
constexpr auto turn_for_appends = 1ms;
constexpr auto opening_patience = 10s;

/// Absolute, so that SQLite reads no special meaning into it, as it would into ":memory:".
std::filesystem::path usable_path(const std::filesystem::path& file, bool must_exist) {
  std::filesystem::path path = std::filesystem::absolute(file);
  if (std::filesystem::is_directory(path)) {
    throw input_error{fmt::format("journal sqlite:{} is a folder; name a file", path.string())};
  }
  if (!std::filesystem::is_directory(path.parent_path())) {
    throw input_error{fmt::format("journal sqlite:{}: the folder {} does not exist", path.string(),
                                  path.parent_path().string())};
  }
  if (must_exist && (!std::filesystem::exists(path) || std::filesystem::is_empty(path))) {
    throw input_error{fmt::format("there is no journal at sqlite:{}", path.string())};
  }
  return path;
}

input_error foreign_file(const std::filesystem::path& file) {
  return input_error{fmt::format(
      "journal sqlite:{} is not a Greenroom journal, and was left as it is", file.string())};
}

}  // namespace

sqlite_journal::sqlite_journal(const std::filesystem::path& file, bool must_exist)
    : database_{usable_path(file, must_exist)} {
  // Where two connections switch a new file to WAL at once, SQLite fails one without waiting.
  const auto deadline = std::chrono::steady_clock::now() + opening_patience;
  for (;;) {
    try {
      prepare_file(file);
      return;
    } catch (const sqlite_error& error) {
      if (error.code == SQLITE_NOTADB) throw foreign_file(file);
      if (error.code != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) throw;
      std::this_thread::sleep_for(turn_for_appends);
    }
  }
}

void sqlite_journal::prepare_file(const std::filesystem::path& file) {
  const bool was_blank = is_blank(file);
  if (database_.run("PRAGMA journal_mode = WAL").bytes(0) != "wal") {
    database_.fail("this file system cannot hold a write-ahead log", SQLITE_CANTOPEN);
  }
  database_.run("PRAGMA synchronous = FULL");
  database_.run("PRAGMA secure_delete = OFF");
  database_.run(fmt::format("PRAGMA journal_size_limit = {}", idle_log_bytes));
  if (!was_blank) return;

  sqlite_connection::transaction creation{database_, file_access::write};
  if (!is_blank(file)) return;
  database_.run(fmt::format("PRAGMA application_id = {}", greenroom_application_id));
  database_.run(fmt::format("PRAGMA user_version = {}", sqlite_layout));
  database_.run("CREATE TABLE head (position INTEGER NOT NULL)");
  database_.run("INSERT INTO head VALUES (0)");
  database_.run("CREATE TABLE batches (position INTEGER PRIMARY KEY, bytes BLOB NOT NULL)");
  database_.run("CREATE TABLE manifests (position INTEGER PRIMARY KEY, parts INTEGER NOT NULL)");
  database_.run(
      "CREATE TABLE parts (position INTEGER NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL, "
      "PRIMARY KEY (position, part))");
  creation.commit();
}

bool sqlite_journal::is_blank(const std::filesystem::path& file) {
  const auto found = database_.run(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version");
  const std::uint64_t application = found.number(0);
  const std::uint64_t layout = found.number(1);
  if (application == 0 && layout == 0 && found.number(2) == 0) return true;
  if (application != greenroom_application_id) throw foreign_file(file);
  if (layout > sqlite_layout) {
    throw input_error{fmt::format(
        "journal sqlite:{} has layout {}, from a newer Greenroom; this one reads up to layout {}",
        file.string(), layout, sqlite_layout)};
  }
  return false;
}

journal_position sqlite_journal::head() {
  const auto row = database_.run("SELECT position FROM head");
  if (!row) database_.fail("it is damaged: the head is missing", SQLITE_CORRUPT);
  return row.number(0);
}

bool sqlite_journal::append(journal_position position, std::string_view bytes) {
  sqlite_connection::transaction writing{database_, file_access::write};
  if (head() + 1 != position) return false;
  database_.run("UPDATE head SET position = ?", {position});
  database_.run("INSERT INTO batches VALUES (?, ?)", {position, bytes});
  writing.commit();
  checkpointer_.after_commit(database_);
  return true;
}

journal_page sqlite_journal::read(journal_position first) {
  sqlite_connection::transaction reading{database_, file_access::read};
  journal_page page{.head = head()};
  if (first <= page.head) {
    auto row = database_.run(
        "SELECT position, bytes FROM batches WHERE position >= ? ORDER BY position LIMIT ?",
        {first, sqlite_page_batches});
    for (std::size_t size = 0; row && size < sqlite_page_bytes; row.next()) {
      if (row.number(0) != first + page.batches.size()) break;
      size += page.batches.emplace_back(row.bytes(1)).size();
    }
  }
  reading.commit();
  return page;
}

std::uint64_t sqlite_journal::write_between_appends(
    std::string_view sql, std::initializer_list<sqlite_connection::parameter> values) {
  sqlite_connection::transaction writing{database_, file_access::write};
  database_.run(sql, values);
  const std::uint64_t changed = database_.changes();
  writing.commit();
  checkpointer_.after_commit(database_);
  std::this_thread::sleep_for(turn_for_appends);
  return changed;
}

void sqlite_journal::save_part(journal_position snapshot, std::uint32_t part,
                               std::string_view bytes) {
  write_between_appends("REPLACE INTO parts VALUES (?, ?, ?)", {snapshot, part, bytes});
}

bool sqlite_journal::save_manifest(const snapshot_manifest& manifest) {
  return write_between_appends(
             "REPLACE INTO manifests SELECT ?1, ?2 "
             "WHERE ?2 = (SELECT count(*) FROM parts WHERE position = ?1 AND part < ?2)",
             {manifest.position, manifest.parts}) > 0;
}

void sqlite_journal::drop_unfinished(journal_position position) {
  delete_in_slices("parts", "position NOT IN (SELECT position FROM manifests)", position,
                   parts_per_delete);
}

std::vector<snapshot_manifest> sqlite_journal::manifests() {
  std::vector<snapshot_manifest> found;
  auto row = database_.run("SELECT position, parts FROM manifests ORDER BY position");
  for (; row; row.next()) {
    found.push_back({row.number(0), static_cast<std::uint32_t>(row.number(1))});
  }
  return found;
}

std::optional<std::string> sqlite_journal::load_part(journal_position snapshot,
                                                     std::uint32_t part) {
  const auto row =
      database_.run("SELECT bytes FROM parts WHERE position = ? AND part = ?", {snapshot, part});
  if (!row) return std::nullopt;
  return row.bytes(0);
}

void sqlite_journal::delete_in_slices(std::string_view table, std::string_view condition,
                                      journal_position below, std::uint64_t slice) {
  const std::string sql = fmt::format(
      "DELETE FROM {0} WHERE rowid IN "
      "(SELECT rowid FROM {0} WHERE position < ? AND {1} ORDER BY position LIMIT ?)",
      table, condition);
  while (write_between_appends(sql, {below, slice}) == slice) {
  }
}

void sqlite_journal::trim(journal_position position) {
  write_between_appends("DELETE FROM manifests WHERE position < ?", {position});
  drop_unfinished(position);
  delete_in_slices("batches", "true", position, batches_per_delete);
}

journal_space sqlite_journal::space() {
  const auto bytes = database_.run(
      "SELECT page_count * page_size, freelist_count * page_size "
      "FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
  std::error_code failed;
  const std::uint64_t free_on_disk = std::filesystem::space(database_.file(), failed).available;
  if (failed) database_.fail(failed.message(), SQLITE_IOERR);
  rlimit largest_file{};
  getrlimit(RLIMIT_FSIZE, &largest_file);
  return {.used = bytes.number(0) - bytes.number(1),
          .limit = std::min<std::uint64_t>(bytes.number(0) + free_on_disk, largest_file.rlim_cur)};
}

}  // namespace greenroom
