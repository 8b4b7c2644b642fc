#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace greenroom {

/// A request's path and query. What is percent-encoded wrongly throws `request_error`.
class request_target {
public:
  explicit request_target(std::string_view target);

  [[nodiscard]] std::string_view path() const { return path_; }

  /// Empty unless the path fits the pattern. Otherwise what stood for each segment in braces,
  /// decoded.
  [[nodiscard]] std::optional<std::vector<std::string>> match(std::string_view pattern) const;

  /// The query as a msgpack map, in which a value that spells a number is one.
  [[nodiscard]] std::string packed_query() const;

private:
  std::string_view path_;
  std::string_view query_;
};

}  // namespace greenroom
