#include "node/history/open_history.hpp"

#include <fmt/format.h>

#include "node/history/databases.hpp"
#include "node/history/sql_history.hpp"
#include "node/history/tables.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

std::filesystem::path checked_history_file(std::string_view path, const journal_options& journal) {
  if (path.empty() || (path.starts_with("//") && !path.starts_with("///"))) {
    throw input_error{"--history: write sqlite:PATH, without two slashes, as in sqlite:history.db"};
  }
  std::filesystem::path file = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  if (std::filesystem::is_directory(file))
    throw input_error{fmt::format("--history: {} is a folder; name a file", file.string())};
  if (!std::filesystem::is_directory(file.parent_path())) {
    throw input_error{
        fmt::format("--history: the folder {} does not exist", file.parent_path().string())};
  }
  const auto of_journal = journal_file_of(journal.url);
  if (of_journal &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(*of_journal)) == file) {
    throw input_error{"--history: that is the journal's file; name another"};
  }
  return file;
}

}  // namespace

history_connection open_history(const std::string& url, const journal_options& journal) {
  const bool is_beside_journal = url.empty();
  std::string_view rest = is_beside_journal ? journal.url : url;
  if (take_postgres_scheme(rest)) {
    const postgres_address address = is_beside_journal
                                         ? read_postgres_address(rest, journal)
                                         : read_postgres_address(rest, {}, "--history");
    return {std::make_unique<sql_history>(postgres_database_at(address, history_tables::schema),
                                          is_beside_journal),
            address.name()};
  }
  if (take_scheme(rest, "sqlite:")) {
    const std::filesystem::path file = is_beside_journal
                                           ? std::string{rest} + "-history"
                                           : checked_history_file(rest, journal).string();
    return {std::make_unique<sql_history>(sqlite_database_at(file, history_tables::schema),
                                          is_beside_journal),
            "sqlite:" + file.string()};
  }
  if (is_beside_journal) return {};
  throw input_error{"--history: expected sqlite:PATH or postgres://USER@HOST/DATABASE"};
}

}  // namespace greenroom
