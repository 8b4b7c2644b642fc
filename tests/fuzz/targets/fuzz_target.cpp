#include "tests/fuzz/targets/fuzz_target.hpp"

#include <array>

namespace greenroom {

std::span<const fuzz_target* const> fuzz_targets() {
  static constexpr std::array all{
      &frames_target, &links_target, &batches_target,           &snapshots_target,
      &traces_target, &rules_target, &allocator_replies_target, &flexmatch_target};
  return all;
}

}  // namespace greenroom
