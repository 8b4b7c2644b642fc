#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <httplib.h>
#include <nlohmann/json.hpp>

#include "node/system/http_client.hpp"

namespace greenroom {

/// Agones' allocator service over REST and mutual TLS, after proto/allocation/allocation.proto and
/// the errors of cmd/allocator. It is stricter in one way: Agones drops a field that it does not
/// know, which would hide a misspelling, and this refuses it. It refuses deprecated fields too.
class agones_stand_in {
public:
  using labels = std::map<std::string, std::string>;

  struct fleet_server {
    std::string name;
    std::string space = "default";
    labels labelled;
    labels annotations;
    bool is_ready = true;
  };

  /// Serves with this certificate, and takes clients that the authority has signed.
  agones_stand_in(const tls_files& tls, std::vector<fleet_server> fleet);
  agones_stand_in(const agones_stand_in&) = delete;
  agones_stand_in& operator=(const agones_stand_in&) = delete;
  ~agones_stand_in();

  [[nodiscard]] std::string url() const { return "https://127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] fleet_server server(std::size_t index);

  /// The next call ends with this gRPC code.
  void fail_next(int code, const std::string& message);
  /// The gRPC code for "no server", as --http-unallocated-status-code sets it.
  void say_unallocated_with(int code);

private:
  struct grpc_error {
    int code = 0;
    std::string message;
  };

  [[nodiscard]] nlohmann::json allocate(const nlohmann::json& request);

  std::mutex mutex_;
  std::vector<fleet_server> fleet_;
  std::optional<grpc_error> planned_;
  int unallocated_code_ = 8;
  httplib::SSLServer web_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace greenroom
