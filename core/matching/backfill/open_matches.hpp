#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "core/matching/backfill/vacancy_index.hpp"

namespace greenroom {

/// Waiting tickets that have been promised seats in one running match.
struct seat_promise {
  backfill_target target;
  std::vector<ticket_serial> tickets;
  /// What to propose. Empty while an earlier proposal for the match is in flight: the ledger would
  /// refuse a second, so the tickets are to be held until the first is answered.
  std::optional<lineup> players;
};

/// The running matches of one queue that have seats to fill.
///
/// Whichever came later, the match or the ticket, looks for the other, and looks again when a rule
/// that stood between them gives way. A match has one proposal in flight at a time. Whatever
/// answers that ends all of its promises, and the match picks anew.
class open_matches {
public:
  /// Tickets whose promises have ended.
  using released = std::vector<ticket_serial>;

  /// What is given by reference must outlive this.
  open_matches(const mode_rules& mode, const seating& seats, const hard_rules& rules,
               std::string region);

  [[nodiscard]] bool empty() const { return matches_.empty(); }
  /// Calls `visit(const open_match&)` for up to `most`.
  template <class Visit>
  void visit_some(std::size_t most, Visit visit) const {
    for (auto kept = matches_.rbegin(); kept != matches_.rend() && most > 0; ++kept, --most)
      visit(*kept->second.match);
  }

  [[nodiscard]] released open(const match_has_room& report, cluster_time now);
  [[nodiscard]] released close(match_id id);
  [[nodiscard]] released refused(const backfill_target& target);
  /// To be called before a ticket that may have a promise is destroyed.
  void forget(ticket_serial ticket);

  /// When a match next wants to look for tickets: `always`, a time, or `never`.
  [[nodiscard]] cluster_time next_due() const;

  struct turn {
    match_id id{};
    std::string key;  ///< It may take from the pools whose keys start with this.
  };
  /// The match that is due first, which rests unless `fill` gives it cause to look again.
  [[nodiscard]] turn take_turn();

  /// Promises seats of that match to tickets of the search's pool.
  [[nodiscard]] std::optional<seat_promise> fill(match_search& search, match_id id,
                                                 std::optional<candidate> caller = {});

  /// Fills a match that could take this ticket of the search's pool. The seats may go to better
  /// tickets and leave this one out. Without a promise, the search says when to try again.
  [[nodiscard]] std::optional<seat_promise> place(match_search& search, const entrant& ticket);

private:
  struct record {
    std::unique_ptr<open_match> match;
    std::uint32_t roster_version = 0;
    cluster_time since{};  ///< From when it has had room.
    cluster_time due = never;
    bool in_flight = false;
  };

  [[nodiscard]] static vacancy_index::listed_match listed(match_id id, const record& kept) {
    return {id, kept.since, kept.match.get()};
  }
  [[nodiscard]] released end_promises(open_match& match);
  void look_at(cluster_time due, match_id id, record& kept);

  const mode_rules& mode_;
  const seating& seats_;
  const hard_rules& rules_;
  std::string region_;

  absl::btree_map<match_id, record> matches_;
  absl::flat_hash_map<ticket_serial, match_id> promised_;
  vacancy_index index_;
  /// By when they are due, and then by how long they have had room.
  absl::btree_set<std::tuple<cluster_time, cluster_time, match_id>> turns_;
};

}  // namespace greenroom
