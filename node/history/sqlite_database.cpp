#include <array>
#include <optional>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "messages/overloaded.hpp"
#include "node/codec/encoding.hpp"
#include "node/history/databases.hpp"
#include "node/journal/sqlite_checkpointer.hpp"
#include "node/journal/sqlite_connection.hpp"

namespace greenroom {
namespace {

constexpr std::uint64_t history_application_id = 0x47524E48;  // "GRNH"

/// The index of players is written all over, so its pages are worth keeping, and copying seldom.
constexpr int cache_kib = 32 << 10;
constexpr int pages_between_checkpoints = 16384;

constexpr std::array<std::string_view, 7> sqlite_types{"INTEGER", "REAL", "INTEGER", "TEXT",
                                                       "TEXT",    "TEXT", "BLOB"};

std::string for_sqlite(std::string_view text) {
  return absl::StrReplaceAll(
      std::string{text}, {{"@", ""}, {"$list", "(SELECT value FROM json_each(?1))"}, {"$", "?"}});
}

std::string sqlite_text_of(const sql_change& change) {
  const std::string_view table = change.table->name;
  const std::size_t keys = change.table->keys;
  const std::size_t all = change.columns.size();
  const std::string by_key = change.each(0, keys, "{0} = ?{1}", " AND ");
  switch (change.is) {
    case sql_change::kind::add:
      return fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT {}", table,
                         change.each(0, all, "?{1}"), change.on_conflict());
    case sql_change::kind::update:
      return fmt::format("UPDATE {} SET {} WHERE {}", table, change.each(keys, all, "{0} = ?{1}"),
                         by_key);
    case sql_change::kind::remove:
      break;
  }
  return fmt::format("DELETE FROM {} WHERE {}", table, by_key);
}

/// It points into the value.
sqlite_connection::parameter parameter_for(const sql_value& value, bool is_blob) {
  using parameter = sqlite_connection::parameter;
  return std::visit(overloaded{[](std::int64_t number) -> parameter {
                                 return static_cast<std::uint64_t>(number);
                               },
                               [&](const std::string& bytes) {
                                 return is_blob ? parameter{std::string_view{bytes}}
                                                : parameter{sqlite_connection::text{bytes}};
                               },
                               [](auto plain) -> parameter { return plain; }},
                    value);
}

class sqlite_database final : public sql_database {
public:
  sqlite_database(const std::filesystem::path& file, const sql_schema& schema)
      : file_{std::filesystem::absolute(file)}, schema_{schema} {}

  std::vector<sql_row> select(const sql_statement& query) override {
    return with_file([&](open_file& open) { return run(open.connection, query); });
  }

  bool change(const sql_statement& guard, std::span<const sql_change> changes) override {
    return with_file([&](open_file& open) {
      sqlite_connection::transaction whole{open.connection,
                                           sqlite_connection::transaction::access::write};
      run(open.connection, guard);
      if (open.connection.changes() == 0) return false;
      for (const sql_change& rows : changes) apply(open.connection, rows);
      whole.commit();
      open.checkpointer.after_commit(open.connection, pages_between_checkpoints);
      return true;
    });
  }

  /// The log has the pages as they were. Once it has all been copied, the next commit cuts it
  /// short.
  void wipe() override {
    with_file([](open_file& open) {
      open.checkpointer.after_commit(open.connection, 0);
      open.connection.run(fmt::format("PRAGMA application_id = {}", history_application_id));
      return true;
    });
  }

  /// It grows until it is as large as what is free, which leaves the journal half. A disk that
  /// others fill stops it from growing, and costs it nothing that it has.
  std::uint64_t room() override {
    const std::uint64_t size = std::filesystem::file_size(file_);
    return std::max<std::uint64_t>(size, (size + std::filesystem::space(file_).available) / 2);
  }

private:
  struct open_file {
    explicit open_file(const std::filesystem::path& file) : connection{file, "history"} {}

    sqlite_connection connection;
    sqlite_checkpointer checkpointer;
  };

  template <class Work>
  std::invoke_result_t<Work, open_file&> with_file(Work work) {
    try {
      if (!open_) prepare(open_.emplace(file_).connection);
      return work(open_.value());
    } catch (const sqlite_error&) {
      open_.reset();
      throw;
    }
  }

  [[nodiscard]] bool is_blank(sqlite_connection& file) const {
    const auto found = file.run(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM "
        "pragma_application_id, pragma_user_version");
    if (found.number(0) == 0 && found.number(2) == 0) return true;
    if (found.number(0) != history_application_id)
      file.fail("it is not a Greenroom history, and was left as it is", SQLITE_NOTADB);
    if (found.number(1) > schema_.layout)
      file.fail(newer_layout(found.number(1), schema_), SQLITE_NOTADB);
    return false;
  }

  void prepare(sqlite_connection& file) const {
    const bool was_blank = is_blank(file);
    for (const std::string_view pragma : {"journal_mode = WAL", "synchronous = FULL",
                                          "secure_delete = ON", "journal_size_limit = 0"}) {
      file.run(fmt::format("PRAGMA {}", pragma));
    }
    file.run(fmt::format("PRAGMA cache_size = -{}", cache_kib));
    if (!was_blank) return;

    sqlite_connection::transaction making{file, sqlite_connection::transaction::access::write};
    if (!is_blank(file)) return;
    file.run(fmt::format("PRAGMA application_id = {}", history_application_id));
    file.run(fmt::format("PRAGMA user_version = {}", schema_.layout));
    for (const sql_table* table : schema_.tables) {
      const bool is_keyed_by_rowid =
          table->keys == 1 && table->columns.front().type == sql_type::integer;
      file.run(for_sqlite(creation_of(*table, sqlite_types)) +
               (is_keyed_by_rowid ? "" : " WITHOUT ROWID"));
    }
    for (const std::string_view statement : schema_.then) file.run(for_sqlite(statement));
    making.commit();
  }

  static std::vector<sql_row> run(sqlite_connection& file, const sql_statement& statement) {
    std::string list;
    for (const std::string& item : statement.list)
      list += (list.empty() ? "[" : ",") + json_string(item);
    std::vector<sqlite_connection::parameter> values;
    if (!list.empty()) values.emplace_back(sqlite_connection::text{list += ']'});
    for (const sql_value& value : statement.values) values.push_back(parameter_for(value, false));
    if (statement.blob) values.emplace_back(std::string_view{*statement.blob});

    std::vector<sql_row> found;
    for (auto row = file.run_with(for_sqlite(statement.text), values); row; row.next())
      found.emplace_back(row.cells());
    return found;
  }

  static void apply(sqlite_connection& file, const sql_change& change) {
    const std::string text = sqlite_text_of(change);
    const std::size_t width = change.columns.size();
    std::vector<sqlite_connection::parameter> row(width);
    // Rows that follow each other mostly have the same time.
    std::vector<std::pair<std::int64_t, std::string>> times(width, {-1, ""});
    for (std::size_t index = 0; index < change.values.size(); ++index) {
      const std::size_t column = index % width;
      const sql_value& value = change.values[index];
      const sql_type type = change.columns[column].type;
      if (const auto* time = type == sql_type::time ? std::get_if<std::int64_t>(&value) : nullptr) {
        if (times[column].first != *time) times[column] = {*time, to_rfc3339(calendar_time{*time})};
        row[column] = sqlite_connection::text{times[column].second};
      } else {
        row[column] = parameter_for(value, type == sql_type::blob);
      }
      if (column + 1 == width) file.run_with(text, row);
    }
  }

  std::filesystem::path file_;
  const sql_schema& schema_;
  std::optional<open_file> open_;
};

}  // namespace

std::unique_ptr<sql_database> sqlite_database_at(const std::filesystem::path& file,
                                                 const sql_schema& schema) {
  return std::make_unique<sqlite_database>(file, schema);
}

}  // namespace greenroom
