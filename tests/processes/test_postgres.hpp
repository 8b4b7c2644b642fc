#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "node/system/http_client.hpp"
#include "tools/local/local_postgres.hpp"

namespace greenroom {

struct postgres_plan {
  bool has_standby = false;           ///< A synchronous one.
  std::vector<std::string> settings;  ///< Lines of postgresql.conf.
  tls_files tls;                      ///< With these, the journal's user can connect by TLS alone.
};

/// A local PostgreSQL that can have a standby, and that a test can look into and break.
class test_postgres : public local_postgres {
public:
  explicit test_postgres(const std::filesystem::path& root, const postgres_plan& plan = {});
  ~test_postgres() { resume(); }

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

  // For a helper that cannot run as root either.
  using local_postgres::spec_for;
  using local_postgres::write;

private:
  void configure(const postgres_plan& plan) const;
  void make_standby();
  /// Returns the processes that it reached.
  std::vector<pid_t> signal_primary(int number);

  std::size_t primary_ = 0;
};

}  // namespace greenroom
