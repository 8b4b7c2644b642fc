#pragma once

#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <CLI/CLI.hpp>

#include "node/journal/open_journal.hpp"

namespace greenroom {

/// Adds `--FLAG`, which the variable GREENROOM_FLAG can give too.
template <class Value>
CLI::Option* add_flag_or_variable(CLI::App& subcommand, const std::string& flag, Value& value,
                                  const std::string& kind, const std::string& help) {
  const std::string variable = absl::AsciiStrToUpper(absl::StrReplaceAll(flag, {{"-", "_"}}));
  return subcommand.add_option("--" + flag, value, help)
      ->type_name(kind)
      ->envname("GREENROOM_" + variable)
      ->capture_default_str();
}

/// Adds `--journal`, which it returns, and the flags that go with it.
inline CLI::Option* add_journal_flags(CLI::App& subcommand, journal_options& journal) {
  CLI::Option* url = add_flag_or_variable(subcommand, "journal", journal.url, "URL",
                                          "sqlite:PATH, postgres://USER@HOST/DATABASE, or "
                                          "etcd://HOST:PORT,HOST:PORT/PREFIX (etcds:// for TLS)");
  add_flag_or_variable(subcommand, "journal-ca", journal.tls.ca, "FILE",
                       "The authority that signed the server's certificate");
  add_flag_or_variable(subcommand, "journal-cert", journal.tls.certificate, "FILE",
                       "A client certificate for PostgreSQL or etcd");
  add_flag_or_variable(subcommand, "journal-key", journal.tls.key, "FILE",
                       "That certificate's key");
  add_flag_or_variable(subcommand, "journal-user", journal.user, "NAME",
                       "A user of PostgreSQL or etcd");
  add_flag_or_variable(subcommand, "journal-password", journal.password, "TEXT",
                       "That user's password; prefer the variable, which `ps` does not show");
  return url;
}

}  // namespace greenroom
