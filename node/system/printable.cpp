#include "node/system/printable.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace greenroom {
namespace {

/// The length of the unprintable character that starts the text, or zero.
std::size_t unprintable_bytes(std::string_view text) {
  using namespace std::string_view_literals;
  // UTF-8 sorts as its characters do.
  // NOLINTBEGIN(misc-misleading-bidirectional): these are what is kept out.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> ranges{
      {{"\0"sv, "\x1f"},
       {"\x7f", "\x7f"},
       {"\u0080", "\u009f"},
       {"\u2028", "\u202e"},
       {"\u2066", "\u2069"}}};
  // NOLINTEND(misc-misleading-bidirectional)
  for (const auto& [first, last] : ranges) {
    const std::string_view start = text.substr(0, first.size());
    if (start.size() == first.size() && start >= first && start <= last) return start.size();
  }
  return 0;
}

}  // namespace

std::string printable(std::string text) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++kept) {
    const std::size_t bytes = unprintable_bytes(std::string_view{text}.substr(at));
    text[kept] = bytes == 0 ? text[at] : '?';
    at += bytes == 0 ? 1 : bytes;
  }
  text.resize(kept);
  return text;
}

}  // namespace greenroom
