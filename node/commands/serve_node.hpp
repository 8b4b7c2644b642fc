#pragma once

#include <string>

#include "actors/node_setup.hpp"
#include "node/journal/open_journal.hpp"

namespace greenroom {

/// The flags of `serve`. One without a default is empty if it was left out.
struct serve_options {
  std::string config;
  std::string listen = "127.0.0.1:7400";
  std::string peer_listen = "127.0.0.1:0";
  std::string advertise;
  std::string name;
  journal_options journal;
  snapshot_policy snapshots;
  std::string log_level = "info";
  std::string log_format = "text";
};

/// Runs a node until SIGTERM or SIGINT, then drains it. Call it before any other thread starts.
void serve_node(const serve_options& options);

}  // namespace greenroom
