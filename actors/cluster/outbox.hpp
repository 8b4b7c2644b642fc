#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "core/invariant.hpp"
#include "messages/batch.hpp"
#include "messages/codec.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// A node's commands that the ledger has not applied yet, numbered and in order, each with the
/// `Sender` that waits for its outcome.
template <class Sender>
class outbox {
public:
  struct entry {
    submission sent;
    std::vector<command> commands;
    Sender sender;
  };

  /// The incarnation whose numbers these are, or zero while the node is not a member.
  [[nodiscard]] incarnation member() const { return member_; }

  /// Starts afresh, and returns the entries that will now never be settled. They are not sent
  /// again under new numbers: by the time they landed, their tickets might have come and gone.
  [[nodiscard]] std::deque<entry> reset(incarnation member) {
    member_ = member;
    next_sequence_ = 0;
    return std::exchange(entries_, {});
  }

  /// Packs commands into submissions, and hands each to `send`. A commit stays with its claim, and
  /// a command that needs a later format than the one `in_force` goes alone.
  template <class Send>
  void add(std::vector<command> commands, const Sender& sender, format_number in_force, Send send) {
    constexpr std::size_t submission_bytes = std::size_t{32} << 10;
    const auto is_ahead = [&](const command& asked) {
      return in_force < format_version && format_needed(asked) > in_force;
    };
    for (auto next = commands.begin(); next != commands.end();) {
      const format_number needs = is_ahead(*next) ? format_needed(*next) : 0;
      std::string bytes;
      std::vector<command> packed;
      if (next == commands.begin()) packed.reserve(commands.size());
      do {
        encode_to(bytes, *next);
        packed.push_back(std::move(*next++));
      } while (needs == 0 && next != commands.end() && !is_ahead(*next) &&
               (bytes.size() < submission_bytes || std::holds_alternative<commit_match>(*next)));
      entries_.push_back(
          {{member_, next_sequence_++, shared_bytes{bytes}, needs}, std::move(packed), sender});
      send(entries_.back().sent);
    }
  }

  /// Removes the oldest entry, which the ledger has just applied.
  [[nodiscard]] entry settle() {
    invariant(!entries_.empty(), "the ledger applies only what was submitted");
    entry oldest = std::move(entries_.front());
    entries_.pop_front();
    return oldest;
  }

  [[nodiscard]] const std::deque<entry>& entries() const { return entries_; }

private:
  incarnation member_{};
  std::uint64_t next_sequence_ = 0;
  std::deque<entry> entries_;
};

}  // namespace greenroom
