#include "tests/processes/test_postgres.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include "tests/processes/programs.hpp"

namespace greenroom {

test_postgres::test_postgres(const std::filesystem::path& root, const postgres_plan& plan)
    : local_postgres{root, plan.has_standby ? 2U : 1U} {
  configure(plan);
  start();
  if (plan.has_standby) make_standby();
  add_user();
}

void test_postgres::configure(const postgres_plan& plan) const {
  std::ofstream settings{data_of(0) / "postgresql.conf", std::ios::app};
  settings << "wal_retrieve_retry_interval = 100ms\nwal_keep_size = 256MB\n";
  if (plan.has_standby) settings << "synchronous_standby_names = '*'\n";
  for (const std::string& line : plan.settings) settings << line << '\n';
  if (plan.tls.ca.empty()) return;
  settings << fmt::format("ssl = on\nssl_cert_file = '{}'\nssl_key_file = '{}'\n",
                          write("server.crt", contents_of(plan.tls.certificate)).string(),
                          write("server.key", contents_of(plan.tls.key)).string());
  const std::filesystem::path access = data_of(0) / "pg_hba.conf";
  const std::string rules = "hostnossl all greenroom all reject\n" + contents_of(access);
  std::ofstream{access} << rules;
}

void test_postgres::start() {
  start_server(primary_);
}

void test_postgres::make_standby() {
  const std::size_t standby = 1 - primary_;
  remove_all(data_of(standby));
  run_to_end("pg_basebackup",
             {"--pgdata", data_of(standby), "--host=127.0.0.1", "--port",
              std::to_string(servers_.at(primary_).port.number()), "--username=admin",
              "--write-recovery-conf", "--checkpoint=fast", "--no-sync"});
  start_server(standby);
}

postgres_rows test_postgres::sql(const std::string& statement) const {
  return connect(primary_).run(statement, {}, patience);
}

std::vector<pid_t> test_postgres::signal_primary(int number) {
  std::optional<child_process>& parent = servers_.at(primary_).process;
  if (!parent || !parent->running()) return {};
  // Each child has a process group of its own. While their parent stands still, it reaps none, so
  // no id goes stale.
  parent->signal(SIGSTOP);
  std::vector<pid_t> children;
  std::ifstream listed{fmt::format("/proc/{0}/task/{0}/children", parent->pid())};
  for (pid_t child = 0; listed >> child;) ::kill(children.emplace_back(child), number);
  parent->signal(number);
  return children;
}

void test_postgres::kill() {
  const std::vector<pid_t> children = signal_primary(SIGKILL);
  servers_.at(primary_).process.reset();
  // A new server refuses to start while one of them has the old shared memory.
  for (const pid_t child : children) {
    while (!contents_of(fmt::format("/proc/{}/cmdline", child)).empty())
      std::this_thread::sleep_for(poll_interval);
  }
}

void test_postgres::pause() {
  signal_primary(SIGSTOP);
}

void test_postgres::resume() {
  signal_primary(SIGCONT);
}

void test_postgres::hold_standby_back() const {
  postgres_connection standby = connect(1 - primary_, "postgres");
  standby.run("ALTER SYSTEM SET primary_conninfo = ''", {}, patience);
  standby.run("SELECT pg_reload_conf()");
  while (standby.run("SELECT FROM pg_stat_wal_receiver").size() > 0)
    std::this_thread::sleep_for(poll_interval);
}

void test_postgres::fail_over() {
  kill();
  primary_ = 1 - primary_;
  connect(primary_, "postgres").run("SELECT pg_promote()", {}, patience);
  make_standby();
}

}  // namespace greenroom
