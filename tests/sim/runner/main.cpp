// Runs seeds of the simulation.
//
//   run_seeds FIRST COUNT            fails if any seed breaks a promise
//   run_seeds FIRST COUNT WORDS      succeeds as soon as a checker reports a breach in those words

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/sim/world/random_run.hpp"

namespace greenroom {
namespace {

bool promises_hold(const std::string& program, std::uint64_t first, std::uint64_t count) {
  constexpr std::size_t breaches_shown = 5;
  run_report total;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const run_report report = run_seed(seed);
    total.faults += report.faults;
    total.tickets += report.tickets;
    total.matched += report.matched;
    if (report.broken.empty()) continue;
    ++failed;
    fmt::print("Seed {} failed. To replay it: SPDLOG_LEVEL=info {} {} 1\n", seed, program, seed);
    for (std::size_t i = 0; i < std::min(breaches_shown, report.broken.size()); ++i) {
      fmt::print("  {}\n", report.broken[i]);
    }
  }
  fmt::print("{} seeds, {} faults, {} tickets acknowledged, {} matched; {} seeds broke a promise\n",
             count, total.faults, total.tickets, total.matched, failed);
  return failed == 0;
}

bool is_caught(const std::string& words, std::uint64_t first, std::uint64_t count) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    for (const std::string& breach : run_seed(seed).broken) {
      if (breach.find(words) == std::string::npos) continue;
      fmt::print("Caught by seed {}. {}\n", seed, breach);
      return true;
    }
  }
  fmt::print("No checker said \"{}\"\n", words);
  return false;
}

bool run(const std::vector<std::string>& words) {
  const std::uint64_t first = std::stoull(words.at(1));
  const std::uint64_t count = std::stoull(words.at(2));
  return words.size() == 3 ? promises_hold(words[0], first, count)
                           : is_caught(words[3], first, count);
}

}  // namespace
}  // namespace greenroom

int main(int argc, char** argv) {
  try {
    return greenroom::run({argv, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nUsage: run_seeds FIRST COUNT [WORDS]\n", error.what());
    return 2;
  }
}
