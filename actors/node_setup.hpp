#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "actors/ports/allocators.hpp"
#include "actors/ports/clients.hpp"
#include "actors/ports/links.hpp"
#include "actors/ports/store_worker.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// A snapshot is due after this many batches, or this many bytes of commands, but not before the
/// journal has grown by the size of the last one: their cost stays in proportion to the load.
struct snapshot_policy {
  std::uint64_t batches = 10'000;
  std::uint64_t bytes = std::uint64_t{4} << 20;
};

/// A node's part in an upgrade.
struct format_policy {
  format_number newest = format_version;  ///< The simulation pretends to others.
  /// How long every member must have known a later format before it comes into force, for good. An
  /// older node that is only restarting gets that long to be a member again.
  duration raise_after = 1min;
};

/// All that a node's actors know of the world. The ports outlive the actors.
struct node_setup {
  std::string name;
  std::string address;     ///< Where other nodes dial this one.
  std::uint64_t seed = 0;  ///< For tokens and ids. No two starts may share one.
  load_rules rules;
  bool rules_are_examples = false;  ///< So it is no surprise if the journal has others.
  snapshot_policy snapshots;
  format_policy formats;
  /// The most new tickets that the node takes in a second. Zero for no limit.
  double ticket_rate = 0;

  // Each has its own connection, so that neither a read nor a snapshot holds up an append.
  journal_worker* appender = nullptr;
  journal_worker* reader = nullptr;
  journal_worker* archiver = nullptr;
  // Null if the node has no history.
  history_worker* history_writing = nullptr;
  history_worker* history_reading = nullptr;

  links* peers = nullptr;
  clients* callers = nullptr;
  allocators* servers = nullptr;

  /// Gets the journal's `key_seed`, before the node answers anybody or asks for a server. May be
  /// left empty.
  std::function<void(const std::string& key_seed)> learn_key_seed;

  /// Numbers that nobody can predict, for share codes. Left empty they come from the seed, which
  /// suits a simulation only.
  std::function<std::uint64_t()> draw_secret;

  /// The dates that are shown rest on it, and the ages of an outage, a rating and history.
  std::function<calendar_time()> calendar = [] {
    return std::chrono::floor<duration>(std::chrono::system_clock::now().time_since_epoch());
  };

  /// Ends the process, for a reason that trying again cannot mend. Called from any thread.
  std::function<void(const std::string& reason)> fail;
};

}  // namespace greenroom
