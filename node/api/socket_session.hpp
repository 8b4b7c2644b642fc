#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "node/api/session_hub.hpp"
#include "node/api/socket_backlog.hpp"
#include "node/codec/field.hpp"
#include "node/codec/frame_queue.hpp"
#include "node/views/replies.hpp"

namespace greenroom {

/// The API on one WebSocket. A reply has its request's encoding, and a push that of the client's
/// latest frame. A bad message gets an error, and the socket stays open.
class socket_session final : public client_session {
public:
  /// `who` asked for the upgrade. `wake` says that there is something
  /// to send, and must not call back at once.
  socket_session(session_hub& hub, requester who, std::function<void()> wake);

  void handle(std::string_view frame, encoding spoken);
  void take(const delivery& delivered) override;

  [[nodiscard]] std::optional<socket_frame> next_frame();

  [[nodiscard]] std::size_t unsent_bytes() const { return unsent_.bytes() + backlog_.bytes(); }

  /// Frees what is unsent, as if it had overflowed. May be called from within `wake`.
  void abandon();

  /// Answers long polls, and every call from now on, as unavailable.
  void wind_down();

  [[nodiscard]] bool owes_replies() const { return !open_.empty(); }
  /// Why this client can no longer be served, if so. The socket must be closed.
  [[nodiscard]] const std::optional<std::string>& close_reason() const { return close_reason_; }
  /// The client is far behind with reading, so no more of its frames should be taken for now.
  [[nodiscard]] bool is_backed_up() const;
  /// The client has fallen too far behind, and messages were dropped. The socket must be closed.
  [[nodiscard]] bool has_overflowed() const { return overflowed_; }
  /// The client has had no valid token for too long. The socket must be closed.
  [[nodiscard]] bool has_lapsed() const;

private:
  struct open_call {
    std::string id;  ///< The client's, as msgpack.
    encoding spoken{};
    call_notes notes;
  };

  void handle_frame(std::string_view frame);
  void handle_message(const field& message);
  void start(const record& message, open_call& asked);
  [[nodiscard]] packed_reply greet(const field& body);
  /// The refusal, if the message is past the client's rate. One who keeps on is dismissed.
  [[nodiscard]] std::optional<request_error> count_message();
  void reply(const open_call& asked, const packed_reply& answer);
  void write(const delivery& delivered);
  void push(const client_view& view);
  /// On a compact socket, this first sends a ticket's match, unless the client has it.
  [[nodiscard]] viewer viewer_of(const client_view& view, const call_notes& notes, encoding spoken);
  void send(encoding spoken, std::string_view message);

  requester who_;
  wall_time opened_;
  std::function<void()> wake_;
  encoding spoken_ = encoding::json;
  absl::flat_hash_map<std::uint64_t, open_call> open_;
  frame_queue unsent_;
  socket_backlog backlog_;
  std::vector<match_edition> kept_matches_;  ///< By slot.
  std::size_t matches_sent_ = 0;
  std::optional<std::string> close_reason_;
  std::size_t excess_ = 0;  ///< Messages refused for the rate, less those let through since.
  bool is_compact_ = false;
  bool stopping_ = false;
  bool overflowed_ = false;
};

}  // namespace greenroom
