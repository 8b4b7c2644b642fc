#include "core/hidden_passwords.hpp"

#include <catch2/catch.hpp>

namespace greenroom {
namespace {

rulebook with_allocators(const std::map<std::string, std::string>& url_by_mode) {
  rulebook rules;
  for (const auto& [mode, url] : url_by_mode) rules.modes[mode].allocators["default"].url = url;
  return rules;
}

}  // namespace

TEST_CASE("a URL is shown without its credentials, and with all the rest") {
  const auto [url, shown] = GENERATE(table<std::string, std::string>({
      {"https://ana:hunter2@fleet:8443/new", "https://ana:***@fleet:8443/new"},
      {"https://ana:h:u@2@fleet", "https://ana:***@fleet"},
      {"https://hunter2@fleet/new", "https://***@fleet/new"},
      {"https://hunter2:@fleet/new", "https://***@fleet/new"},
      {"http://fleet/new?zone=eu&Api_Key=hunter2&x", "http://fleet/new?zone=eu&Api_Key=***&x"},
      {"http://[::1]:9000/@home?to=a@b", "http://[::1]:9000/@home?to=a@b"},
  }));

  CHECK(with_passwords_hidden(url) == shown);
}

TEST_CASE("a hidden password stands for that of the same URL, and goes nowhere else") {
  const rulebook known = with_allocators({{"duel", "https://a:one@fleet/"},
                                          {"squad", "https://a:two@fleet/"},
                                          {"race", "https://b:three@fleet/"}});
  rulebook shown = with_passwords_hidden(known);
  CHECK_FALSE(fill_in_passwords(shown, known));
  CHECK((shown == known));

  rulebook copied = with_allocators({{"relay", "https://b:***@fleet/"}});
  CHECK_FALSE(fill_in_passwords(copied, known));
  CHECK((copied == with_allocators({{"relay", "https://b:three@fleet/"}})));

  rulebook elsewhere = with_allocators({{"duel", "https://a:***@elsewhere/"}});
  CHECK_THAT(fill_in_passwords(elsewhere, known).value(), Catch::Contains("duel in default"));
  rulebook ambiguous = with_allocators({{"relay", "https://a:***@fleet/"}});
  CHECK(fill_in_passwords(ambiguous, known));
}

}  // namespace greenroom
