#include "tools/local/child_process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <thread>

namespace greenroom {
namespace {

constexpr int could_not_run = 127;
constexpr int ended_by_signal = 128;
constexpr duration exit_poll = 2ms;

std::vector<std::string> environment_for(const process_spec& spec) {
  std::vector<std::string> variables;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view variable{*inherited};
    const std::string name{variable.substr(0, variable.find('='))};
    if (name.starts_with("GREENROOM_") || name.starts_with("ETCD") || name.starts_with("PG"))
      continue;
    if (!spec.environment.contains(name)) variables.emplace_back(variable);
  }
  for (const auto& [name, value] : spec.environment) {
    variables.push_back(std::string{name}.append("=").append(value));
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between fork and exec, where another thread's lock may be held: system calls only.
[[noreturn]] void become(const process_spec& spec, char** arguments, char** variables,
                         pid_t parent) {
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  const auto redirect = [](int stream, const char* path, int flags) {
    if (dup2(open(path, flags, S_IRUSR | S_IWUSR), stream) < 0) _exit(could_not_run);
  };
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND;
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, spec.output.c_str(), appending);
  redirect(STDERR_FILENO, (spec.errors.empty() ? spec.output : spec.errors).c_str(), appending);
  closefrom(STDERR_FILENO + 1);
  if (spec.user &&
      (setgroups(0, nullptr) != 0 || setgid(*spec.user) != 0 || setuid(*spec.user) != 0))
    _exit(could_not_run);
  // A change of user would undo this.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(could_not_run);
  if (spec.folder.empty() || chdir(spec.folder.c_str()) == 0) {
    execve(arguments[0], arguments, variables);
  }
  _exit(could_not_run);
}

}  // namespace

child_process::child_process(const process_spec& spec) {
  std::vector<std::string> arguments = spec.arguments;
  std::vector<std::string> variables = environment_for(spec);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> variable_pointers = pointers_to(variables);
  const pid_t parent = getpid();
  pid_ = access(arguments.at(0).c_str(), X_OK) == 0 ? fork() : -1;
  if (pid_ < 0) {
    throw std::system_error{errno, std::generic_category(), "cannot run " + arguments[0]};
  }
  if (pid_ == 0) become(spec, argument_pointers.data(), variable_pointers.data(), parent);
}

child_process::~child_process() {
  if (status_) return;
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void child_process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<int> child_process::wait(duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!status_) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : ended_by_signal + WTERMSIG(status);
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(exit_poll);
    }
  }
  return status_;
}

}  // namespace greenroom
