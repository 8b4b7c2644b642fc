#include "core/hidden_passwords.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace greenroom {
namespace {

const std::string hidden_password = "***";

bool names_a_credential(const std::string& parameter) {
  constexpr std::array signs{"auth", "code", "key", "pass", "pw", "secret", "sig", "token"};
  const std::string name = absl::AsciiStrToLower(parameter);
  return std::ranges::any_of(signs,
                             [&](const char* sign) { return absl::StrContains(name, sign); });
}

std::string with_query_hidden(const std::string& url) {
  const std::size_t mark = url.find('?');
  if (mark == std::string::npos) return url;
  std::vector<std::string> parameters = absl::StrSplit(url.substr(mark + 1), '&');
  for (std::string& parameter : parameters) {
    const std::size_t equals = parameter.find('=');
    if (equals != std::string::npos && names_a_credential(parameter.substr(0, equals))) {
      parameter.replace(equals + 1, std::string::npos, hidden_password);
    }
  }
  return url.substr(0, mark + 1) + absl::StrJoin(parameters, "&");
}

/// That of the same mode and region if it fits, and otherwise all that do.
std::set<std::string> urls_shown_as(const std::string& shown, const std::string& mode,
                                    const std::string& region, const rulebook& known) {
  std::set<std::string> urls;
  for (const auto& [known_mode, rules] : known.modes) {
    for (const auto& [known_region, allocator] : rules.allocators) {
      if (with_passwords_hidden(allocator.url) != shown) continue;
      if (known_mode == mode && known_region == region) return {allocator.url};
      urls.insert(allocator.url);
    }
  }
  return urls;
}

}  // namespace

std::string with_passwords_hidden(const std::string& url) {
  std::string shown = with_query_hidden(url);
  const std::size_t start = shown.find_first_not_of('/', shown.find('/'));
  const std::size_t at = shown.rfind('@', shown.find_first_of("/?#", start));
  if (start == std::string::npos || at == std::string::npos || at < start) return shown;
  const std::size_t colon = shown.find(':', start);
  const std::size_t secret = colon < at && colon + 1 < at ? colon + 1 : start;
  return shown.replace(secret, at - secret, hidden_password);
}

rulebook with_passwords_hidden(rulebook rules) {
  for (auto& [name, mode] : rules.modes) {
    for (auto& [region, allocator] : mode.allocators) {
      allocator.url = with_passwords_hidden(allocator.url);
    }
  }
  return rules;
}

std::optional<std::string> fill_in_passwords(rulebook& rules, const rulebook& known) {
  for (auto& [name, mode] : rules.modes) {
    for (auto& [region, allocator] : mode.allocators) {
      if (!absl::StrContains(allocator.url, hidden_password + "@") &&
          !absl::StrContains(allocator.url, "=" + hidden_password)) {
        continue;
      }
      const std::set<std::string> urls = urls_shown_as(allocator.url, name, region, known);
      if (urls.size() != 1) {
        return fmt::format(
            "the allocator's URL of {} in {} has *** for a password, which stands only for that of "
            "the same URL in the rules in force. Write the password itself",
            name, region);
      }
      allocator.url = *urls.begin();
    }
  }
  return std::nullopt;
}

}  // namespace greenroom
