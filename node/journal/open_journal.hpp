#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "actors/ports/journal.hpp"
#include "node/system/http_client.hpp"

namespace greenroom {

struct journal_options {
  /// `sqlite:PATH`, a libpq URL, `etcd://HOST:PORT,HOST:PORT/PREFIX`, or `etcds://` with the same
  /// for TLS.
  std::string url;
  // These three are for PostgreSQL and etcd.
  tls_files tls;
  std::string user;
  std::string password;

  bool must_exist = false;  ///< For one who only reads. A file or a schema is then not created.
};

// Each drops the scheme from the front of the URL, if that has it in any case of letters.
[[nodiscard]] bool take_scheme(std::string_view& url, std::string_view scheme);
[[nodiscard]] bool take_postgres_scheme(std::string_view& url);

/// Opens one connection, and creates the journal if there is none. Any number of threads and
/// processes may do so at once.
///
/// Throws `input_error` for a bad URL, options that do not go with it, a missing folder or another
/// program's file, and `journal_error` for a file that cannot be read or written. A server is not
/// contacted before the first call, so that a node can start while it is down. An error about a URL
/// quotes no part of it, since a mistyped one may have a password anywhere.
[[nodiscard]] std::unique_ptr<journal> open_journal(const journal_options& options);

/// For messages: a URL that `open_journal` has taken, without what is secret.
[[nodiscard]] std::string journal_name(const std::string& url);

/// The file that the URL names, if it names one. Only this machine can reach such a journal.
[[nodiscard]] std::optional<std::filesystem::path> journal_file_of(std::string_view url);

}  // namespace greenroom
