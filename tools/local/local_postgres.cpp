#include "tools/local/local_postgres.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include <fmt/format.h>

namespace greenroom {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;
constexpr duration postgres_patience = 60s;
constexpr duration postgres_poll = 20ms;

std::string new_password() {
  std::random_device chance;
  return fmt::format("{:08x}{:08x}{:08x}", chance(), chance(), chance());
}

std::string text_in(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return text.str();
}

void give_to(std::optional<uid_t> user, const fs::path& path) {
  if (user && chown(path.c_str(), *user, *user) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot hand over " + path.string()};
  }
}

}  // namespace

fs::path local_postgres::programs_under(const fs::path& root) {
  fs::path newest;
  std::error_code missing;
  for (const auto& version : fs::directory_iterator{root / "usr/lib/postgresql", missing}) {
    if (exists(version.path() / "bin/postgres")) newest = std::max(newest, version.path() / "bin");
  }
  return newest;
}

local_postgres::local_postgres(const fs::path& root, const postgres_plan& plan)
    // Root's own TMPDIR may be closed to other users.
    : folder_{geteuid() == 0 ? fs::path{"/tmp"} : fs::temp_directory_path()},
      user_{geteuid() == 0 ? std::optional{nobody} : std::nullopt},
      root_{absolute(root)},
      password_{new_password()},
      admin_password_{new_password()},
      has_standby_{plan.has_standby} {
  give_to(user_, folder_.path());
  // So may the folder with the programs.
  if (user_ && root_ != "/") {
    copy(root_ / "usr", folder_ / "usr",
         fs::copy_options::recursive | fs::copy_options::skip_symlinks);
    root_ = folder_.path();
  }
  run_to_end("initdb",
             {"--pgdata", data_of(0), "--username=admin", "--no-locale", "--encoding=UTF8",
              "--no-sync", "--auth=scram-sha-256", "--pwfile", write("password", admin_password_)});
  configure(plan);
  start(0);
  if (has_standby_) make_standby();
  postgres_connection admin = connect(0, "postgres");
  for (const std::string& statement :
       {fmt::format("CREATE ROLE greenroom LOGIN PASSWORD '{}'", password_),
        std::string{"CREATE DATABASE studio"},
        std::string{"GRANT CREATE ON DATABASE studio TO greenroom"}}) {
    admin.run(statement, {}, postgres_patience);
  }
}

local_postgres::~local_postgres() {
  resume();
  // SIGKILL would leave its shared memory behind.
  for (server& each : servers_) {
    if (!each.process) continue;
    each.process->signal(SIGQUIT);
    each.process->wait(postgres_patience);
  }
}

void local_postgres::configure(const postgres_plan& plan) const {
  std::ofstream settings{data_of(0) / "postgresql.conf", std::ios::app};
  settings << "listen_addresses = '127.0.0.1'\nunix_socket_directories = "
              "''\ndynamic_shared_memory_type = mmap\n"
              "shared_buffers = 64MB\nwal_retrieve_retry_interval = 100ms\n"
              "wal_keep_size = 256MB\n";
  if (plan.has_standby) settings << "synchronous_standby_names = '*'\n";
  for (const std::string& line : plan.settings) settings << line << '\n';
  if (plan.tls.ca.empty()) return;
  settings << fmt::format("ssl = on\nssl_cert_file = '{}'\nssl_key_file = '{}'\n",
                          write("server.crt", text_in(plan.tls.certificate)).string(),
                          write("server.key", text_in(plan.tls.key)).string());
  const fs::path access = data_of(0) / "pg_hba.conf";
  const std::string rules = "hostnossl all greenroom all reject\n" + text_in(access);
  std::ofstream{access} << rules;
}

fs::path local_postgres::write(const std::string& name, const std::string& text) const {
  fs::path file = folder_ / name;
  std::ofstream{file} << text;
  permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  give_to(user_, file);
  return file;
}

fs::path local_postgres::data_of(std::size_t index) const {
  return folder_ / fmt::format("data-{}", index);
}

process_spec local_postgres::spec_for(const fs::path& program,
                                      std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), root_ / program);
  return {.arguments = std::move(arguments),
          .environment = {{"PGPASSWORD", admin_password_}, {"LC_ALL", "C"}},
          .output = folder_ / "log",
          .folder = folder_.path(),
          .user = user_};
}

void local_postgres::run_to_end(const std::string& program,
                                std::vector<std::string> arguments) const {
  if (child_process{spec_for(programs_under(root_) / program, std::move(arguments))}.wait(
          postgres_patience) != 0) {
    throw std::runtime_error{fmt::format("{} failed:\n{}", program, text_in(folder_ / "log"))};
  }
}

postgres_connection local_postgres::connect(std::size_t index, const std::string& database) const {
  return {{{"host", "127.0.0.1"},
           {"port", std::to_string(servers_.at(index).port.number())},
           {"user", "admin"},
           {"password", admin_password_},
           {"dbname", database},
           {"connect_timeout", "30"}},
          "on loopback"};
}

void local_postgres::start(std::size_t index) {
  server& started = servers_.at(index);
  started.process.emplace(
      spec_for(programs_under(root_) / "postgres",
               {"-D", data_of(index), "-p", std::to_string(started.port.number())}));
  for (const auto deadline = std::chrono::steady_clock::now() + postgres_patience;;) {
    try {
      connect(index, "postgres").run("SELECT");
      return;
    } catch (const journal_error&) {
      if (!started.process->running() || std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error{"PostgreSQL did not start:\n" + text_in(folder_ / "log")};
      }
      std::this_thread::sleep_for(postgres_poll);
    }
  }
}

void local_postgres::start() {
  start(primary_);
}

void local_postgres::make_standby() {
  const std::size_t standby = 1 - primary_;
  remove_all(data_of(standby));
  run_to_end("pg_basebackup",
             {"--pgdata", data_of(standby), "--host=127.0.0.1", "--port",
              std::to_string(servers_.at(primary_).port.number()), "--username=admin",
              "--write-recovery-conf", "--checkpoint=fast", "--no-sync"});
  start(standby);
}

std::vector<std::uint16_t> local_postgres::ports() const {
  std::vector<std::uint16_t> all{servers_[0].port.number()};
  if (has_standby_) all.push_back(servers_[1].port.number());
  return all;
}

std::string local_postgres::journal_url(std::string_view schema,
                                        std::vector<std::string> hosts) const {
  if (hosts.empty()) {
    for (const std::uint16_t port : ports()) hosts.push_back(fmt::format("127.0.0.1:{}", port));
  }
  return fmt::format("postgres://greenroom:{}@{}/studio?schema={}", password_,
                     fmt::join(hosts, ","), schema);
}

postgres_rows local_postgres::sql(const std::string& statement) const {
  return connect(primary_).run(statement, {}, postgres_patience);
}

std::vector<pid_t> local_postgres::signal_primary(int number) {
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

void local_postgres::kill() {
  const std::vector<pid_t> children = signal_primary(SIGKILL);
  servers_.at(primary_).process.reset();
  // A new server refuses to start while one of them has the old shared memory.
  for (const pid_t child : children) {
    while (!text_in(fmt::format("/proc/{}/cmdline", child)).empty())
      std::this_thread::sleep_for(postgres_poll);
  }
}

void local_postgres::pause() {
  signal_primary(SIGSTOP);
}

void local_postgres::resume() {
  signal_primary(SIGCONT);
}

void local_postgres::hold_standby_back() const {
  postgres_connection standby = connect(1 - primary_, "postgres");
  standby.run("ALTER SYSTEM SET primary_conninfo = ''", {}, postgres_patience);
  standby.run("SELECT pg_reload_conf()");
  while (standby.run("SELECT FROM pg_stat_wal_receiver").size() > 0)
    std::this_thread::sleep_for(postgres_poll);
}

void local_postgres::fail_over() {
  kill();
  primary_ = 1 - primary_;
  connect(primary_, "postgres").run("SELECT pg_promote()", {}, postgres_patience);
  make_standby();
}

}  // namespace greenroom
