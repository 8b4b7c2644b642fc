#include "node/config/rules_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "node/config/keys.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::size_t largest_rules_file = std::size_t{1} << 20;

}  // namespace

rulebook parse_rules(std::string_view toml, std::string_view source_name) {
  const setting file = setting::parse(toml, source_name);
  rulebook book = read_top_level(file);
  const setting* modes = file.find("modes");
  file.reject_unknown_keys();

  if (modes == nullptr || modes->entries().empty()) {
    file.reject("has no mode; add one, such as the line [modes.duel]");
  }
  for (const setting& mode : modes->entries()) book.modes[mode.key()] = read_mode(mode);
  return book;
}

std::string read_rules_text(const std::filesystem::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string text(largest_rules_file + 1, '\0');
  in.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!in.is_open() || in.bad()) {
    throw input_error{fmt::format("cannot read {}: {}", file.string(), std::strerror(errno))};
  }
  text.resize(static_cast<std::size_t>(in.gcount()));
  if (text.size() > largest_rules_file) {
    throw input_error{
        fmt::format("{}: a configuration has at most {} bytes", file.string(), largest_rules_file)};
  }
  return text;
}

rulebook read_rules(const std::filesystem::path& file) {
  return parse_rules(read_rules_text(file), file.string());
}

}  // namespace greenroom
