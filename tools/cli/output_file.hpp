#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace greenroom {

/// Where a command writes its result: a file, or standard output for an empty path.
class output_file {
public:
  enum class arrival : std::uint8_t {
    when_whole,  ///< A file that is there stays as it is until `finish`, and for good without it.
    as_written,
  };

  /// Throws `input_error`, so open it before the work begins.
  explicit output_file(std::string path, arrival how = arrival::when_whole);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  /// All three throw `std::system_error`, as for a full disk.
  void write(std::string_view text);
  void flush();
  void finish();

private:
  [[nodiscard]] std::ostream& stream();
  void check();

  std::string path_;
  std::filesystem::path draft_;  ///< Empty if the path is written directly.
  std::ofstream file_;
};

}  // namespace greenroom
