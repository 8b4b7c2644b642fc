#pragma once

#include <memory>
#include <string>

#include "actors/ports/journal.hpp"
#include "node/system/http_client.hpp"

namespace greenroom {

struct journal_options {
  /// `sqlite:PATH`, `etcd://HOST:PORT,HOST:PORT/PREFIX`, or `etcds://` with the same for TLS.
  std::string url;
  // The rest is for etcd.
  tls_files tls;
  std::string user;
  std::string password;
};

/// Opens one connection, and creates the journal if there is none. Any number of threads and
/// processes may do so at once.
///
/// Throws `input_error` for a bad URL, options that do not go with it, a missing folder or another
/// program's file, and `journal_error` for a file that cannot be read or written. etcd is not
/// contacted before the first call, so that a node can start while it is down.
[[nodiscard]] std::unique_ptr<journal> open_journal(const journal_options& options);

/// Whether the URL names a journal in a file, which only this machine can reach.
[[nodiscard]] bool is_embedded_journal(std::string_view url);

}  // namespace greenroom
