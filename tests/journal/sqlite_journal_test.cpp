#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <future>
#include <latch>

#include <catch2/catch.hpp>

#include "node/journal/open_journal.hpp"
#include "node/journal/sqlite_connection.hpp"
#include "node/system/input_error.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/programs.hpp"

namespace greenroom {
namespace {

struct journal_file {
  temporary_folder folder;
  std::filesystem::path path = folder / "journal.db";

  [[nodiscard]] std::unique_ptr<journal> open() const {
    return open_journal({.url = "sqlite:" + path.string()});
  }
};

/// While this lives, no file of this process can grow past a size, as on a disk that is full.
class file_size_limit {
public:
  explicit file_size_limit(rlim_t bytes) : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  file_size_limit(const file_size_limit&) = delete;
  file_size_limit& operator=(const file_size_limit&) = delete;
  ~file_size_limit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

private:
  rlimit before_{};
  void (*handler_)(int);
};

}  // namespace

TEST_CASE("what was appended to a file is there when it is opened again") {
  const journal_file file;
  REQUIRE(file.open()->append(1, "one"));

  CHECK(file.open()->read(1).batches == std::vector<std::string>{"one"});
}

TEST_CASE("connections that create one file at once share one journal") {
  constexpr int creators = 9;
  for (int round = 0; round < 20; ++round) {
    const journal_file file;
    std::latch together{creators};
    std::vector<std::future<bool>> firsts(creators);
    int name = 0;
    for (auto& first : firsts) {
      first = std::async(std::launch::async, [&, batch = std::to_string(++name)] {
        together.arrive_and_wait();
        return patient_journal{file.open()}.append(1, batch);
      });
    }
    REQUIRE(std::ranges::count_if(firsts, [](auto& first) { return first.get(); }) == 1);
  }
}

TEST_CASE("a missing folder is named, and not created") {
  journal_file file;
  file.path = file.folder / "missing/journal.db";

  CHECK_THROWS_AS(file.open(), input_error);
  CHECK_THROWS_WITH(file.open(), Catch::Contains("/missing does not exist"));
  CHECK(std::filesystem::is_empty(file.folder.path()));
}

TEST_CASE("another program's file is refused, and left as it was") {
  const journal_file file;
  SECTION("text") {
    std::ofstream{file.path} << "[modes.duel]\nteams = 2\n";
  }
  SECTION("a database") {
    sqlite_connection{file.path}.run("CREATE TABLE batches (name TEXT)");
  }
  SECTION("an empty database that a program has marked as its own") {
    sqlite_connection{file.path}.run("PRAGMA application_id = 7");
  }
  const std::string before = contents_of(file.path);

  CHECK_THROWS_AS(file.open(), input_error);
  CHECK_THROWS_WITH(file.open(), Catch::Contains("journal.db is not a Greenroom journal"));
  CHECK(contents_of(file.path) == before);
}

TEST_CASE("a file from a newer release is refused as such") {
  const journal_file file;
  REQUIRE(file.open()->append(1, "one"));
  sqlite_connection{file.path}.run("PRAGMA user_version = 2");

  CHECK_THROWS_WITH(file.open(), Catch::Contains("layout 2, from a newer Greenroom"));
}

TEST_CASE("a batch that is lost from a file leaves a gap, and is not written a second time") {
  const journal_file file;
  const auto log = file.open();
  for (journal_position position = 1; position <= 4; ++position) {
    REQUIRE(log->append(position, "batch"));
  }

  sqlite_connection{file.path}.run("DELETE FROM batches WHERE position IN (2, 4)");

  CHECK(log->read(1).batches.size() == 1);
  CHECK(log->read(2).batches.empty());
  CHECK(log->read(4).head == 4);
  CHECK_FALSE(log->append(4, "another"));
}

TEST_CASE("on a full disk an append fails by name, and appends go on once there is room") {
  const journal_file file;
  const auto log = file.open();
  REQUIRE(log->append(1, "one"));
  const std::string large(journal::largest_value, 'x');

  std::string complaint;
  try {
    const file_size_limit full{large.size() / 2};
    (void)log->append(2, large);
  } catch (const journal_error& error) {
    complaint = error.what();
  }

  CHECK_THAT(complaint, Catch::Contains("journal.db: disk I/O error"));
  CHECK(log->read(1).head == 1);
  CHECK(log->append(2, large));
}

TEST_CASE("no append is acknowledged once the file has been deleted") {
  const journal_file file;
  const auto log = file.open();
  REQUIRE(log->append(1, "one"));

  std::filesystem::remove(file.path);

  CHECK_THROWS_WITH(log->append(2, "two"), Catch::Contains("deleted or moved"));
  CHECK_THROWS_WITH(log->read(2), Catch::Contains("deleted or moved"));
}

TEST_CASE("a writer that is stuck fails other appends in time, but no read") {
  const journal_file file;
  const auto log = file.open();
  sqlite_connection stuck{file.path};
  const sqlite_connection::transaction holding{stuck,
                                               sqlite_connection::transaction::access::write};

  CHECK_THROWS_WITH(log->append(1, "one"), Catch::Contains("locked"));
  CHECK(file.open()->read(1).head == 0);
}

TEST_CASE("a file that is trimmed as it is written stops growing") {
  const journal_file file;
  journal_position head = 0;
  const auto size_after_rounds = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const auto log = file.open();
      const journal_position older = head;
      for (int batch = 0; batch < 100; ++batch) REQUIRE(log->append(++head, std::string(500, 'h')));
      log->save_part(head, 0, std::string(20'000, 's'));
      REQUIRE(log->save_manifest({head, 1}));
      log->trim(older);
    }
    return std::filesystem::file_size(file.path);
  };

  const auto settled = size_after_rounds(4);

  CHECK(size_after_rounds(12) < settled * 11 / 10);
}

}  // namespace greenroom
