// A run of msgpack values, each a number of milliseconds to pass, a command or a whole batch. The
// ledger must take or refuse each, answer every read, survive a snapshot, and end up empty.

#include <algorithm>

#include "messages/codec.hpp"
#include "node/config/rules_file.hpp"
#include "node/config/rules_text.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"
#include "tests/fuzz/targets/stories.hpp"

namespace greenroom {
namespace {

constexpr duration longest_pause = 24h;

/// The ledger takes rules as the parser of configurations gave them, which has a fuzzer of its own.
command with_parsed_rules(command asked) {
  std::visit(
      [](auto& held) {
        if constexpr (requires { held.rules; }) {
          try {
            held.rules = parse_rules(print_rules(held.rules), "rules");
          } catch (const std::exception& error) {
            throw decode_error{error.what()};
          }
        }
      },
      asked);
  return asked;
}

/// A batch's position, time and format are the sequencer's, and are checked before a ledger sees
/// them.
batch read_step(const ledger& book, std::string_view& rest) {
  std::string_view ahead = rest;
  const msgpack::object value = parse_next(ahead);
  if (value.type != msgpack::type::ARRAY) {
    return batch_of(book, std::clamp(decode_next<duration>(rest), duration{}, longest_pause));
  }
  if (value.via.array.size == 2)
    return batch_of(book, with_parsed_rules(decode_next<command>(rest)));
  auto next = decode_next<batch>(rest);
  next.position = book.mark().position + 1;
  next.format = book.format();
  next.time = std::clamp(next.time, book.now(), book.now() + longest_pause);
  return next;
}

void read_changes(ledger& book, event_id& cursor) {
  const ledger_changes changes = book.take_changes();
  for (const ticket_serial serial : changes.tickets) {
    const ticket_view seen = book.view(serial);
    must_hold(book.story_of(serial).size() <= number_of(book.last_event()),
              "a story is part of the feed");
    for (const std::string_view player : seen.body.names().players) {
      const player_view own = book.view_player(std::string{player});
      must_hold(has_ended(seen.state) || (own.ticket && own.ticket->serial == serial),
                "a live ticket is its players' only one");
    }
  }
  for (const match_id id : changes.matches) must_hold(!!book.view(id), "a changed match is shown");
  for (const hall_id id : changes.halls) must_hold(!!book.view(id), "a changed hall is shown");
  cursor = book.view_feed(std::max(cursor, book.feed_start()), 1000).value().next.after;
}

/// A party lasts while a node has a member's connection, and a ticket while its queue is paused.
void end_connections_and_pauses(ledger& book) {
  batch last = batch_of(book, duration{});
  for (const cluster_member& member : book.nodes().members())
    last.member_changes.emplace_back(retire_node{member.node.token});
  book.apply(last);
  for (const auto& [name, queue] : book.rules()->queues)
    book.apply(set_queue_state{.mode = name.mode, .state = queue_state::open});
}

void run_down(ledger& book, event_id& cursor) {
  end_connections_and_pauses(book);
  while (book.next_deadline() != never) {
    book.advance(std::max(book.now(), book.next_deadline()));
    read_changes(book, cursor);
  }
  book.advance(book.now() + book.rules()->book.retention);
  for (const auto& [table, size] : book.view_cluster().counts) {
    must_hold(size == 0, "nothing is left behind in " + table);
  }
}

bool apply_batches(std::string_view rest) {
  ledger book = fresh_ledger();
  event_id cursor{};
  bool is_whole = true;
  while (is_whole && !rest.empty()) {
    std::optional<batch> next;
    try {
      next = read_step(book, rest);
    } catch (const decode_error&) {
      is_whole = false;
    }
    try {
      if (next) book.apply(*next);
    } catch (const unknown_field&) {
      return false;  // A node stops here, and names the field.
    }
    read_changes(book, cursor);
  }

  ledger reloaded{decode_snapshot(encode_snapshot(book.snapshot()))};
  const auto counts = reloaded.view_cluster().counts;
  for (const auto& [table, size] : book.view_cluster().counts)
    must_hold(counts.at(table) == size, "a snapshot gives the same size of " + table);
  event_id same_cursor = cursor;
  run_down(book, cursor);
  run_down(reloaded, same_cursor);
  must_hold(reloaded.mark() == book.mark(), "a snapshot has the same future");
  return is_whole;
}

std::vector<std::string> batch_seeds() {
  const batch changes{
      .member_changes = {admit_node{{node_token{2}, "n2"}}, take_over{{node_token{3}, "n3"}, 7},
                         retire_node{node_token{2}}},
      .submissions = {{incarnation{3}, 0, shared_bytes{encode(command{pass_time{}})}}},
      .follows_stall = true};
  std::vector<std::string> seeds;
  for (const std::vector<story_step>& story : ledger_stories()) {
    std::string& seed = seeds.emplace_back();
    for (const story_step& step : story) {
      std::visit([&](const auto& held) { encode_to(seed, held); }, step);
    }
    encode_to(seed, changes);
  }
  return seeds;
}

}  // namespace

const fuzz_target batches_target{"batches", apply_batches, batch_seeds, true};

}  // namespace greenroom
