#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <greenroom/objects.hpp>

namespace greenroom {

struct audit_counts {
  std::uint64_t sent = 0;
  std::uint64_t acknowledged = 0;
  std::uint64_t matched = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t expired = 0;
  /// Tickets that ended in two ways or two matches, by their own account or by a match's list of
  /// players, or that brought one player into a match twice.
  std::uint64_t double_booked = 0;

  /// Acknowledged, and not seen to end. Once a run is over, these are lost.
  [[nodiscard]] std::uint64_t unfinished() const {
    return acknowledged - matched - cancelled - expired;
  }
};

/// Checks that each ticket of a run ends once, in 16 bytes a ticket. It gives the tickets their
/// ids, and ignores all others.
class ticket_audit {
public:
  /// Ids start with `prefix`, which no other run may use.
  explicit ticket_audit(std::string prefix) : prefix_{std::move(prefix)} {}

  [[nodiscard]] std::string next_id();

  /// Takes a state from a reply or a push, in any order. Returns whether it is the first news of
  /// the ticket's end.
  bool saw(const client::ticket& ticket);

  /// Once every ticket of a match has been seen to end, the number of the last to be sent, counted
  /// from zero. Nothing if it holds a ticket of another run.
  [[nodiscard]] std::optional<std::size_t> completed_by(const client::match& match) const;

  [[nodiscard]] const audit_counts& counts() const { return counts_; }
  [[nodiscard]] std::vector<std::string> unfinished_ids() const;

private:
  struct entry {
    std::uint64_t match = 0;  ///< A hash of the id of the first match that was said to hold it.
    bool acknowledged = false;
    bool double_booked = false;
    client::ticket_state end = client::ticket_state::waiting;
  };

  [[nodiscard]] std::optional<std::size_t> number_in(std::string_view id) const;
  [[nodiscard]] entry* find(std::string_view id);
  void note_match(const client::match& match, entry& subject);
  void place(entry& ticket, std::uint64_t match);
  void accuse(entry& ticket);

  std::string prefix_;
  std::deque<entry> entries_;
  audit_counts counts_;
  std::vector<std::string_view> players_;  ///< Of the match at hand.
};

}  // namespace greenroom
