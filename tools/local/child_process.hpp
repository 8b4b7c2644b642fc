#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/time.hpp"

namespace greenroom {

struct process_spec {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  /// Set on top of this process's variables. Those that configure Greenroom, PostgreSQL or etcd are
  /// not inherited, so that a child never joins a cluster that the user's shell happens to name.
  std::map<std::string, std::string> environment;
  std::filesystem::path output = "/dev/null";  ///< Standard output is appended to it.
  std::filesystem::path errors;                ///< Standard error; left out, it joins `output`.
  std::filesystem::path folder;                ///< Left out, the current one.
  std::optional<uid_t> user;  ///< Root may name one to run it as, in the group of the same number.
};

/// A running program. It is killed when this is destroyed, and by the kernel when the thread that
/// started it ends, however that comes about. Ctrl-C at the terminal does not reach it.
class child_process {
public:
  /// Throws `std::system_error` if the program cannot be run.
  explicit child_process(const process_spec& spec);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  [[nodiscard]] pid_t pid() const { return pid_; }

  /// Does nothing once `wait` has seen the end, when the id may be another process's.
  void signal(int number) const;

  /// The exit status, or 128 plus the signal that ended it. Empty if it outlasts `patience`.
  std::optional<int> wait(duration patience);

  [[nodiscard]] bool running() { return !wait(0ms); }

private:
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace greenroom
