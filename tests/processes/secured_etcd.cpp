#include "tests/processes/secured_etcd.hpp"

#include "tests/processes/programs.hpp"

namespace greenroom {

test_certificates::test_certificates() {
  const auto issue = [](const std::vector<std::string>& details) {
    std::vector<std::string> arguments{
        "/usr/bin/openssl", "req", "-x509",    "-noenc",
        "-newkey",          "ec",  "-pkeyopt", "ec_paramgen_curve:P-256"};
    arguments.insert(arguments.end(), details.begin(), details.end());
    run_tool(arguments);
  };
  const tls_files made = files();
  const std::string ca_key = folder_ / "ca.key";
  issue({"-subj", "/CN=Greenroom test authority", "-out", made.ca, "-keyout", ca_key});
  // With passwords on, etcd's gateway refuses a client certificate that has a common name.
  issue({"-subj", "/O=Greenroom", "-CA", made.ca, "-CAkey", ca_key, "-out", made.certificate,
         "-keyout", made.key, "-addext", "basicConstraints=CA:FALSE", "-addext",
         "subjectAltName=IP:127.0.0.1", "-addext", "extendedKeyUsage=serverAuth,clientAuth"});
}

tls_files test_certificates::files() const {
  return {folder_ / "ca.crt", folder_ / "member.crt", folder_ / "member.key"};
}

std::string etcdctl(const local_etcd& etcd, const std::vector<std::string>& arguments,
                    const tls_files& tls) {
  std::vector<std::string> command{etcd_program("etcdctl"), "--endpoints=" + etcd.url(0),
                                   "--dial-timeout=30s", "--command-timeout=60s"};
  if (!tls.ca.empty()) {
    command.insert(command.end(),
                   {"--cacert=" + tls.ca, "--cert=" + tls.certificate, "--key=" + tls.key});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_tool(command);
}

void require_password(const local_etcd& etcd, const std::string& user, const std::string& password,
                      const tls_files& tls) {
  const std::vector<std::vector<std::string>> steps{
      {"user", "add", "root:" + password},    {"role", "add", "root"},
      {"user", "grant-role", "root", "root"}, {"user", "add", user + ':' + password},
      {"user", "grant-role", user, "root"},   {"auth", "enable"}};
  for (const auto& step : steps) etcdctl(etcd, step, tls);
}

void require_password_for_prefix(const local_etcd& etcd, const std::string& user,
                                 const std::string& password, const std::string& prefix,
                                 const tls_files& tls) {
  const std::vector<std::vector<std::string>> steps{
      {"user", "add", "root:" + password},
      {"user", "add", user + ':' + password},
      {"role", "add", user},
      {"role", "grant-permission", user, "--prefix", "readwrite", '/' + prefix + '/'},
      {"user", "grant-role", user, user},
      {"auth", "enable"}};
  for (const auto& step : steps) etcdctl(etcd, step, tls);
}

}  // namespace greenroom
