#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "messages/fields.hpp"

namespace greenroom {

/// Where a match is played, as its allocator gave it.
struct game_server {
  std::string id;
  std::string host;
  std::map<std::string, std::uint16_t> ports;
  std::string data;  ///< One msgpack value for the players, or empty.

  /// An allocator need give no id, and its data may differ from one reply to the next.
  [[nodiscard]] bool is_same_as(const game_server& other) const {
    return id == other.id && host == other.host && ports == other.ports;
  }

  bool operator==(const game_server&) const = default;
  GREENROOM_FIELDS(id, host, ports, data)
};

enum class allocator_kind : std::uint8_t { webhook, agones };

/// How one mode gets its servers in one region. The journal holds this, so it has no secrets: keys
/// are files that every node has.
struct allocator_rules {
  allocator_kind kind = allocator_kind::webhook;
  std::string url;
  duration timeout = 5s;          ///< For one call.
  duration start_timeout = 2min;  ///< How long a server may be said to be starting.
  std::uint32_t max_calls = 512;  ///< At once.

  std::string ca_file;
  std::string cert_file;
  std::string key_file;

  // Agones.
  std::string agones_namespace = "default";
  std::map<std::string, std::string> selector;  ///< Labels that a server must have.
  std::uint16_t no_server_status = 429;

  bool operator==(const allocator_rules&) const = default;
  GREENROOM_FIELDS(kind, url, timeout, start_timeout, max_calls, ca_file, cert_file, key_file,
                   agones_namespace, selector, no_server_status)
};

/// Why a match got no server.
enum class allocation_failure : std::uint8_t { failed, none_free, overdue, unanswered, garbled };

}  // namespace greenroom
