#pragma once

#include <functional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/ports/clients.hpp"
#include "node/api/access_policy.hpp"
#include "node/api/encoding.hpp"

namespace greenroom {

class client_session;

/// Joins one thread's sessions to the gateway. Calls are collected, so that the gateway gets one
/// message for all that arrived together. It outlives its sessions.
class switchboard {
public:
  /// `flush_soon` arranges for `flush` to be called once the input at hand has been read.
  switchboard(access_policy access, std::function<void()> flush_soon);

  /// Null cuts the gateway off: it hears nothing more.
  void connect(client_listener* gateway) { gateway_ = gateway; }

  void flush();
  void deliver(const std::vector<delivery>& deliveries);

  [[nodiscard]] const access_policy& access() const { return access_; }
  /// Shared, so that an idle session holds no memory for parsing.
  [[nodiscard]] document_parser& parser() { return parser_; }

private:
  friend client_session;

  access_policy access_;
  std::function<void()> flush_soon_;
  client_listener* gateway_ = nullptr;
  document_parser parser_;
  client_id last_client_{};
  absl::flat_hash_map<client_id, client_session*> sessions_;
  std::vector<client_call> calls_;
};

/// One client of the gateway, which hears that it has gone when this is destroyed. A session does
/// no I/O.
class client_session {
public:
  client_session(const client_session&) = delete;
  client_session& operator=(const client_session&) = delete;
  virtual ~client_session();

  /// Takes a reply or a push.
  virtual void take(const delivery& delivered) = 0;

protected:
  explicit client_session(switchboard& board);

  /// Returns the number that the reply will carry.
  std::uint64_t call(api::operation operation);

  switchboard& board_;

private:
  client_id id_;
  std::uint64_t calls_made_ = 0;
};

}  // namespace greenroom
