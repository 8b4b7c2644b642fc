// Runs the fuzzers' seeds, and the inputs in found/ that once broke something, without libFuzzer.

#include <filesystem>
#include <fstream>
#include <sstream>

#include <catch2/catch.hpp>

#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/support/places.hpp"

namespace greenroom {

TEST_CASE("each fuzzer's seeds are accepted, and halves of them do no harm") {
  for (const fuzz_target* target : fuzz_targets()) {
    for (const std::string& seed : target->seeds()) {
      CAPTURE(target->name, seed);
      CHECK(target->run(seed));
      CHECK_NOTHROW(target->run(seed.substr(0, seed.size() / 2)));
    }
    CHECK_FALSE(target->run("\xc1"));
  }
}

TEST_CASE("what the fuzzers have found stays mended") {
  const auto found = std::filesystem::path{source_folder()} / "tests/fuzz/found";
  for (const auto& folder : std::filesystem::directory_iterator{found}) {
    const auto target =
        std::ranges::find(fuzz_targets(), folder.path().filename().string(), &fuzz_target::name);
    REQUIRE(target != fuzz_targets().end());
    for (const auto& file : std::filesystem::directory_iterator{folder}) {
      CAPTURE(file.path());
      std::ostringstream input;
      input << std::ifstream{file.path(), std::ios::binary}.rdbuf();
      CHECK_NOTHROW((*target)->run(input.str()));
    }
  }
}

}  // namespace greenroom
