// What every journal promises, asked of each kind alike.

#include <future>
#include <mutex>

#include <catch2/catch.hpp>

#include "node/journal/open_journal.hpp"
#include "tests/processes/local_pgbouncer.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/secured_etcd.hpp"
#include "tests/support/memory_journal.hpp"
#include "tests/support/random_bytes.hpp"

namespace greenroom {
namespace {

// Each kind of store starts empty, and gives any number of connections to it.

class simulated_store {
public:
  /// It has no connections of its own, and no thread may share it.
  static constexpr auto racing = std::launch::deferred;
  std::shared_ptr<journal> connect() { return journal_; }

private:
  std::shared_ptr<journal> journal_ = std::make_shared<memory_journal>();
};

class sqlite_store {
public:
  static constexpr auto racing = std::launch::async;
  std::shared_ptr<journal> connect() {
    return open_journal({.url = "sqlite:" + (folder_ / "journal.db").string()});
  }

private:
  temporary_folder folder_;
};

std::string unused_prefix() {
  static int used = 0;
  return "contract/" + std::to_string(++used);
}

class etcd_store {
public:
  static constexpr auto racing = std::launch::async;
  std::shared_ptr<journal> connect() {
    static const local_etcd etcd{etcd_program()};
    return open_journal({.url = etcd.journal_url(prefix_)});
  }

private:
  std::string prefix_ = unused_prefix();
};

template <bool IsCurrent>
class secured_etcd_store {
public:
  static constexpr auto racing = std::launch::async;
  std::shared_ptr<journal> connect() {
    static const test_certificates certificates;
    static const local_etcd etcd{
        IsCurrent ? current_etcd_program() : etcd_program(),
        {.members = 1, .flags = {"--bcrypt-cost=4"}, .tls = certificates.files()}};
    static std::once_flag secured;
    std::call_once(secured, require_password, std::cref(etcd), "ana", "pass word",
                   certificates.files());
    return open_journal({etcd.journal_url(prefix_), certificates.files(), "ana", "pass word"});
  }

private:
  std::string prefix_ = unused_prefix();
};

std::string unused_schema() {
  static int used = 0;
  return "contract_" + std::to_string(++used);
}

class secured_postgres_store {
public:
  static constexpr auto racing = std::launch::async;
  std::shared_ptr<journal> connect() {
    static const test_certificates certificates;
    static const test_postgres server{postgres_root(), {.tls = certificates.files()}};
    return open_journal({server.journal_url(schema_), {.ca = certificates.files().ca}});
  }

private:
  std::string schema_ = unused_schema();
};

class pooled_postgres_store {
public:
  static constexpr auto racing = std::launch::async;
  std::shared_ptr<journal> connect() {
    static const test_postgres server{postgres_root()};
    static const local_pgbouncer pooler{server};
    return open_journal({server.journal_url(schema_, {pooler.address()})});
  }

private:
  std::string schema_ = unused_schema();
};

using every_store =
    std::tuple<simulated_store, sqlite_store, etcd_store, secured_etcd_store<false>,
               secured_etcd_store<true>, secured_postgres_store, pooled_postgres_store>;

}  // namespace

TEMPLATE_LIST_TEST_CASE("a new journal holds nothing", "[contract]", every_store) {
  TestType store;
  patient_journal log{store.connect()};

  CHECK(log.read(1).head == 0);
  CHECK(log.read(1).batches.empty());
  CHECK(log.manifests().empty());
  CHECK_FALSE(log.load_part(1, 0));
}

TEMPLATE_LIST_TEST_CASE("only the position after the head can be appended, and only once",
                        "[contract]", every_store) {
  TestType store;
  patient_journal mine{store.connect()};
  patient_journal theirs{store.connect()};

  CHECK_FALSE(mine.append(0, "before the start"));
  CHECK_FALSE(mine.append(2, "too far"));
  REQUIRE(mine.append(1, "one"));
  CHECK_FALSE(theirs.append(1, "another one"));
  CHECK_FALSE(theirs.append(3, "too far"));
  CHECK(theirs.append(2, "two"));
  CHECK_FALSE(mine.append(2, "another two"));

  CHECK(mine.read(1).head == 2);
  CHECK(mine.read_all(1) == std::vector<std::string>{"one", "two"});
}

TEMPLATE_LIST_TEST_CASE("a repeat of an append that happened changes nothing", "[contract]",
                        every_store) {
  TestType store;
  patient_journal log{store.connect()};
  REQUIRE(log.append(1, "one"));
  REQUIRE(log.append(2, "two"));

  CHECK(log.append(1, "one"));  // Refused, and then found to be there.

  CHECK(log.read(1).head == 2);
  CHECK(log.read_all(1) == std::vector<std::string>{"one", "two"});
}

TEMPLATE_LIST_TEST_CASE("a read sees every append that returned before it", "[contract]",
                        every_store) {
  TestType store;
  patient_journal writer{store.connect()};
  patient_journal reader{store.connect()};

  for (journal_position position = 1; position <= 30; ++position) {
    REQUIRE(writer.append(position, std::to_string(position)));
    const journal_page page = reader.read(position);
    REQUIRE(page.head == position);
    REQUIRE(page.batches == std::vector{std::to_string(position)});
  }
  CHECK(reader.read(31).head == 30);
  CHECK(reader.read(31).batches.empty());
}

TEMPLATE_LIST_TEST_CASE("any bytes come back as they were, up to the largest value", "[contract]",
                        every_store) {
  TestType store;
  patient_journal log{store.connect()};
  std::vector<std::string> batches{"", std::string(1, '\0'), "\xff\xfe\"\n"};
  batches.resize(40, "small, so that pages grow long");
  for (unsigned seed = 0; seed < 6; ++seed) {
    batches.push_back(random_bytes(journal::largest_value, seed));
  }

  for (std::size_t index = 0; index < batches.size(); ++index) {
    REQUIRE(log.append(index + 1, batches[index]));
  }
  log.save_part(1, 0, batches.back());
  log.save_part(1, 1, "");

  CHECK((log.read_all(1) == batches));
  CHECK((log.load_part(1, 0) == batches.back()));
  CHECK((log.load_part(1, 1) == ""));
}

TEMPLATE_LIST_TEST_CASE("a long journal is read in pages, and trimmed in whole", "[contract]",
                        every_store) {
  TestType store;
  patient_journal log{store.connect()};
  std::vector<std::string> batches;
  for (journal_position position = 1; position <= 1100; ++position) {
    REQUIRE(log.append(position, batches.emplace_back(std::to_string(position))));
  }

  CHECK(log.read(1).batches.size() < batches.size());
  CHECK(log.read_all(1) == batches);

  log.trim(1090);
  for (const journal_position gone : {1, 257, 1000, 1001, 1089}) {
    CHECK(log.read(gone).batches.empty());
  }
  CHECK(log.read_all(1090).size() == 11);
}

TEMPLATE_LIST_TEST_CASE("writers that race each win some positions, and no position twice",
                        "[contract]", every_store) {
  constexpr std::size_t wins_each = 25;
  TestType store;
  std::vector<std::future<std::map<journal_position, std::string>>> writers;
  for (const std::string name : {"a", "b", "c"}) {
    writers.push_back(std::async(TestType::racing, [name, connection = store.connect()] {
      patient_journal log{connection};
      std::map<journal_position, std::string> won;
      while (won.size() < wins_each) {
        const journal_position next = log.read(1).head + 1;
        if (log.append(next, name)) won[next] = name;
      }
      return won;
    }));
  }

  std::vector<std::string> claimed(3 * wins_each);
  for (auto& writer : writers) {
    for (const auto& [position, name] : writer.get()) claimed.at(position - 1) += name;
  }
  CHECK(patient_journal{store.connect()}.read_all(1) == claimed);
}

TEMPLATE_LIST_TEST_CASE("a snapshot is listed once its manifest is saved, oldest first",
                        "[contract]", every_store) {
  TestType store;
  patient_journal writer{store.connect()};
  patient_journal reader{store.connect()};

  writer.save_part(100, 0, "a first try");
  writer.save_part(100, 0, "first");
  writer.save_part(100, 1, "second");
  CHECK(reader.manifests().empty());
  CHECK(writer.save_manifest({100, 2}));
  CHECK(writer.save_manifest({100, 2}));
  writer.save_part(20, 0, "older");
  CHECK(writer.save_manifest({20, 1}));

  CHECK(reader.manifests() == std::vector<snapshot_manifest>{{20, 1}, {100, 2}});
  CHECK((reader.load_part(100, 0) == "first"));
  CHECK((reader.load_part(100, 1) == "second"));
  CHECK_FALSE(reader.load_part(100, 2));
}

TEMPLATE_LIST_TEST_CASE("a trim deletes all that is below it, unfinished snapshots too",
                        "[contract]", every_store) {
  TestType store;
  patient_journal log{store.connect()};
  for (journal_position position = 1; position <= 6; ++position) {
    REQUIRE(log.append(position, std::to_string(position)));
    for (std::uint32_t part = 0; part < 5; ++part) log.save_part(position, part, "part");
    if (position % 2 == 0) REQUIRE(log.save_manifest({position, 5}));
  }

  log.trim(4);
  log.trim(4);
  log.trim(2);

  CHECK(log.read(3).head == 6);
  CHECK(log.read(3).batches.empty());
  CHECK(log.read_all(4) == std::vector<std::string>{"4", "5", "6"});
  CHECK(log.manifests() == std::vector<snapshot_manifest>{{4, 5}, {6, 5}});
  CHECK_FALSE(log.load_part(2, 0));
  CHECK_FALSE(log.load_part(3, 4));
  CHECK(log.load_part(4, 0));
  CHECK(log.load_part(5, 0));
}

TEMPLATE_LIST_TEST_CASE("a journal that is trimmed bare is not taken for a new one", "[contract]",
                        every_store) {
  TestType store;
  patient_journal log{store.connect()};
  REQUIRE(log.append(1, "one"));
  REQUIRE(log.append(2, "two"));

  log.trim(3);

  patient_journal newcomer{store.connect()};
  CHECK(newcomer.read(1).head == 2);
  CHECK(newcomer.read(1).batches.empty());
  CHECK_FALSE(newcomer.append(1, "a second beginning"));
  CHECK_FALSE(newcomer.append(2, "a second two"));
  CHECK(newcomer.append(3, "three"));
}

TEMPLATE_LIST_TEST_CASE("an unfinished snapshot is dropped for good, and no other is touched",
                        "[contract]", every_store) {
  TestType store;
  patient_journal slow{store.connect()};
  patient_journal next{store.connect()};
  for (const journal_position snapshot : {1, 2, 3, 4}) {
    for (std::uint32_t part = 0; part < 10; ++part) slow.save_part(snapshot, part, "part");
  }
  REQUIRE(slow.save_manifest({2, 10}));

  next.drop_unfinished(4);

  CHECK_FALSE(next.load_part(1, 0));
  CHECK_FALSE(next.load_part(3, 9));
  CHECK(next.load_part(2, 9));
  slow.save_part(3, 10, "the last part");
  CHECK_FALSE(slow.save_manifest({3, 11}));
  CHECK(slow.save_manifest({4, 10}));
  CHECK(next.manifests() == std::vector<snapshot_manifest>{{2, 10}, {4, 10}});
}

TEMPLATE_LIST_TEST_CASE("the space in use rises with what is stored, and falls with a trim",
                        "[contract]", every_store) {
  constexpr std::size_t batch_size = 100'000;
  TestType store;
  patient_journal log{store.connect()};
  log.check_rights();
  const std::uint64_t at_first = log.space().used;
  journal_position head = 0;

  while (head < 20) REQUIRE(log.append(++head, random_bytes(batch_size, 1)));
  CHECK(eventually([&] { return log.space().used >= at_first + 15 * batch_size; }));
  CHECK(log.space().limit > 20 * batch_size);

  log.trim(head);
  // etcd counts a page as free only after a later write.
  CHECK(eventually(
      [&] { return log.append(++head, "") && log.space().used < at_first + 5 * batch_size; }));
}

}  // namespace greenroom
