#include <filesystem>

#include "playing.hpp"
#include "tests/processes/secured_etcd.hpp"

namespace greenroom {
namespace {

/// One node that serves its clients with TLS, from files that a test may replace.
struct node_with_tls {
  node_with_tls() {
    show(first);
    local_server& node = cluster.add_node();
    node.spec().arguments.push_back("--tls-cert=" + (cluster.folder() / "chain.pem").string());
    node.spec().arguments.push_back("--tls-key=" + (cluster.folder() / "key.pem").string());
    node.start();
    url = "https" + cluster.url(0).substr(std::size("http") - 1);
    REQUIRE(eventually([&] { return is_trusted_under(first); }));
  }

  void show(const test_certificates& issued) const {
    const auto replace = std::filesystem::copy_options::overwrite_existing;
    std::filesystem::copy_file(issued.files().key, cluster.folder() / "key.pem", replace);
    std::filesystem::copy_file(issued.files().certificate, cluster.folder() / "chain.pem", replace);
  }

  [[nodiscard]] bool is_trusted_under(const test_certificates& authority) const {
    try {
      return http_client{{.ca = authority.files().ca}}.send({.url = url + "/readyz"}).status == 200;
    } catch (const http_error&) {
      return false;
    }
  }

  test_certificates first;
  test_cluster cluster{{.config = duel_config, .nodes = 0}};
  std::string url;
};

}  // namespace

TEST_CASE_METHOD(node_with_tls, "HTTP and sockets work over TLS, for whoever trusts the signer") {
  const std::string ca = "--ca=" + first.files().ca;
  CHECK(run_greenroom({"status", "--url=" + url, ca}).status == 0);
  const command_result load =
      run_greenroom({"load", "--url=" + url, ca, "--mode=duel", "--tickets=2000", "--json"});
  REQUIRE(load.status == 0);
  CHECK(json::parse(load.output)["acknowledged"] == 2000);

  CHECK(run_greenroom({"status", "--url=" + url}).status == 1);
  CHECK(run_greenroom({"load", "--url=" + url, "--mode=duel", "--tickets=2"}).status == 1);
  const wire_response plain = send_once(port_of(cluster, 0), request_text("GET", "/healthz"));
  CHECK(plain.status == 400);
  CHECK_THAT(plain.body["message"], Catch::Contains("https://"));
}

TEST_CASE_METHOD(node_with_tls,
                 "a renewed certificate is served with no restart, a broken one never") {
  const test_certificates renewed;
  show(renewed);
  CHECK(eventually([&] { return is_trusted_under(renewed); }));
  CHECK_FALSE(is_trusted_under(first));

  const std::size_t logged = cluster.node(0).log().size();
  std::filesystem::resize_file(cluster.folder() / "chain.pem", 100);
  CHECK(eventually([&] {
    return cluster.node(0).log().find("Keeping the old certificate", logged) != std::string::npos;
  }));
  CHECK(is_trusted_under(renewed));
}

TEST_CASE("serve refuses a certificate that it cannot use, by name") {
  const test_certificates one;
  const test_certificates other;
  const test_cluster files{{.config = duel_config, .nodes = 0}};
  const std::string key = GENERATE(true, false) ? other.files().key : "/no/such/key.pem";
  const command_result result =
      run_greenroom({"serve", "--config=" + files.config_file().string(), "--listen=127.0.0.1:0",
                     "--tls-cert=" + one.files().certificate, "--tls-key=" + key});
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, Catch::Contains("key"));
}

}  // namespace greenroom
