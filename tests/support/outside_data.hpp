#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include <catch2/catch.hpp>

namespace greenroom {

/// A file of other people's data, which the project does not carry, from the folder that
/// GREENROOM_TEST_DATA names. Without that variable the test is reported as skipped.
inline std::optional<std::filesystem::path> outside_data(const std::string& name) {
  const char* folder = std::getenv("GREENROOM_TEST_DATA");
  if (folder == nullptr) {
    WARN("Skipped: GREENROOM_TEST_DATA does not name a folder with " << name);
    return std::nullopt;
  }
  const auto file = std::filesystem::path{folder} / name;
  REQUIRE(std::filesystem::exists(file));
  return file;
}

}  // namespace greenroom
