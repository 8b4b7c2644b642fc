#pragma once

#include <string>

namespace greenroom {

/// The top of the tree, and the `greenroom` that was built from it. CMake writes both functions.
[[nodiscard]] const char* source_folder();
[[nodiscard]] const char* built_program();

/// `path` is from the top of the tree.
[[nodiscard]] inline std::string source_file(const std::string& path) {
  return source_folder() + ('/' + path);
}

}  // namespace greenroom
