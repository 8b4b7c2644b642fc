#pragma once

#include <fmt/format.h>

#include "tests/processes/test_postgres.hpp"

namespace greenroom {

/// PgBouncer in transaction mode, with so few server connections that its clients swap them.
class local_pgbouncer {
public:
  explicit local_pgbouncer(const test_postgres& behind)
      : process_{behind.spec_for("usr/sbin/pgbouncer", {configuration(behind)})} {}

  [[nodiscard]] std::string address() const { return port_.address(); }

private:
  [[nodiscard]] std::string configuration(const test_postgres& behind) const {
    const std::string users =
        behind.write("users", fmt::format(R"("greenroom" "{}")", behind.password()) + '\n');
    return behind.write("pgbouncer.ini",
                        fmt::format(R"([databases]
studio = host=127.0.0.1 port={}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {}
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
)",
                                    behind.ports().front(), port_.number(), users));
  }

  reserved_port port_;
  child_process process_;
};

}  // namespace greenroom
