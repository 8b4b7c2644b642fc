#include <array>
#include <bit>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "messages/ids.hpp"
#include "messages/overloaded.hpp"
#include "node/codec/encoding.hpp"
#include "node/history/databases.hpp"
#include "node/journal/postgres_schema.hpp"

namespace greenroom {
namespace {

constexpr std::array<std::string_view, 7> postgres_types{"bigint", "float8",      "boolean", "text",
                                                         "json",   "timestamptz", "bytea"};

constexpr duration patience_with_changes = 10s;

/// PostgreSQL's text cannot hold a NUL, and one refused value would hold up all of history. Such a
/// text is stored as JSON would quote it.
std::string storable(const std::string& text) {
  return text.find('\0') == std::string::npos && is_utf8(text) ? text : json_string(text);
}

void add_element(std::string& array, const sql_value& value, sql_type type) {
  array += array.empty() ? '{' : ',';
  const overloaded spell{
      [](std::monostate) -> std::string { return "NULL"; },
      [&](std::int64_t number) {
        return type == sql_type::time ? to_rfc3339(calendar_time{number}) : std::to_string(number);
      },
      [](double number) { return fmt::to_string(number); },
      [&](const std::string& bytes) {
        if (type == sql_type::blob) return fmt::format(R"("\\x{}")", absl::BytesToHexString(bytes));
        return '"' + absl::StrReplaceAll(storable(bytes), {{R"(\)", R"(\\)"}, {R"(")", R"(\")"}}) +
               '"';
      }};
  array += std::visit(spell, value);
}

std::vector<postgres_connection::parameter> parameters_of(const sql_statement& statement) {
  std::vector<postgres_connection::parameter> parameters;
  std::string list;
  for (const std::string& item : statement.list) add_element(list, item, sql_type::text);
  if (!list.empty()) parameters.emplace_back(postgres_connection::literal{list + '}'});
  for (const sql_value& value : statement.values) {
    const auto* text = std::get_if<std::string>(&value);
    parameters.emplace_back(postgres_connection::literal{
        text != nullptr ? storable(*text) : std::to_string(std::get<std::int64_t>(value))});
  }
  if (statement.blob) parameters.emplace_back(std::string_view{*statement.blob});
  return parameters;
}

/// The rows travel as one array for each column, which this adds to `parameters`.
std::string postgres_text_of(const sql_change& change,
                             std::vector<postgres_connection::parameter>& parameters) {
  const std::size_t all = change.columns.size();
  std::string arrays;
  for (std::size_t column = 0; column < all; ++column) {
    const sql_type type = change.columns[column].type;
    std::string array;
    for (std::size_t index = column; index < change.values.size(); index += all)
      add_element(array, change.values[index], type);
    parameters.emplace_back(postgres_connection::literal{std::move(array) + '}'});
    arrays += fmt::format("{}${}::{}[]", column == 0 ? "" : ", ", parameters.size(),
                          postgres_types.at(number_of(type)));
  }

  const std::string_view table = change.table->name;
  const std::size_t keys = change.table->keys;
  const std::string given = fmt::format("unnest({}) AS given ({}) WHERE EXISTS (SELECT FROM guard)",
                                        arrays, change.each(0, all, "{0}"));
  const std::string by_key = change.each(0, keys, "kept.{0} = given.{0}", " AND ");
  switch (change.is) {
    case sql_change::kind::add:
      return fmt::format("INSERT INTO @{} SELECT * FROM {} ON CONFLICT {}", table, given,
                         change.on_conflict());
    case sql_change::kind::update:
      return fmt::format("UPDATE @{} AS kept SET {} FROM {} AND {}", table,
                         change.each(keys, all, "{0} = given.{0}"), given, by_key);
    case sql_change::kind::remove:
      break;
  }
  return fmt::format("DELETE FROM @{} AS kept USING {} AND {}", table, given, by_key);
}

sql_value cell_of(const postgres_rows& rows, int row, int column) {
  enum oid : std::uint16_t { boolean = 16, bigint = 20, float8 = 701, timestamptz = 1184 };
  constexpr std::chrono::sys_days postgres_epoch{std::chrono::year{2000} / 1 / 1};
  if (rows.is_null(row, column)) return {};
  switch (rows.type(column)) {
    case boolean:
    case bigint:
      return static_cast<std::int64_t>(rows.number(row, column));
    case float8:
      return std::bit_cast<double>(rows.number(row, column));
    case timestamptz: {
      const std::chrono::microseconds since{static_cast<std::int64_t>(rows.number(row, column))};
      return std::chrono::floor<duration>(postgres_epoch.time_since_epoch() + since).count();
    }
    default:
      return std::string{rows.bytes(row, column)};
  }
}

/// Each call is one statement, so a node that is paused holds no lock.
class postgres_database final : public sql_database {
public:
  postgres_database(const postgres_address& address, const sql_schema& schema)
      : server_{address.settings, "history " + address.name()},
        name_{address.schema},
        schema_{schema} {}

  std::vector<sql_row> select(const sql_statement& query) override {
    const postgres_rows rows = run(query.text, parameters_of(query), 3s);
    std::vector<sql_row> found;
    found.reserve(rows.size());
    for (int row = 0; row < rows.size(); ++row) {
      std::vector<sql_value> cells(rows.columns());
      for (int column = 0; sql_value & cell : cells) cell = cell_of(rows, row, column++);
      found.emplace_back(std::move(cells));
    }
    return found;
  }

  bool change(const sql_statement& guard, std::span<const sql_change> changes) override {
    std::vector<postgres_connection::parameter> parameters = parameters_of(guard);
    std::string text = fmt::format("{}, guard AS ({} RETURNING 1)", durably, guard.text);
    for (int number = 0; const sql_change& rows : changes) {
      if (!rows.values.empty())
        text += fmt::format(", change_{} AS ({})", ++number, postgres_text_of(rows, parameters));
    }
    return run(text + " SELECT EXISTS (SELECT FROM guard) FROM durable", parameters,
               patience_with_changes)
               .number(0, 0) != 0;
  }

private:
  [[nodiscard]] std::string for_postgres(const std::string& text) const {
    return absl::StrReplaceAll(text, {{"@", '"' + name_ + "\"."}, {"IN $list", "= ANY ($1)"}});
  }

  postgres_rows run(const std::string& text,
                    const std::vector<postgres_connection::parameter>& parameters,
                    duration patience) {
    // After a failure the server may be another, or the tables gone.
    if (!std::exchange(has_tables_, false)) prepare();
    postgres_rows rows = server_.run(for_postgres(text), parameters, patience);
    has_tables_ = true;
    return rows;
  }

  void prepare() {
    std::string making;
    for (const sql_table* table : schema_.tables)
      making += creation_of(*table, postgres_types) + ";\n";
    for (const std::string_view statement : schema_.then) making.append(statement).append(";\n");
    create_tables(server_, name_, schema_tenant::history, for_postgres(making));
    const std::uint64_t layout = layout_in(server_, name_, schema_tenant::history);
    if (layout > schema_.layout) server_.fail(newer_layout(layout, schema_));
  }

  postgres_connection server_;
  std::string name_;
  const sql_schema& schema_;
  bool has_tables_ = false;
};

}  // namespace

std::unique_ptr<sql_database> postgres_database_at(const postgres_address& address,
                                                   const sql_schema& schema) {
  return std::make_unique<postgres_database>(address, schema);
}

}  // namespace greenroom
