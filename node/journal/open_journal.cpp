#include "node/journal/open_journal.hpp"

#include <fstream>
#include <limits>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "node/journal/etcd_journal.hpp"
#include "node/journal/postgres_journal.hpp"
#include "node/journal/sqlite_journal.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

[[noreturn]] void refuse_url(std::string_view cause) {
  throw input_error{fmt::format("--journal: {}", cause)};
}

bool names_tls_files(const journal_options& options) {
  return !(options.tls.ca + options.tls.certificate + options.tls.key).empty();
}

bool is_host_and_port(const std::string& member) {
  const std::size_t colon = member.rfind(':');
  std::uint32_t port = 0;
  return colon != std::string::npos && colon > 0 &&
         (member.find(':') == colon || (member.front() == '[' && member[colon - 1] == ']')) &&
         member.find_first_of(" ;?#") == std::string::npos &&
         absl::SimpleAtoi(member.substr(colon + 1), &port) && port > 0 &&
         port <= std::numeric_limits<std::uint16_t>::max();
}

/// A password may have a slash in it, and so end up in what reads as the prefix.
bool seems_to_hold_credentials(const std::string& members_and_prefix) {
  const std::size_t at = members_and_prefix.find('@');
  return (at != std::string::npos &&
          (at < members_and_prefix.find('/') ||
           members_and_prefix.find_first_of(":/", at) != std::string::npos)) ||
         absl::StrContains(absl::AsciiStrToLower(members_and_prefix), "password=");
}

std::unique_ptr<journal> open_sqlite(const journal_options& options, std::string_view path) {
  if (path.empty()) refuse_url("name a file, as in sqlite:greenroom.db");
  if (path.starts_with("//") && !path.starts_with("///")) {
    refuse_url("write sqlite:PATH, without the two slashes");
  }
  if (names_tls_files(options) || !options.user.empty() || !options.password.empty()) {
    refuse_url("certificates, a user and a password are not for SQLite");
  }
  return std::make_unique<sqlite_journal>(path, options.must_exist);
}

void check_etcd_credentials(const journal_options& options, bool with_tls) {
  if (!with_tls && names_tls_files(options)) refuse_url("certificates need etcds://");
  if (options.tls.certificate.empty() != options.tls.key.empty()) {
    refuse_url("give both a client certificate and its key");
  }
  if (options.user.empty() != options.password.empty()) {
    refuse_url("give both a user and a password");
  }
  for (const std::string& file : {options.tls.ca, options.tls.certificate, options.tls.key}) {
    if (!file.empty() && !std::ifstream{file}) refuse_url("cannot read " + file);
  }
}

std::unique_ptr<journal> open_etcd(const journal_options& options, std::string_view rest,
                                   bool with_tls) {
  const std::size_t slash = rest.find('/');
  const std::string authority{rest.substr(0, slash)};
  if (seems_to_hold_credentials(std::string{rest})) {
    refuse_url("the URL cannot hold a user or a password; give them separately");
  }
  if (rest.find("://") != std::string_view::npos) {
    refuse_url("write each member as HOST:PORT, without a scheme of its own");
  }
  std::vector<std::string> members;
  for (const absl::string_view listed : absl::StrSplit(authority, ',')) {
    const std::string member{absl::StripAsciiWhitespace(listed)};
    if (!is_host_and_port(member)) {
      refuse_url(fmt::format("member {} is not HOST:PORT", members.size() + 1));
    }
    members.push_back((with_tls ? "https://" : "http://") + member);
  }
  const std::size_t first = rest.find_first_not_of('/', slash);
  if (first == std::string_view::npos) {
    refuse_url("end it with a prefix for the keys, such as /greenroom");
  }
  check_etcd_credentials(options, with_tls);
  return std::make_unique<etcd_journal>(etcd_client{std::move(members), options},
                                        rest.substr(first, rest.find_last_not_of('/') + 1 - first));
}

}  // namespace

bool take_scheme(std::string_view& url, std::string_view scheme) {
  if (absl::AsciiStrToLower(std::string{url.substr(0, scheme.size())}) != scheme) return false;
  url.remove_prefix(scheme.size());
  return true;
}

bool take_postgres_scheme(std::string_view& url) {
  return take_scheme(url, "postgres://") || take_scheme(url, "postgresql://");
}

std::unique_ptr<journal> open_journal(const journal_options& options) {
  std::string_view rest = options.url;
  if (take_scheme(rest, "sqlite:")) return open_sqlite(options, rest);
  if (take_postgres_scheme(rest)) {
    return std::make_unique<postgres_journal>(read_postgres_address(rest, options),
                                              options.must_exist);
  }
  if (take_scheme(rest, "etcd://")) return open_etcd(options, rest, false);
  if (take_scheme(rest, "etcds://")) return open_etcd(options, rest, true);
  refuse_url(
      "expected sqlite:PATH, postgres://USER@HOST/DATABASE, or etcd://HOST:PORT,HOST:PORT/PREFIX "
      "(etcds:// for TLS)");
}

std::string journal_name(const std::string& url) {
  std::string_view rest = url;
  return take_postgres_scheme(rest) ? read_postgres_address(rest, {}).name() : url;
}

std::optional<std::filesystem::path> journal_file_of(std::string_view url) {
  if (!take_scheme(url, "sqlite:")) return std::nullopt;
  return url;
}

}  // namespace greenroom
