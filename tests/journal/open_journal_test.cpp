#include "node/journal/open_journal.hpp"

#include <future>

#include <catch2/catch.hpp>

#include "node/journal/store_thread.hpp"
#include "node/system/input_error.hpp"
#include "tests/support/memory_journal.hpp"

namespace greenroom {

TEST_CASE("a bad journal URL or option is refused with its cause") {
  const auto [options, cause] = GENERATE(table<journal_options, std::string>({
      {{.url = ""}, "expected sqlite:PATH"},
      {{.url = "journal.db"}, "expected sqlite:PATH"},
      {{.url = "http://127.0.0.1:2379/g"}, "expected sqlite:PATH"},
      {{.url = "sqlite:"}, "name a file"},
      {{.url = "sqlite:."}, "is a folder"},
      {{.url = "sqlite://journal.db"}, "without the two slashes"},
      {{.url = "sqlite:journal.db", .user = "ana"}, "not for SQLite"},
      {{.url = "postgres://127.0.0.1/g?shema=a"}, "check its parameters"},
      {{.url = "postgres://127.0.0.1/g?schema=a'b"}, "schema takes"},
      {{.url = "postgres://127.0.0.1/g?quota_mib=0"}, "quota_mib takes"},
      {{.url = "etcd://127.0.0.1:2379"}, "a prefix"},
      {{.url = "etcd://127.0.0.1:2379/"}, "a prefix"},
      {{.url = "etcd:///g"}, "member 1 is not HOST:PORT"},
      {{.url = "etcd://127.0.0.1/g"}, "member 1 is not HOST:PORT"},
      {{.url = "etcd://127.0.0.1:1,127.0.0.1:99999/g"}, "member 2 is not HOST:PORT"},
      {{.url = "etcd://127.0.0.1:1;127.0.0.1:2/g"}, "is not HOST:PORT"},
      {{.url = "etcd://127.0.0.1:1,etcd://127.0.0.1:2/g"}, "without a scheme"},
      {{.url = "etcd://ana:word@127.0.0.1:1/g"}, "cannot hold a user or a password"},
      {{.url = "etcd://127.0.0.1:1/g", .tls = {.ca = "ca.crt"}}, "need etcds://"},
      {{.url = "etcd://127.0.0.1:1/g", .user = "ana"}, "both a user and a password"},
      {{.url = "etcds://127.0.0.1:1/g", .tls = {.key = "my.key"}}, "certificate and its key"},
      {{.url = "etcds://127.0.0.1:1/g", .tls = {.ca = "none.crt"}}, "cannot read none.crt"},
  }));
  CAPTURE(options.url);

  CHECK_THROWS_AS(open_journal(options), input_error);
  CHECK_THROWS_WITH(open_journal(options), Catch::Contains(cause));
}

TEST_CASE("no typing error in a journal's URL gets its password printed") {
  const std::string url =
      GENERATE("etdc://ana:hunter2@127.0.0.1:1/g", "etcd:/ana:hunter2@127.0.0.1:1/g",
               "ana:hunter2@127.0.0.1:1/g", "etcd://ana:hunter2127.0.0.1:1/g",
               "etcd://ana:hunter2/x@127.0.0.1:1/g", "etcd://ana:12/hunter2@127.0.0.1:1/g",
               "etcd://127.0.0.1:1/g?password=hunter2", "etcd://ana:hunter2,127.0.0.1:1/g",
               "sqlite://ana:hunter2@127.0.0.1/g", "postgres://127.0.0.1/g?pasword=hunter2",
               "postgres://ana:hunter2/x@127.0.0.1/g", "postgres://ana:x@hunter2@127.0.0.1/g",
               "postgres://ana:hunter2%@127.0.0.1/g", "postgres://ana:hunter2127.0.0.1/g",
               "postgres://127.0.0.1/g&password=hunter2", "postgress://ana:hunter2@127.0.0.1/g");
  CAPTURE(url);

  CHECK_THROWS_WITH(open_journal({.url = url}), !Catch::Contains("hunter2"));
}

TEST_CASE("a PostgreSQL journal's name has its hosts, database and schema, and no password") {
  CHECK(journal_name("PostgreSQL://ana:hunter?2@a:1,b:2/studio?schema=EU&sslpassword=hunter2") ==
        "postgres://a:1,b:2/studio?schema=eu");
  CHECK(journal_name("postgres://a/studio?password=hunter2") ==
        "postgres://a/studio?schema=greenroom");
}

TEST_CASE("a journal's thread runs jobs in order, each followed by its report") {
  std::vector<std::string> steps;
  std::promise<void> finished;
  journal_thread worker{std::make_unique<memory_journal>()};

  for (const journal_position position : {1, 2}) {
    worker.post([&, position](journal& log) {
      steps.emplace_back(log.append(position, "batch") ? "appended" : "refused");
      return [&] { steps.emplace_back("reported"); };
    });
  }
  worker.post([&](journal&) { return [&] { finished.set_value(); }; });
  finished.get_future().wait();

  CHECK(steps == std::vector<std::string>{"appended", "reported", "appended", "reported"});
}

TEST_CASE("a journal's thread that has stopped neither runs nor keeps a job") {
  journal_thread worker{std::make_unique<memory_journal>()};
  const auto runs = std::make_shared<int>(0);

  worker.stop();
  worker.post([runs](journal&) { return [runs] { ++*runs; }; });

  CHECK(*runs == 0);
  CHECK(runs.use_count() == 1);
}

}  // namespace greenroom
