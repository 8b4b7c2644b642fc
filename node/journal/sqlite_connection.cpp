#include "node/journal/sqlite_connection.hpp"

#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <sqlite3.h>

#include "messages/overloaded.hpp"

#include "messages/time.hpp"

namespace greenroom {
namespace {

// SQLite's own back-off sleeps for up to 100 ms, which an append behind a snapshot would feel.
constexpr auto lock_poll = 250us;
constexpr auto lock_patience = 2s;

}  // namespace

sqlite_connection::rows::rows(const sqlite_connection& owner, sqlite3_stmt* statement)
    : owner_{&owner}, statement_{statement, sqlite3_reset} {
  next();
}

void sqlite_connection::rows::next() {
  const int result = sqlite3_step(statement_.get());
  has_row_ = result == SQLITE_ROW;
  if (!has_row_ && result != SQLITE_DONE) owner_->check(result);
}

std::uint64_t sqlite_connection::rows::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
}

std::string sqlite_connection::rows::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {start, start + sqlite3_column_bytes(statement_.get(), column)};
}

std::vector<sqlite_connection::cell> sqlite_connection::rows::cells() const {
  std::vector<cell> row(sqlite3_column_count(statement_.get()));
  for (int column = 0; cell & value : row) {
    const int type = sqlite3_column_type(statement_.get(), column);
    if (type == SQLITE_INTEGER) value = static_cast<std::int64_t>(number(column));
    if (type == SQLITE_FLOAT) value = sqlite3_column_double(statement_.get(), column);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) value = bytes(column);
    ++column;
  }
  return row;
}

sqlite_connection::transaction::transaction(sqlite_connection& owner, access wanted)
    : owner_{&owner} {
  owner.run(wanted == access::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

sqlite_connection::transaction::~transaction() {
  sqlite3* database = owner_->database_.get();
  if (sqlite3_get_autocommit(database) == 0) {
    sqlite3_exec(database, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void sqlite_connection::transaction::commit() {
  owner_->run("COMMIT");
  int moved = 0;
  sqlite3_file_control(owner_->database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  if (moved != 0) owner_->fail("the file has been deleted or moved", SQLITE_IOERR);
}

sqlite_connection::sqlite_connection(std::filesystem::path file, std::string role)
    : file_{std::move(file)}, role_{std::move(role)}, database_{nullptr, sqlite3_close} {
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(file_.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  check(result);
  if (sqlite3_db_readonly(opened, "main") == 1) fail("the file is read-only", SQLITE_READONLY);
  sqlite3_busy_handler(opened, wait_for_lock, this);
  // This takes the place of SQLite's own hook, which would checkpoint.
  const auto note_log_size = [](void* pages, sqlite3*, const char*, int now) {
    *static_cast<int*>(pages) = now;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(opened, note_log_size, &log_pages_);
}

sqlite_connection::rows sqlite_connection::run_with(std::string_view sql,
                                                    std::span<const parameter> parameters) {
  auto known = prepared_.find(sql);
  if (known == prepared_.end()) {
    sqlite3_stmt* fresh = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &fresh,
                             nullptr));
    known = prepared_.try_emplace(std::string{sql}, fresh, sqlite3_finalize).first;
  }
  sqlite3_stmt* statement = known->second.get();
  int index = 0;
  // A null pointer would be bound as NULL rather than as no bytes.
  const auto start_of = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
  const overloaded bind{
      [&](std::uint64_t number) {
        return sqlite3_bind_int64(statement, ++index, static_cast<sqlite3_int64>(number));
      },
      [&](std::string_view bytes) {
        return sqlite3_bind_blob64(statement, ++index, start_of(bytes), bytes.size(),
                                   SQLITE_STATIC);
      },
      [&](text words) {
        return sqlite3_bind_text64(statement, ++index, start_of(words.utf8), words.utf8.size(),
                                   SQLITE_STATIC, SQLITE_UTF8);
      },
      [&](double number) { return sqlite3_bind_double(statement, ++index, number); },
      [&](std::monostate) { return sqlite3_bind_null(statement, ++index); }};
  for (const parameter& value : parameters) check(std::visit(bind, value));
  return {*this, statement};
}

std::uint64_t sqlite_connection::changes() const {
  return static_cast<std::uint64_t>(sqlite3_changes(database_.get()));
}

void sqlite_connection::checkpoint() {
  check(sqlite3_wal_checkpoint_v2(database_.get(), nullptr, SQLITE_CHECKPOINT_PASSIVE, nullptr,
                                  nullptr));
}

void sqlite_connection::fail(std::string_view cause, int code) const {
  throw sqlite_error{fmt::format("{} sqlite:{}: {}", role_, file_.string(), cause), code};
}

void sqlite_connection::check(int result) const {
  if (result == SQLITE_OK) return;
  std::string cause = sqlite3_errmsg(database_.get());
  const int system_cause = sqlite3_system_errno(database_.get());
  if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && system_cause != 0) {
    cause += fmt::format(" ({})", std::generic_category().message(system_cause));
  }
  fail(cause, result);
}

int sqlite_connection::wait_for_lock(void* self, int waits) {
  auto& since = static_cast<sqlite_connection*>(self)->waiting_since_;
  const auto now = std::chrono::steady_clock::now();
  if (waits == 0) since = now;
  std::this_thread::sleep_for(lock_poll);
  return now - since < lock_patience ? 1 : 0;
}

}  // namespace greenroom
