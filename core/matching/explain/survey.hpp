#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "core/matching/explain/rule_parts.hpp"

namespace greenroom {

/// What each part of the rules says of the tickets that one ticket has had around it.
class survey {
public:
  struct objection {
    const rule_part* part = nullptr;
    cluster_time until = never;
    candidate against;  ///< The ticket itself, or the mate that the other does not suit.
  };

  struct finding {
    candidate other;               ///< In the role option that comes closest.
    cluster_time left_at = never;  ///< It is judged as of then, or else of now.
    /// Of the parts that object, those that give way last. To lift the others would gain nothing.
    absl::InlinedVector<objection, 2> objections;
    const rule_part* first_to_object = nullptr;

    [[nodiscard]] bool is_here() const { return left_at == never; }
    [[nodiscard]] bool is_in_range() const { return is_here() && objections.empty(); }
  };

  /// The parts that together turn away the most, with the ticket that comes closest to passing.
  struct culprit {
    const finding* nearest = nullptr;  ///< Its objections are those parts. Null if there are none.
    int tickets = 0;                   ///< That would be allowed sooner without them.
    int out_of = 0;
    bool is_hopeless = false;  ///< Many would be of use, and it times out before it may meet any.
  };

  /// All must outlive this. In a hall, another ticket has to suit the `mates` too.
  survey(const std::deque<rule_part>& parts, const entrant& ticket, cluster_time now,
         candidates mates = {})
      : parts_{parts}, ticket_{ticket}, now_{now}, mates_{mates} {}

  /// A ticket counts once, however often it is added. One that is here comes first.
  void add(candidate other, cluster_time left_at = never);

  /// Until when a ticket that is here can be counted on: its timeout, or sooner if most of its like
  /// that have left did so after a shorter wait.
  [[nodiscard]] cluster_time stays_until(const entrant& other) const;

  [[nodiscard]] const entrant& ticket() const { return ticket_; }
  [[nodiscard]] cluster_time now() const { return now_; }
  [[nodiscard]] const std::vector<finding>& findings() const { return findings_; }

  /// Each ticket under the first rule that objects to it.
  [[nodiscard]] std::map<std::string, std::uint32_t> turned_away() const;
  /// Among the tickets that would be of use.
  [[nodiscard]] culprit find_culprit(absl::FunctionRef<bool(const entrant&)> is_of_use) const;

private:
  [[nodiscard]] finding judge(candidate own, candidate other, cluster_time left_at) const;

  const std::deque<rule_part>& parts_;
  const entrant& ticket_;
  cluster_time now_;
  candidates mates_;
  std::vector<finding> findings_;
  absl::flat_hash_map<ticket_serial, std::size_t> places_;
};

/// The number that a condition reads of a ticket, if it is one: the first player's, in a party.
[[nodiscard]] std::optional<double> number_read_by(const condition& asks, candidate ticket);

}  // namespace greenroom
