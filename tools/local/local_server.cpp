#include "tools/local/local_server.hpp"

#include <csignal>
#include <deque>
#include <fstream>
#include <thread>
#include <utility>

#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr int ready_status = 200;
constexpr duration readiness_poll = 20ms;
constexpr std::size_t quoted_log_lines = 20;

}  // namespace

local_server::local_server(std::string name, process_spec spec, http_call readiness, tls_files tls)
    : name_{std::move(name)},
      spec_{std::move(spec)},
      readiness_{std::move(readiness)},
      http_{std::move(tls)} {}

void local_server::start() {
  process_.emplace(spec_);
}

void local_server::kill() {
  process_.reset();
}

std::optional<int> local_server::stop(duration patience) {
  process().signal(SIGTERM);
  return process().wait(patience);
}

void local_server::pause() {
  process().signal(SIGSTOP);
}

void local_server::resume() {
  process().signal(SIGCONT);
}

bool local_server::ready() {
  try {
    return http_.send(readiness_).status == ready_status;
  } catch (const http_error&) {
    return false;
  }
}

void local_server::wait_until_ready(duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!ready()) {
    if (!running() || std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error{fmt::format("{} {}. Its log ends:\n{}", name_,
                                           running() ? "did not become ready" : "has stopped",
                                           log(quoted_log_lines))};
    }
    std::this_thread::sleep_for(readiness_poll);
  }
}

std::string local_server::log(std::size_t most_lines) const {
  std::ifstream file{spec_.output};
  std::deque<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line + '\n');
    if (lines.size() > most_lines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace greenroom
