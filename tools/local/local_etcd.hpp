#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "tools/local/local_server.hpp"
#include "tools/local/reserved_port.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {

struct etcd_plan {
  std::size_t members = 3;
  std::vector<std::string> flags;  ///< For every member, after the recommended ones.
  /// With these, members speak TLS to clients, and want a certificate from the same authority.
  tls_files tls;
};

/// An etcd cluster on loopback, with its data in a temporary folder.
class local_etcd {
public:
  /// Returns once every member answers.
  explicit local_etcd(const std::filesystem::path& program, const etcd_plan& plan = {});

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] local_server& member(std::size_t index) { return members_.at(index); }
  /// Where a member serves clients.
  [[nodiscard]] std::string url(std::size_t index) const;
  [[nodiscard]] const reserved_port& client_port(std::size_t index) const {
    return client_ports_.at(index);
  }
  [[nodiscard]] std::string journal_url(std::string_view prefix = "greenroom") const;

private:
  std::string scheme_;
  temporary_folder folder_;
  std::deque<reserved_port> client_ports_;
  std::deque<reserved_port> peer_ports_;
  std::deque<local_server> members_;
};

}  // namespace greenroom
