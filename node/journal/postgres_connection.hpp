#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "actors/ports/journal.hpp"
#include "messages/time.hpp"

struct pg_conn;
struct pg_result;

namespace greenroom {

/// libpq's keywords and their values.
using postgres_settings = std::map<std::string, std::string>;

/// Every column is in PostgreSQL's binary form.
class postgres_rows {
public:
  explicit postgres_rows(pg_result* result);

  [[nodiscard]] int size() const;
  [[nodiscard]] bool is_null(int row, int column) const;
  /// Of an integer or a boolean.
  [[nodiscard]] std::uint64_t number(int row, int column) const;
  [[nodiscard]] std::string_view bytes(int row, int column) const;

private:
  friend class postgres_connection;

  std::shared_ptr<pg_result> result_;
};

/// One connection, which is made at the first call and again after any failure.
///
/// Each statement is a transaction of its own, and nothing is kept in the session. So it works
/// through a pooler, and a node that is paused holds no lock.
class postgres_connection {
public:
  /// A `bigint` or a `bytea`.
  using parameter = std::variant<std::uint64_t, std::string_view>;

  /// `name` leads every error's message.
  postgres_connection(postgres_settings settings, std::string name);

  /// Throws `journal_error`, at the latest after `patience` and the `connect_timeout` of each host.
  postgres_rows run(const std::string& sql, std::initializer_list<parameter> values = {},
                    duration patience = 3s);

  [[noreturn]] void fail(std::string_view cause);

private:
  using deadline = std::chrono::steady_clock::time_point;

  void connect();
  void send(const std::string& sql, std::initializer_list<parameter> values);
  void await_result(deadline by);

  postgres_settings settings_;
  std::string name_;
  std::shared_ptr<pg_conn> link_;
};

}  // namespace greenroom
