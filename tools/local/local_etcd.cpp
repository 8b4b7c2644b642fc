#include "tools/local/local_etcd.hpp"

#include <fmt/format.h>

namespace greenroom {

local_etcd::local_etcd(const std::filesystem::path& program, const etcd_plan& plan)
    : scheme_{plan.tls.ca.empty() ? "http" : "https"},
      client_ports_(plan.members),
      peer_ports_(plan.members) {
  const auto name_of = [](std::size_t index) { return fmt::format("etcd-{}", index + 1); };
  const auto peer_url = [&](std::size_t index) { return "http://" + peer_ports_[index].address(); };
  std::vector<std::string> founders;
  founders.reserve(plan.members);
  for (std::size_t index = 0; index < plan.members; ++index) {
    founders.push_back(fmt::format("{}={}", name_of(index), peer_url(index)));
  }

  for (std::size_t index = 0; index < plan.members; ++index) {
    const std::string name = name_of(index);
    std::vector<std::string> arguments{
        program,
        "--name=" + name,
        "--data-dir=" + (folder_ / name).string(),
        "--listen-client-urls=" + url(index),
        "--advertise-client-urls=" + url(index),
        "--listen-peer-urls=" + peer_url(index),
        "--initial-advertise-peer-urls=" + peer_url(index),
        fmt::format("--initial-cluster={}", fmt::join(founders, ",")),
        "--snapshot-count=1000",
        "--pre-vote",
        "--heartbeat-interval=50",
        "--election-timeout=250"};
    if (!plan.tls.ca.empty()) {
      arguments.insert(arguments.end(),
                       {"--client-cert-auth", "--trusted-ca-file=" + plan.tls.ca,
                        "--cert-file=" + plan.tls.certificate, "--key-file=" + plan.tls.key});
    }
    arguments.insert(arguments.end(), plan.flags.begin(), plan.flags.end());
    members_
        .emplace_back(name,
                      process_spec{.arguments = arguments, .output = folder_ / (name + ".log")},
                      http_call{.url = url(index) + "/health", .timeout = 2s}, plan.tls)
        .start();
  }
  for (local_server& started : members_) started.wait_until_ready();
}

std::string local_etcd::url(std::size_t index) const {
  return fmt::format("{}://{}", scheme_, client_ports_.at(index).address());
}

std::string local_etcd::journal_url(std::string_view prefix) const {
  std::vector<std::string> addresses;
  addresses.reserve(client_ports_.size());
  for (const reserved_port& port : client_ports_) addresses.push_back(port.address());
  return fmt::format("{}://{}/{}", scheme_ == "https" ? "etcds" : "etcd", fmt::join(addresses, ","),
                     prefix);
}

}  // namespace greenroom
