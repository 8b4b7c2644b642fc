#include "tools/simulate/text_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "node/codec/encoding.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

using record_visitor = std::function<void(const field&, std::size_t)>;

constexpr std::string_view json_spaces = " \t\r\n";

/// A title above a CSV header may start with a bracket too.
bool starts_json_array(std::string_view text) {
  const std::size_t first = text.find_first_not_of(json_spaces);
  if (first == std::string_view::npos || text[first] != '[') return false;
  const std::size_t second = text.find_first_not_of(json_spaces, first + 1);
  return second == std::string_view::npos ||
         std::string_view{"{[]\""}.find(text[second]) != std::string_view::npos;
}

/// Where the comma or the bracket is that follows an array's item, or else the end of the text.
std::size_t end_of_json_item(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (depth == 0 && (c == ',' || c == ']')) {
      return i;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (depth > 0 && (c == '}' || c == ']')) {
      --depth;
    } else {
      in_string = c == '"';
    }
  }
  return text.size();
}

/// Items are parsed one by one, since the parser limits a list's length and tells no item's line.
void each_json_item(std::string_view text, const record_visitor& visit) {
  std::size_t line = 1;
  const auto skip = [&](std::size_t count) {
    for (std::size_t i = 0; i < std::min(count, text.size()); ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++line;
    }
    text.remove_prefix(std::min(count, text.size()));
  };
  const auto skip_spaces = [&] { skip(text.find_first_not_of(json_spaces)); };

  document_parser parser;
  skip(text.find('[') + 1);
  skip_spaces();
  for (std::size_t item = 1; !text.starts_with(']'); ++item) {
    if (text.empty())
      throw bad_line{line, "the JSON array is never closed; is the file cut short?"};
    const std::size_t size = end_of_json_item(text);
    try {
      const msgpack::object object = parser.parse(text.substr(0, size), encoding::json);
      visit(field{object}, line);
    } catch (const request_error& error) {
      throw bad_line{line, fmt::format("item {}: {}", item, error.what())};
    } catch (const bad_line& error) {
      throw bad_line{line, fmt::format("item {}: {}", item, error.what())};
    }
    skip(size);
    if (text.starts_with(',')) skip(1);
    skip_spaces();
  }
  skip(1);
  skip_spaces();
  if (!text.empty()) throw bad_line{line, "there is more after the end of the JSON array"};
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string text;
  std::array<char, BUFSIZ> block{};
  while (in.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (!in.is_open() || in.bad()) {
    throw input_error{fmt::format("cannot read {}: {}", file.string(), std::strerror(errno))};
  }
  return text;
}

text_format take_format(std::string_view& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw bad_line{1, "the file is UTF-16; save it as UTF-8"};
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  const std::size_t first = text.find_first_not_of(json_spaces);
  if (first == std::string_view::npos) return text_format::blank;
  return text[first] == '{' || starts_json_array(text) ? text_format::json : text_format::csv;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

void each_json_record(std::string_view text, const record_visitor& visit) {
  if (starts_json_array(text)) return each_json_item(text, visit);
  document_parser parser;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view content = take_line(text);
    if (content.find_first_not_of(" \t") == std::string_view::npos) continue;
    try {
      const msgpack::object object = parser.parse(content, encoding::json);
      visit(field{object}, line);
    } catch (const request_error& error) {
      throw bad_line{line, error.what()};
    }
  }
}

std::string quoted_cell(std::string_view cell) {
  constexpr std::size_t longest_quotation = 40;
  return json_string(cell.substr(0, longest_quotation));
}

}  // namespace greenroom
