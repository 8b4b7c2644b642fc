#include "node/history/sql_database.hpp"

#include <algorithm>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "core/invariant.hpp"
#include "messages/ids.hpp"

namespace greenroom {

std::uint64_t sql_row::number(std::size_t column) const {
  const auto* held = std::get_if<std::int64_t>(&cells_.at(column));
  return held == nullptr ? 0 : static_cast<std::uint64_t>(*held);
}

std::string_view sql_row::text(std::size_t column) const {
  const auto* held = std::get_if<std::string>(&cells_.at(column));
  return held == nullptr ? std::string_view{} : *held;
}

calendar_time sql_row::time(std::size_t column) const {
  // SQLite has no type for it.
  absl::Time read;
  const bool is_text =
      absl::ParseTime(absl::RFC3339_full, std::string{text(column)}, &read, nullptr);
  return calendar_time{is_text ? absl::ToUnixMillis(read)
                               : static_cast<std::int64_t>(number(column))};
}

sql_change sql_change::adding(const sql_table& table) {
  return {kind::add, &table, {table.columns.begin(), table.columns.end()}};
}

sql_change sql_change::updating(const sql_table& table,
                                std::initializer_list<std::string_view> columns) {
  sql_change change = removing(table);
  change.is = kind::update;
  for (const std::string_view name : columns) {
    const auto column = std::ranges::find(table.columns, name, &sql_column::name);
    invariant(column != table.columns.end(), "a column that is changed exists");
    change.columns.push_back(*column);
  }
  return change;
}

sql_change sql_change::removing(const sql_table& table) {
  const std::span key = table.columns.first(table.keys);
  return {kind::remove, &table, {key.begin(), key.end()}};
}

std::string sql_change::each(std::size_t first, std::size_t end, std::string_view pattern,
                             std::string_view between) const {
  std::string text;
  for (std::size_t column = first; column < end; ++column) {
    if (column > first) text += between;
    text += fmt::format(fmt::runtime(pattern), columns[column].name, column + 1);
  }
  return text;
}

std::string sql_change::on_conflict() const {
  if (table->fixed == columns.size()) return "DO NOTHING";
  return fmt::format("({}) DO UPDATE SET {}", each(0, table->keys, "{0}"),
                     each(table->fixed, columns.size(), "{0} = excluded.{0}"));
}

std::string creation_of(const sql_table& table, std::span<const std::string_view> names) {
  std::string columns;
  for (const sql_column& column : table.columns)
    columns += fmt::format("{} {}, ", column.name, names[number_of(column.type)]);
  return fmt::format("CREATE TABLE @{} ({}PRIMARY KEY ({}))", table.name, columns,
                     sql_change::removing(table).each(0, table.keys, "{0}"));
}

std::string newer_layout(std::uint64_t found, const sql_schema& known) {
  return fmt::format("it has layout {}, from a newer Greenroom; this one reads up to layout {}",
                     found, known.layout);
}

}  // namespace greenroom
