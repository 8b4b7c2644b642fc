#include "node/journal/postgres_address.hpp"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::size_t longest_identifier = 63;

[[noreturn]] void refuse_address(std::string_view cause) {
  throw input_error{std::string{cause}};
}

std::string read_schema(const std::string& name) {
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  if (name.empty() || name.size() > longest_identifier || !std::ranges::all_of(name, is_plain)) {
    refuse_address("schema takes up to 63 letters, digits, underscores and hyphens");
  }
  // As SQL reads a name that is not in quotes.
  return absl::AsciiStrToLower(name);
}

std::uint64_t read_quota(const std::string& text) {
  std::uint32_t mebibytes = 0;
  if (!absl::SimpleAtoi(text, &mebibytes) || mebibytes == 0)
    refuse_address("quota_mib takes a whole number above 0");
  return std::uint64_t{mebibytes} << 20;
}

/// Returns the URL without them, since libpq refuses a parameter that it does not know.
std::string take_own_parameters(std::string_view rest, postgres_address& address) {
  // libpq lets a password hold a question mark.
  const std::size_t after_user = rest.find_first_of("@/");
  const std::size_t query =
      rest.find('?', after_user != std::string::npos && rest[after_user] == '@' ? after_user : 0);
  if (query == std::string::npos) return std::string{rest};
  std::vector<std::string> kept;
  for (const absl::string_view given :
       absl::StrSplit(std::string{rest.substr(query + 1)}, '&', absl::SkipEmpty{})) {
    const std::pair<std::string, std::string> parameter =
        absl::StrSplit(given, absl::MaxSplits('=', 1));
    if (parameter.first == "schema") {
      address.schema = read_schema(parameter.second);
    } else if (parameter.first == "quota_mib") {
      address.quota = read_quota(parameter.second);
    } else {
      kept.emplace_back(given);
    }
  }
  return fmt::format("{}?{}", rest.substr(0, query), absl::StrJoin(kept, "&"));
}

postgres_settings parse_libpq_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed{
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
  if (!parsed)
    refuse_address(
        "libpq cannot read the URL; check its parameters, and percent-encode the password");
  postgres_settings settings;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  return settings;
}

std::string value_in(const postgres_settings& settings, const std::string& keyword) {
  const auto found = settings.find(keyword);
  return found == settings.end() ? "" : found->second;
}

}  // namespace

std::string postgres_address::name() const {
  const std::vector<std::string> ports = absl::StrSplit(value_in(settings, "port"), ',');
  std::vector<std::string> hosts = absl::StrSplit(value_in(settings, "host"), ',');
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    const std::string& port = ports[std::min(index, ports.size() - 1)];
    if (!port.empty()) hosts[index] += ":" + port;
  }
  return fmt::format("postgres://{}/{}?schema={}", absl::StrJoin(hosts, ","),
                     value_in(settings, "dbname"), schema);
}

postgres_address read_postgres_address(std::string_view rest, const journal_options& options,
                                       std::string_view flag) try {
  postgres_address address;
  postgres_settings& settings = address.settings;
  settings = parse_libpq_url("postgresql://" + take_own_parameters(rest, address));
  // Part of a password that was not encoded lands in one of these, which errors and logs show.
  if ((value_in(settings, "host") + value_in(settings, "dbname")).find_first_of("@=") !=
          std::string::npos ||
      value_in(settings, "port").find_first_not_of("0123456789,") != std::string::npos) {
    refuse_address(
        "write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode the password");
  }
  for (const auto& [keyword, value] : {std::pair{"user", options.user},
                                       {"password", options.password},
                                       {"sslrootcert", options.tls.ca},
                                       {"sslcert", options.tls.certificate},
                                       {"sslkey", options.tls.key}}) {
    if (!value.empty()) settings[keyword] = value;
  }
  if (settings.contains("sslrootcert")) settings.try_emplace("sslmode", "verify-full");
  settings.try_emplace("connect_timeout", "2");
  settings.try_emplace("target_session_attrs", "read-write");
  settings.try_emplace("fallback_application_name", "greenroom");
  return address;
} catch (const input_error& error) {
  throw input_error{fmt::format("{}: {}", flag, error.what())};
}

}  // namespace greenroom
