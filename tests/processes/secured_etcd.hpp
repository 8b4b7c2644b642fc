#pragma once

#include <string>
#include <vector>

#include "tools/local/local_etcd.hpp"

namespace greenroom {

/// A new authority, and one certificate from it that suits both an etcd member on loopback and its
/// clients.
class test_certificates {
public:
  test_certificates();

  [[nodiscard]] tls_files files() const;

private:
  temporary_folder folder_;
};

/// Runs etcdctl against the first member, and returns its output.
std::string etcdctl(const local_etcd& etcd, const std::vector<std::string>& arguments,
                    const tls_files& tls = {});

/// Turns passwords on as docs/operations.md does, with one user who has the root role.
void require_password(const local_etcd& etcd, const std::string& user, const std::string& password,
                      const tls_files& tls = {});

/// The same with a user who may only use the keys under "/PREFIX/".
void require_password_for_prefix(const local_etcd& etcd, const std::string& user,
                                 const std::string& password, const std::string& prefix,
                                 const tls_files& tls = {});

}  // namespace greenroom
