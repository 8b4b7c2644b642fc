#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/local/local_server.hpp"
#include "tools/local/reserved_port.hpp"
#include "tools/local/temporary_folder.hpp"

namespace greenroom {

struct cluster_plan {
  std::string config;  ///< The text of the configuration file.
  std::size_t nodes = 3;
  std::string journal;             ///< Left out, a SQLite file in the cluster's folder.
  std::vector<std::string> flags;  ///< Further flags for `serve`.
  std::map<std::string, std::string> environment;
};

/// `greenroom serve` processes on loopback, with their files in a temporary folder.
class local_cluster {
public:
  /// Returns once every node is ready.
  local_cluster(std::filesystem::path program, cluster_plan plan);

  /// Prepares one more node, named "node-1", "node-2" and so on, but does not start it.
  local_server& add_node();

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] local_server& node(std::size_t index) { return nodes_.at(index); }
  /// Where a node serves clients, as "http://HOST:PORT".
  [[nodiscard]] std::string url(std::size_t index) const;
  [[nodiscard]] std::vector<std::string> urls() const;
  /// Where a node listens for other nodes.
  [[nodiscard]] const reserved_port& peer_port(std::size_t index) const {
    return peer_ports_.at(index);
  }

  [[nodiscard]] const std::string& journal_url() const { return plan_.journal; }
  [[nodiscard]] std::filesystem::path config_file() const { return folder_ / "greenroom.toml"; }
  [[nodiscard]] const temporary_folder& folder() const { return folder_; }

private:
  std::filesystem::path program_;
  cluster_plan plan_;
  temporary_folder folder_;
  std::deque<reserved_port> client_ports_;
  std::deque<reserved_port> peer_ports_;
  std::deque<local_server> nodes_;
};

}  // namespace greenroom
