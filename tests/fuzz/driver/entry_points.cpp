// libFuzzer's way into the target that GREENROOM_FUZZ_TARGET names. With GREENROOM_FUZZ_CORPUS, the
// target's seeds are written to that folder first.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "msgpack_mutator.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"

namespace {

const greenroom::fuzz_target& chosen_target() {
  static const greenroom::fuzz_target& chosen = []() -> const greenroom::fuzz_target& {
    const char* name = std::getenv("GREENROOM_FUZZ_TARGET");
    for (const greenroom::fuzz_target* target : greenroom::fuzz_targets()) {
      if (name != nullptr && target->name == name) return *target;
    }
    throw std::invalid_argument{"GREENROOM_FUZZ_TARGET names no target"};
  }();
  return chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* corpus = std::getenv("GREENROOM_FUZZ_CORPUS");
  if (corpus == nullptr) return 0;
  for (int number = 0; const std::string& seed : chosen_target().seeds()) {
    std::ofstream{std::filesystem::path{corpus} / fmt::format("seed-{}", ++number)} << seed;
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen_target().run({data, size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  std::minstd_rand random{seed};
  if (chosen_target().is_msgpack && random() % 4 != 0) {
    const std::string changed = greenroom::mutate_msgpack({data, size}, random);
    if (!changed.empty() && changed.size() <= most) return changed.copy(data, most);
  }
  return LLVMFuzzerMutate(data, size, most);
}
}
// NOLINTEND(readability-identifier-naming)
