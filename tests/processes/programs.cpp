#include "tests/processes/programs.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "tests/support/places.hpp"

namespace greenroom {

std::filesystem::path greenroom_program() {
  const char* chosen = std::getenv("GREENROOM_TEST_BINARY");
  return std::filesystem::absolute(chosen != nullptr ? chosen : built_program());
}

std::filesystem::path etcd_program(const std::string& name) {
  return std::filesystem::path{source_folder()} / "build/tools/usr/bin" / name;
}

std::filesystem::path current_etcd_program() {
  return source_file("build/tools/current/usr/bin/etcd");
}

std::filesystem::path postgres_root() {
  return source_file("build/tools/postgres");
}

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream{file, std::ios::binary}.rdbuf();
  return contents.str();
}

double resident_megabytes(const child_process& process) {
  double pages = 0;
  double resident = 0;
  std::ifstream{"/proc/" + std::to_string(process.pid()) + "/statm"} >> pages >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

running_command::running_command(std::vector<std::string> arguments,
                                 std::map<std::string, std::string> environment)
    : process_{{.arguments = std::move(arguments),
                .environment = std::move(environment),
                .output = folder_ / "output",
                .errors = folder_ / "errors",
                .folder = folder_.path()}} {}

std::string running_command::output_so_far() const {
  return contents_of(folder_ / "output");
}

command_result running_command::finish(duration patience) {
  const std::optional<int> status = process_.wait(patience);
  std::string errors = contents_of(folder_ / "errors");
  if (!status) throw std::runtime_error{"a command did not end:\n" + output_so_far() + errors};
  return {*status, output_so_far(), std::move(errors)};
}

command_result run_greenroom(std::vector<std::string> arguments,
                             std::map<std::string, std::string> environment) {
  arguments.insert(arguments.begin(), greenroom_program());
  return running_command{std::move(arguments), std::move(environment)}.finish();
}

std::string run_tool(const std::vector<std::string>& arguments) {
  command_result result = running_command{arguments}.finish();
  if (result.status != 0) {
    throw std::runtime_error{
        fmt::format("{} failed: {}", fmt::join(arguments, " "), result.errors)};
  }
  return std::move(result.output);
}

}  // namespace greenroom
