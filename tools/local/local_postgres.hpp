#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "node/journal/postgres_connection.hpp"
#include "tools/local/child_process.hpp"
#include "tools/local/reserved_port.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {

/// A PostgreSQL server on loopback, with its data in a temporary folder.
/// Its user `greenroom` has a password, may make schemas in the database `studio`, and may do
/// nothing else. Started by root, it runs as nobody.
class local_postgres {
public:
  /// `root` is "/", or a folder in which Debian's packages are unpacked. Returns once it answers.
  explicit local_postgres(const std::filesystem::path& root);
  ~local_postgres();

  /// Empty if there is no server under `root`.
  [[nodiscard]] static std::filesystem::path programs_under(const std::filesystem::path& root);

  /// One for each server.
  [[nodiscard]] std::vector<std::uint16_t> ports() const;
  /// Through these addresses or, with none, directly.
  [[nodiscard]] std::string journal_url(std::string_view schema = "greenroom",
                                        std::vector<std::string> hosts = {}) const;
  [[nodiscard]] const std::string& password() const { return password_; }

protected:
  static constexpr duration patience = 60s;
  static constexpr duration poll_interval = 20ms;

  struct server {
    reserved_port port;
    std::optional<child_process> process;
  };

  /// Makes the first server's data, and starts nothing.
  local_postgres(const std::filesystem::path& root, std::size_t servers);

  /// Returns once it answers.
  void start_server(std::size_t index);
  /// Adds `greenroom` and `studio`, at the first server.
  void add_user() const;
  [[nodiscard]] std::filesystem::path data_of(std::size_t index) const;
  /// As a superuser.
  [[nodiscard]] postgres_connection connect(std::size_t index,
                                            const std::string& database = "studio") const;
  /// For a program below the root, run by the servers' user.
  [[nodiscard]] process_spec spec_for(const std::filesystem::path& program,
                                      std::vector<std::string> arguments) const;
  void run_to_end(const std::string& program, std::vector<std::string> arguments) const;
  /// Writes a file that only the servers' user can read, and returns its path.
  std::filesystem::path write(const std::string& name,
                              const std::string& text) const;  // NOLINT(modernize-use-nodiscard)

  std::deque<server> servers_;

private:
  temporary_folder folder_;
  std::optional<uid_t> user_;
  std::filesystem::path root_;
  std::string password_;
  std::string admin_password_;
};

}  // namespace greenroom
