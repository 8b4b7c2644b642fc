#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/local/child_process.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {

/// The binary under test: this build's, or the one that GREENROOM_TEST_BINARY names.
[[nodiscard]] std::filesystem::path greenroom_program();

/// "etcd" or "etcdctl", as scripts/test unpacks them.
[[nodiscard]] std::filesystem::path etcd_program(const std::string& name = "etcd");

/// An etcd that lets only root compact its history, as all do from 3.4.42, 3.5.28 and 3.6.9 on.
[[nodiscard]] std::filesystem::path current_etcd_program();

/// Where scripts/test unpacks PostgreSQL and PgBouncer.
[[nodiscard]] std::filesystem::path postgres_root();

[[nodiscard]] std::string contents_of(const std::filesystem::path& file);

[[nodiscard]] double resident_megabytes(const child_process& process);

struct command_result {
  int status = 0;
  std::string output;
  std::string errors;
};

/// A command that runs in an empty folder of its own, with its output kept.
class running_command {
public:
  /// The first argument is the program's path.
  explicit running_command(std::vector<std::string> arguments,
                           std::map<std::string, std::string> environment = {});

  [[nodiscard]] child_process& process() { return process_; }
  [[nodiscard]] std::string output_so_far() const;
  /// Throws if the command outlasts `patience`.
  command_result finish(duration patience = 3min);

private:
  temporary_folder folder_;
  child_process process_;
};

/// Runs `greenroom` with these arguments, to its end.
command_result run_greenroom(std::vector<std::string> arguments,
                             std::map<std::string, std::string> environment = {});

/// Runs a tool that a test needs, and returns its output. Throws if it fails.
std::string run_tool(const std::vector<std::string>& arguments);

}  // namespace greenroom
