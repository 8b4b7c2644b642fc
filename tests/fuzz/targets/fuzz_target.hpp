#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace greenroom {

/// One parser, and what must hold of all that it accepts.
struct fuzz_target {
  std::string_view name;
  /// Throws, or crashes, only for a fault of ours. True if the input was accepted.
  bool (*run)(std::string_view input) = nullptr;
  /// Inputs that it accepts, to start from.
  std::vector<std::string> (*seeds)() = nullptr;
  bool is_msgpack = false;  ///< Its input is a run of msgpack values.
};

extern const fuzz_target allocator_replies_target;
extern const fuzz_target batches_target;
extern const fuzz_target flexmatch_target;
extern const fuzz_target frames_target;
extern const fuzz_target links_target;
extern const fuzz_target rules_target;
extern const fuzz_target snapshots_target;
extern const fuzz_target traces_target;

[[nodiscard]] std::span<const fuzz_target* const> fuzz_targets();

inline void must_hold(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error{"it does not hold that " + claim};
}

}  // namespace greenroom
