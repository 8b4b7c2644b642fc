#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "node/api/encoding.hpp"
#include "node/client/ticket_call.hpp"
#include "node/client/web_sockets.hpp"

namespace greenroom {

/// What the connections of one client have in common.
struct client_plan {
  std::vector<node_url> nodes;
  std::string token;
  std::string ca;  ///< See `socket_loop`.
  /// Hears each state of a followed ticket that does not come as the answer to a call. After a
  /// move it may hear a state again.
  std::function<void(const told_ticket&)> pushed;
  /// Hears of a followed ticket that a node says does not exist.
  std::function<void(const std::string& id)> vanished;
};

/// One socket to whichever node will serve it. When its node closes it, answers 503 or falls
/// silent, it moves to the next, repeats its open calls there, and follows its tickets again.
class roaming_connection {
public:
  roaming_connection(socket_loop& loop, const client_plan& plan, std::size_t home);

  /// The call is answered once, from `socket_loop::run`.
  void start(ticket_call call);

  /// Dials, sends and gives up on a silent node, as each falls due. Call it often.
  void tend(client_clock::time_point now);

  /// Moves back to the node that it began with.
  void go_home();

  [[nodiscard]] std::size_t open_calls() const { return calls_.size(); }
  /// How long its calls have gone without any answer.
  [[nodiscard]] client_clock::duration stalled_for(client_clock::time_point now) const;
  /// Whether it has tried every node, and never got through to one.
  [[nodiscard]] bool found_nobody() const;
  /// What last went wrong at each node.
  [[nodiscard]] std::string troubles() const;

private:
  struct open_call {
    ticket_call call;
    client_clock::time_point asked;
    client_clock::time_point last_tried;
    unsigned tries = 0;
    bool is_ours = false;  ///< Made by the connection itself, for the node that it is at.
  };

  void dial(client_clock::time_point now);
  void send_frame(client_clock::time_point now);
  void follow_again(const std::string& id);
  void move_to(std::size_t node);
  void move_on(const std::string& trouble);
  void take_frame(std::string_view frame);
  void take_message(const record& message);
  void take_reply(const record& message);
  void put_off(std::uint64_t number, const record& message);

  socket_loop& loop_;
  const client_plan& plan_;
  std::size_t home_;
  std::size_t at_;
  std::optional<client_socket> socket_;
  document_parser parser_;

  std::uint64_t last_number_ = 0;
  absl::btree_map<std::uint64_t, open_call> calls_;
  std::deque<std::uint64_t> unsent_;
  absl::flat_hash_set<std::string> followed_;

  client_clock::time_point heard_;     ///< The last sign of life, or the start of the wait for one.
  client_clock::time_point answered_;  ///< The same, for an answer.
  client_clock::time_point resume_;    ///< It neither dials nor sends before this.
  unsigned failures_ = 0;              ///< Since the last answer.
  unsigned silences_ = 0;
  bool ever_opened_ = false;
  std::optional<std::string> refused_with_;  ///< A 503 in the frame that is being read.
  std::vector<std::string> troubles_;
};

}  // namespace greenroom
