#include "tools/cli/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <iostream>
#include <system_error>

#include <fmt/format.h>

#include "node/system/input_error.hpp"

namespace greenroom {

output_file::output_file(std::string path, arrival how) : path_{std::move(path)} {
  if (path_.empty()) return;
  std::error_code unknown;
  const auto there = std::filesystem::symlink_status(path_, unknown);
  // A rename would replace a link, a pipe or a device, rather than write to it.
  if (how == arrival::when_whole && (is_regular_file(there) || !exists(there))) {
    draft_ = fmt::format("{}.{}.part", path_, getpid());
  }
  file_.open(draft_.empty() ? path_ : draft_.string(), std::ios::binary);
  if (!file_) {
    throw input_error{
        fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno))};
  }
  if (!draft_.empty() && exists(there)) permissions(draft_, there.permissions(), unknown);
}

output_file::~output_file() {
  std::error_code gone;
  if (!draft_.empty()) std::filesystem::remove(draft_, gone);
}

std::ostream& output_file::stream() {
  return path_.empty() ? std::cout : file_;
}

void output_file::check() {
  if (stream()) return;
  throw std::system_error{errno, std::generic_category(),
                          "cannot write " + (path_.empty() ? "the output" : path_)};
}

void output_file::write(std::string_view text) {
  stream() << text;
  check();
}

void output_file::flush() {
  stream().flush();
  check();
}

void output_file::finish() {
  flush();
  if (!draft_.empty()) std::filesystem::rename(draft_, path_);
}

}  // namespace greenroom
