#include "messages/ids.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

namespace greenroom {
namespace {

constexpr std::uint64_t count_mask = (std::uint64_t{1} << minted_count_bits) - 1;

std::string spell_minted(const char* letter, std::uint64_t id) {
  return absl::StrCat(letter, id >> minted_count_bits, "-", id & count_mask);
}

template <class Id>
std::optional<Id> parse_minted(std::string_view text) {
  const std::size_t dash = text.find('-');
  std::uint64_t minter = 0;
  std::uint64_t count = 0;
  if (dash == 0 || dash == std::string_view::npos ||
      !absl::SimpleAtoi(std::string{text.substr(1, dash - 1)}, &minter) ||
      !absl::SimpleAtoi(std::string{text.substr(dash + 1)}, &count)) {
    return std::nullopt;
  }
  const Id id{(minter << minted_count_bits) | count};
  return to_string(id) == text ? std::optional{id} : std::nullopt;
}

}  // namespace

std::string to_string(match_id id) {
  return spell_minted("m", number_of(id));
}

std::string to_string(hall_id id) {
  return spell_minted("h", number_of(id));
}

std::optional<match_id> parse_match_id(std::string_view text) {
  return parse_minted<match_id>(text);
}

std::optional<hall_id> parse_hall_id(std::string_view text) {
  return parse_minted<hall_id>(text);
}

}  // namespace greenroom
