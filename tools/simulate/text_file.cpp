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

  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return text_format::blank;
  return text[first] == '{' ? text_format::json_lines : text_format::csv;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

void each_json_line(std::string_view text,
                    const std::function<void(const field&, std::size_t)>& visit) {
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
