#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "node/journal/postgres_connection.hpp"
#include "node/system/http_client.hpp"
#include "tools/local/child_process.hpp"
#include "tools/local/reserved_port.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {

struct postgres_plan {
  bool has_standby = false;           ///< A synchronous one.
  std::vector<std::string> settings;  ///< Lines of postgresql.conf.
  tls_files tls;                      ///< With these, the journal's user can connect by TLS alone.
};

/// A PostgreSQL server on loopback, and perhaps a standby, with their data in a temporary folder.
/// Its user `greenroom` has a password, may make schemas in the database `studio`, and may do
/// nothing else. Started by root, it runs as nobody.
class local_postgres {
public:
  /// `root` is "/", or a folder in which Debian's packages are unpacked. Returns once it answers.
  explicit local_postgres(const std::filesystem::path& root, const postgres_plan& plan = {});
  ~local_postgres();

  /// Empty if there is no server under `root`.
  [[nodiscard]] static std::filesystem::path programs_under(const std::filesystem::path& root);

  /// Of both servers, if there are two, whichever is the primary.
  [[nodiscard]] std::vector<std::uint16_t> ports() const;
  /// Through these addresses or, with none, directly.
  [[nodiscard]] std::string journal_url(std::string_view schema = "greenroom",
                                        std::vector<std::string> hosts = {}) const;
  [[nodiscard]] const std::string& password() const { return password_; }

  /// At the primary, in `studio`, as a superuser.
  postgres_rows sql(const std::string& statement) const;  // NOLINT(modernize-use-nodiscard)

  // These strike every process of the primary.
  void kill();
  void pause();
  void resume();
  /// Returns once the primary answers.
  void start();

  /// The standby hears no more, and stays as far as it has come.
  void hold_standby_back() const;
  /// Kills the primary, promotes the standby, and makes a new standby in the old primary's place.
  void fail_over();

  /// For a helper that cannot run as root either. Its path is below the root.
  [[nodiscard]] process_spec spec_for(const std::filesystem::path& program,
                                      std::vector<std::string> arguments) const;
  /// Writes a file that only the servers' user can read, and returns its path.
  std::filesystem::path write(const std::string& name,
                              const std::string& text) const;  // NOLINT(modernize-use-nodiscard)

private:
  struct server {
    reserved_port port;
    std::optional<child_process> process;
  };

  [[nodiscard]] std::filesystem::path data_of(std::size_t index) const;
  [[nodiscard]] postgres_connection connect(std::size_t index,
                                            const std::string& database = "studio") const;
  void run_to_end(const std::string& program, std::vector<std::string> arguments) const;
  void configure(const postgres_plan& plan) const;
  void start(std::size_t index);
  void make_standby();
  /// Returns the processes that it reached.
  std::vector<pid_t> signal_primary(int number);

  temporary_folder folder_;
  std::optional<uid_t> user_;
  std::filesystem::path root_;
  std::string password_;
  std::string admin_password_;
  std::array<server, 2> servers_;
  std::size_t primary_ = 0;
  bool has_standby_;
};

}  // namespace greenroom
