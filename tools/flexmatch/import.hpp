#pragma once

// Turns a rule set of Amazon GameLift FlexMatch into a configuration. See docs/flexmatch.md.

#include <string>
#include <string_view>
#include <vector>

namespace greenroom::flexmatch {

struct import_options {
  std::string mode;
  std::vector<std::string> regions;  ///< The names under which players give their latency.
};

/// A way in which the configuration allows other matches than the rule set does.
struct difference {
  std::string part;  ///< Such as `rule FairTeams`.
  std::string why;   ///< A sentence on what cannot be said, and one on what stands in for it.
};

struct imported {
  /// TOML, with each difference as a comment. Empty if no mode comes near: a difference says why.
  std::string configuration;
  std::vector<difference> differences;  ///< None if it is exact.
  bool lacks_regions = false;           ///< It limits latency, and no regions were named.
};

/// Throws `input_error`, with the line or the path, for a rule set that is not valid; and for a
/// name that no mode or region can have.
[[nodiscard]] imported import_rule_set(std::string_view json, std::string_view source_name,
                                       const import_options& options);

}  // namespace greenroom::flexmatch
