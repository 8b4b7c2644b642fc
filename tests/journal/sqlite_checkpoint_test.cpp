// SQLite before 3.51.3 loses commits if another connection writes while a checkpoint is under way.
// Whether that race is lost depends on the scheduler, so this checks that it cannot be entered.

#include <sys/stat.h>

#include <sqlite3.h>
#include <catch2/catch.hpp>

#include "node/journal/open_journal.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {
namespace {

/// Tries for the write lock whenever SQLite writes to the main file, which only a checkpoint does.
class rival_writer {
public:
  explicit rival_writer(const std::filesystem::path& file) {
    REQUIRE(stat(file.c_str(), &watched_) == 0);
    REQUIRE(sqlite3_open(file.c_str(), &connection_) == SQLITE_OK);
    REQUIRE(takes_write_lock());
    REQUIRE(real_write_ != nullptr);
    present = this;
    system_->xSetSystemCall(system_, "pwrite64", reinterpret_cast<sqlite3_syscall_ptr>(on_write));
  }
  rival_writer(const rival_writer&) = delete;
  rival_writer& operator=(const rival_writer&) = delete;
  ~rival_writer() {
    system_->xSetSystemCall(system_, "pwrite64", nullptr);
    sqlite3_close(connection_);
  }

  int pages_checkpointed = 0;
  int overlaps = 0;

private:
  static ssize_t on_write(int descriptor, const void* bytes, std::size_t size, off64_t offset) {
    struct stat written {};
    if (fstat(descriptor, &written) == 0 && written.st_ino == present->watched_.st_ino) {
      ++present->pages_checkpointed;
      if (present->takes_write_lock()) ++present->overlaps;
    }
    return reinterpret_cast<decltype(&on_write)>(present->real_write_)(descriptor, bytes, size,
                                                                       offset);
  }

  bool takes_write_lock() {
    return sqlite3_exec(connection_, "BEGIN IMMEDIATE; ROLLBACK", nullptr, nullptr, nullptr) ==
           SQLITE_OK;
  }

  static inline rival_writer* present = nullptr;
  sqlite3_vfs* system_ = sqlite3_vfs_find(nullptr);
  sqlite3_syscall_ptr real_write_ = system_->xGetSystemCall(system_, "pwrite64");
  struct stat watched_ {};
  sqlite3* connection_ = nullptr;
};

}  // namespace

TEST_CASE("no other connection can write while the log is checkpointed, and the log stays short") {
  const temporary_folder folder;
  const auto log = open_journal({.url = "sqlite:" + (folder / "journal.db").string()});
  const rival_writer rival{folder / "journal.db"};
  const std::string value(journal::largest_value, 'x');
  const bool by_appends = GENERATE(true, false);

  for (std::uint32_t count = 1; count <= 30; ++count) {
    if (by_appends) REQUIRE(log->append(count, value));
    if (!by_appends) log->save_part(1, count, value);
  }

  CHECK(rival.pages_checkpointed > 5000);
  CHECK(rival.overlaps == 0);
  CHECK(file_size(folder / "journal.db-wal") < 8 * value.size());
}

}  // namespace greenroom
