#pragma once

#include <optional>

#include "node/journal/sqlite_connection.hpp"

namespace greenroom {

/// Keeps a connection's write-ahead log short.
///
/// SQLite before 3.51.3 can lose commits, and damage the file, when a checkpoint overlaps another
/// connection's write (the "WAL-reset bug", sqlite.org/wal.html). So a second connection holds the
/// write lock throughout. SQLITE_CHECKPOINT_FULL would not do: if it cannot get that lock, it goes
/// on without it. The checkpoint at close is safe, since it locks the whole file.
class sqlite_checkpointer {
public:
  /// Call it after each commit. A checkpoint that fails loses nothing, and is tried after the next.
  /// `longest_log` is in pages, and its default is SQLite's own.
  void after_commit(sqlite_connection& writer, int longest_log = 1000) {
    if (writer.log_pages() < longest_log) return;
    try {
      if (!guard_) guard_.emplace(writer.file());
      const sqlite_connection::transaction no_writers{
          *guard_, sqlite_connection::transaction::access::write};
      writer.checkpoint();
    } catch (const sqlite_error&) {
      guard_.reset();
    }
  }

private:
  std::optional<sqlite_connection> guard_;
};

}  // namespace greenroom
