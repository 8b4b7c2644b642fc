#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "actors/ports/journal.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace greenroom {

class sqlite_error : public journal_error {
public:
  sqlite_error(const std::string& message, int result) : journal_error{message}, code{result} {}

  int code;  ///< SQLite's primary result code.
};

/// One connection to a database file. Calls throw `sqlite_error`, which names the file.
class sqlite_connection {
public:
  struct text {
    std::string_view utf8;
  };
  /// A plain `string_view` is a blob.
  using parameter = std::variant<std::uint64_t, std::string_view, text, double, std::monostate>;
  using cell = std::variant<std::monostate, std::int64_t, double, std::string>;

  /// A statement that stands at its first row, if it has one.
  class rows {
  public:
    rows(const sqlite_connection& owner, sqlite3_stmt* statement);

    explicit operator bool() const { return has_row_; }
    void next();
    [[nodiscard]] std::uint64_t number(int column) const;
    [[nodiscard]] std::string bytes(int column) const;
    [[nodiscard]] std::vector<cell> cells() const;

  private:
    const sqlite_connection* owner_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  ///< Reset at the end.
    bool has_row_ = false;
  };

  /// Rolls back unless it was committed.
  class transaction {
  public:
    enum class access : std::uint8_t { read, write };

    transaction(sqlite_connection& owner, access wanted);
    transaction(const transaction&) = delete;
    transaction& operator=(const transaction&) = delete;
    ~transaction();

    /// Throws if the file has been deleted or moved, since nobody would find the write again.
    void commit();

  private:
    sqlite_connection* owner_;
  };

  /// Creates the file if it is missing. A write-ahead log is never checkpointed by itself.
  /// `role` says in messages what the file is.
  explicit sqlite_connection(std::filesystem::path file, std::string role = "journal");
  sqlite_connection(const sqlite_connection&) = delete;
  sqlite_connection& operator=(const sqlite_connection&) = delete;

  /// Runs one statement, which is prepared only once.
  rows run(std::string_view sql, std::initializer_list<parameter> parameters = {}) {
    return run_with(sql, {parameters.begin(), parameters.size()});
  }
  rows run_with(std::string_view sql, std::span<const parameter> parameters);

  /// The rows that the last statement changed.
  [[nodiscard]] std::uint64_t changes() const;

  /// The pages in the write-ahead log, as of this connection's last commit.
  [[nodiscard]] int log_pages() const { return log_pages_; }

  /// Copies what it can of that log into the file. Use it only through a `sqlite_checkpointer`.
  void checkpoint();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  [[noreturn]] void fail(std::string_view cause, int code) const;

private:
  void check(int result) const;
  static int wait_for_lock(void* self, int waits);

  std::filesystem::path file_;
  std::string role_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>>
      prepared_;
  std::chrono::steady_clock::time_point waiting_since_;
  int log_pages_ = 0;
};

}  // namespace greenroom
