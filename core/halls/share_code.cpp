#include "core/halls/share_code.hpp"

#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

namespace greenroom {
namespace {

using respellings = std::vector<std::pair<std::string, std::string>>;

respellings code_respellings() {
  respellings table;
  // With the spaces and dashes that phones, input methods and chat programs put in their place.
  for (const char* separator :
       {" ", "\t", "\r", "\n", "\u00a0", "\u200b", "\u202f", "\u3000", "-", "\u2010", "\u2011",
        "\u2012", "\u2013", "\u2014", "\u2015", "\u2212", "\u30fc", "\uff0d", "\uff70"}) {
    table.emplace_back(separator, "");
  }
  // Each run of full-width forms differs in the last of its three bytes only.
  const auto add_run = [&](std::string wide, char first, char last) {
    for (char plain = first; plain <= last; ++plain, ++wide.back()) {
      table.emplace_back(wide, std::string(1, plain));
    }
  };
  add_run("\uff10", '0', '9');
  add_run("\uff21", 'A', 'Z');
  add_run("\uff41", 'A', 'Z');
  return table;
}

}  // namespace

std::string make_share_code(std::uint64_t entropy, std::uint64_t attempt, std::size_t length) {
  constexpr std::uint64_t odd_stride = 0x9e3779b97f4a7c15;
  std::string code;
  for (std::uint64_t rest = entropy + attempt * odd_stride; code.size() < length;
       rest /= code_alphabet.size()) {
    code.push_back(code_alphabet[rest % code_alphabet.size()]);
  }
  return code;
}

std::string read_share_code(std::string_view typed) {
  static const respellings table = code_respellings();
  return absl::AsciiStrToUpper(absl::StrReplaceAll(std::string{typed}, table));
}

}  // namespace greenroom
