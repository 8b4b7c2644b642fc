#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "actors/ports/journal.hpp"
#include "messages/time.hpp"

struct pg_conn;
struct pg_result;

namespace greenroom {

/// libpq's keywords and their values.
using postgres_settings = std::map<std::string, std::string>;

/// It leads each statement that writes, which selects from `durable`. The commit then waits for the
/// disk, and for any synchronous standby, whatever the server's default.
inline constexpr std::string_view durably = R"(
  WITH durable AS (SELECT set_config('synchronous_commit',
    CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END,
    true)))";

/// Every column is in PostgreSQL's binary form.
class postgres_rows {
public:
  explicit postgres_rows(pg_result* result);

  [[nodiscard]] int size() const;
  [[nodiscard]] int columns() const;
  /// The oid of its type.
  [[nodiscard]] unsigned type(int column) const;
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
///
/// The server goes on with a statement that has been given up on, for as long as that waits for a
/// lock or a standby. No other is sent meanwhile, or they would use up the server's connections.
class postgres_connection {
public:
  /// Any value as SQL would spell it in quotes. The server works out its type.
  struct literal {
    std::string text;
  };
  /// The first two are a `bigint` and a `bytea`.
  using parameter = std::variant<std::uint64_t, std::string_view, literal>;

  /// `name` leads every error's message.
  postgres_connection(postgres_settings settings, std::string name);

  /// Throws `journal_error`, at the latest after `patience` and the `connect_timeout` of each host.
  postgres_rows run(const std::string& sql, const std::vector<parameter>& values = {},
                    duration patience = 3s);

  [[noreturn]] void fail(std::string_view cause);

private:
  using deadline = std::chrono::steady_clock::time_point;

  void connect();
  postgres_rows exchange(const std::string& sql, const std::vector<parameter>& values, deadline by);
  void send(const std::string& sql, const std::vector<parameter>& values);
  void await_result(deadline by);

  postgres_settings settings_;
  std::string name_;
  std::string label_;  ///< A comment that leads each statement, and no other connection's.
  std::shared_ptr<pg_conn> link_;
  bool has_given_up_ = false;
};

}  // namespace greenroom
