// One message on a link between nodes: the hello that opens it, or a frame.

#include "messages/codec.hpp"
#include "node/net/link_handshake.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/fuzz/targets/stories.hpp"

namespace greenroom {
namespace {

link_handshake end_of_link(link_side side, const char* session) {
  return {side, {"a secret", "an older secret"}, session};
}

bool opens_link(std::string_view message, const char* session) {
  link_handshake handshake = end_of_link(link_side::accepted, session);
  try {
    return handshake.take(message).has_value();
  } catch (const handshake_error&) {
    must_hold(!handshake.is_proven(), "a refused peer is not proven");
    return false;
  }
}

bool read_link_message(std::string_view message) {
  must_hold(!opens_link(message, "another session"), "nobody guesses a proof");
  if (opens_link(message, "a session")) return true;
  link_frame frame;
  try {
    frame = decode<link_frame>(message);
  } catch (const decode_error&) {
    return false;
  }
  const std::string passed_on = encode(frame);
  must_hold(encode(decode<link_frame>(passed_on)) == passed_on, "a frame can be passed on");
  return true;
}

std::vector<std::string> link_seeds() {
  const node_info node{node_token{1}, "n1", "127.0.0.1:7701"};
  batch full = batch_of(fresh_ledger(), command{cancel_ticket{"t1"}});
  full.member_changes = {admit_node{node}, retire_node{node.token}, take_over{node}};
  const explanation told{"duel", "eu", 3, {{"window", 2}}, 50, 4s, 9s, "It waits."};
  std::vector<std::string> seeds{end_of_link(link_side::dialled, "a session").hello()};
  for (const link_frame& frame : std::vector<link_frame>{
           hello{node}, turned_away{}, full.submissions.front(), ledger_mark{}, full,
           relayed{node.token, queue_question{}}, relayed{node.token, queue_answer{1, told}}}) {
    seeds.push_back(encode(frame));
  }
  return seeds;
}

}  // namespace

const fuzz_target links_target{"links", read_link_message, link_seeds, true};

}  // namespace greenroom
