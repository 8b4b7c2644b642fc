#include "tools/terminal/interruption.hpp"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace greenroom {
namespace {

std::atomic<int> interruption_count = 0;

}  // namespace

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::signal(number, [](int) { ++interruption_count; });
  }
}

bool asked_to_stop() {
  if (interruption_count > 1) throw std::runtime_error{"interrupted"};
  return interruption_count > 0;
}

}  // namespace greenroom
