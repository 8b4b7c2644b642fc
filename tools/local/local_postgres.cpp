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

local_postgres::local_postgres(const fs::path& root) : local_postgres{root, 1} {
  start_server(0);
  add_user();
}

local_postgres::local_postgres(const fs::path& root, std::size_t servers)
    : servers_(servers),
      // Root's own TMPDIR may be closed to other users.
      folder_{geteuid() == 0 ? fs::path{"/tmp"} : fs::temp_directory_path()},
      user_{geteuid() == 0 ? std::optional{nobody} : std::nullopt},
      root_{absolute(root)},
      password_{new_password()},
      admin_password_{new_password()} {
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
  std::ofstream{data_of(0) / "postgresql.conf", std::ios::app}
      << "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
         "dynamic_shared_memory_type = mmap\nshared_buffers = 64MB\n";
}

void local_postgres::add_user() const {
  postgres_connection admin = connect(0, "postgres");
  for (const std::string& statement :
       {fmt::format("CREATE ROLE greenroom LOGIN PASSWORD '{}'", password_),
        std::string{"CREATE DATABASE studio"},
        std::string{"GRANT CREATE ON DATABASE studio TO greenroom"}}) {
    admin.run(statement, {}, patience);
  }
}

local_postgres::~local_postgres() {
  // SIGKILL would leave its shared memory behind.
  for (server& each : servers_) {
    if (!each.process) continue;
    each.process->signal(SIGQUIT);
    each.process->wait(patience);
  }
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
          patience) != 0) {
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

void local_postgres::start_server(std::size_t index) {
  server& started = servers_.at(index);
  started.process.emplace(
      spec_for(programs_under(root_) / "postgres",
               {"-D", data_of(index), "-p", std::to_string(started.port.number())}));
  for (const auto deadline = std::chrono::steady_clock::now() + patience;;) {
    try {
      connect(index, "postgres").run("SELECT");
      return;
    } catch (const journal_error&) {
      if (!started.process->running() || std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error{"PostgreSQL did not start:\n" + text_in(folder_ / "log")};
      }
      std::this_thread::sleep_for(poll_interval);
    }
  }
}

std::vector<std::uint16_t> local_postgres::ports() const {
  std::vector<std::uint16_t> all;
  all.reserve(servers_.size());
  for (const server& each : servers_) all.push_back(each.port.number());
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

}  // namespace greenroom
