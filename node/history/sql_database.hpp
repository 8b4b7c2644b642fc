#pragma once

// The little that history needs of a database, which SQLite and PostgreSQL spell differently.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/time.hpp"

namespace greenroom {

enum class sql_type : std::uint8_t { integer, real, flag, text, json, time, blob };

struct sql_column {
  std::string_view name;
  sql_type type{};
};

struct sql_table {
  std::string_view name;
  std::span<const sql_column> columns;
  std::size_t keys = 1;   ///< So many of the first columns are its primary key.
  std::size_t fixed = 1;  ///< So many keep their values when a row is added again.
};

struct sql_schema {
  std::uint64_t layout = 0;
  std::span<const sql_table* const> tables;  ///< The first has one row, with a column `layout`.
  std::span<const std::string_view> then;    ///< The statements that follow their creation.
};

/// NULL, or a value. A flag is 0 or 1, a time is a count of milliseconds, and the rest are strings.
using sql_value = std::variant<std::monostate, std::int64_t, double, std::string>;

/// In `text`, "@name" is a table, "$1" is the first value, and "IN $list" means among `list`, which
/// then takes the place of the first value. A value is a number or a text, and `blob` follows
/// the last of them.
struct sql_statement {
  std::string text;
  std::vector<sql_value> values;
  std::vector<std::string> list;
  std::optional<std::string> blob;
};

class sql_row {
public:
  explicit sql_row(std::vector<sql_value> cells) : cells_{std::move(cells)} {}

  // NULL reads as zero, or as empty.
  [[nodiscard]] std::uint64_t number(std::size_t column) const;
  [[nodiscard]] std::string_view text(std::size_t column) const;
  [[nodiscard]] calendar_time time(std::size_t column) const;

private:
  std::vector<sql_value> cells_;
};

/// One kind of change to many rows of one table.
struct sql_change {
  enum class kind : std::uint8_t { add, update, remove };

  /// Each row has all of the table's columns.
  [[nodiscard]] static sql_change adding(const sql_table& table);
  /// Each has its key, and then those columns.
  [[nodiscard]] static sql_change updating(const sql_table& table,
                                           std::initializer_list<std::string_view> columns);
  /// Each has its key.
  [[nodiscard]] static sql_change removing(const sql_table& table);

  template <class... Values>
  void add_row(Values... row) {
    (values.emplace_back(std::move(row)), ...);
  }

  /// `pattern` for each of the columns from `first` to before `end`, with its name as {0} and its
  /// number, from 1, as {1}.
  [[nodiscard]] std::string each(std::size_t first, std::size_t end, std::string_view pattern,
                                 std::string_view between = ", ") const;
  /// What follows ON CONFLICT.
  [[nodiscard]] std::string on_conflict() const;

  kind is{};
  const sql_table* table = nullptr;
  std::vector<sql_column> columns;
  std::vector<sql_value> values;  ///< Row after row. No key comes twice.
};

/// One connection, made at the first call and again after a failure. It makes the tables if there
/// are none. Calls throw `std::runtime_error`, and what they change is durable when they return.
class sql_database {
public:
  virtual ~sql_database() = default;

  [[nodiscard]] virtual std::vector<sql_row> select(const sql_statement& query) = 0;

  /// Runs `guard` and, if that changes a row, all of `changes`, in one transaction. Returns whether
  /// it did.
  virtual bool change(const sql_statement& guard, std::span<const sql_change> changes = {}) = 0;

  /// Leaves as little as it can of what has been deleted.
  virtual void wipe() {}

  /// The most bytes that it should take up, if it can tell.
  [[nodiscard]] virtual std::uint64_t room() { return UINT64_MAX; }
};

/// `names` are the dialect's for each `sql_type`.
[[nodiscard]] std::string creation_of(const sql_table& table,
                                      std::span<const std::string_view> names);

/// The message for tables that a later release has made or changed.
[[nodiscard]] std::string newer_layout(std::uint64_t found, const sql_schema& known);

}  // namespace greenroom
