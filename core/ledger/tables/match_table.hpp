#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/ledger/tables/basic_table.hpp"
#include "messages/erasure.hpp"
#include "messages/views.hpp"

namespace greenroom {

/// How a match is to be judged, by the rules that it began under.
struct match_terms {
  cluster_time began{};
  rating_system ratings{};
  bool compares_means = false;    ///< The mode makes its sides unequal, or bots fill them.
  bool is_among_friends = false;  ///< A private hall's round, in which leaving costs no cooldown.

  bool operator==(const match_terms&) const = default;
  GREENROOM_FIELDS(began, ratings, compares_means, is_among_friends)
};

/// A claim while it is forming; a match once it is committed.
struct match_record {
  queue_id queue{};  ///< Of the region where it is played, whose owner sees to server and backfill.
  match_state state{};
  bool awaits_server = false;
  /// Whether it is closed when its time is up. Otherwise it is simply forgotten.
  bool is_closed_in_time = false;
  std::uint32_t version = 0;
  cluster_time due = never;  ///< When the claim is released, or the match closed or forgotten.
  std::shared_ptr<lineup> players;
  match_id fills{};  ///< For a backfill's claim: the match that it merges into at its commit.
  std::shared_ptr<game_server> server;
  std::shared_ptr<match_ending> ending;
  std::vector<departure> departed;
  event_id last_event{};
  std::optional<match_terms> terms;  ///< Once it has begun, unless that was in format 1.
  calendar_time date{};              ///< When it began.
  std::vector<erased_seat> erased;

  [[nodiscard]] bool is_settled() const { return state != match_state::forming; }

  [[nodiscard]] bool is_erased(const seat& taken) const {
    return std::ranges::any_of(erased, [&](const erased_seat& one) {
      return one.ticket == taken.ticket && one.player == taken.player;
    });
  }
  [[nodiscard]] bool has_erased_from(ticket_serial ticket) const {
    return std::ranges::count(erased, ticket, &erased_seat::ticket) > 0;
  }

  [[nodiscard]] bool awaits_result() const {
    return state == match_state::playing && is_closed_in_time;
  }

  /// The id that its players know it by, given its own.
  [[nodiscard]] match_id offered_as(match_id own) const {
    return fills != match_id{} ? fills : own;
  }

  GREENROOM_FIELDS(queue, state, version, due, players, awaits_server, is_closed_in_time, fills,
                   server, ending, departed, last_event, since<2>(terms), since<2>(date),
                   since<2>(erased))
};

/// Claims, running matches, and closed ones for the retention time.
class match_table : public basic_table<match_id, match_record> {
public:
  using basic_table::edit;
  using basic_table::set_due;

  explicit match_table(stored rows = {}) : basic_table{std::move(rows)} {
    rows_.for_each([this](match_id id, const match_record& match) {
      if (match.state == match_state::forming) forming_.insert(id);
      if (match.awaits_server) awaiting_server_.insert(id);
    });
  }

  [[nodiscard]] const absl::btree_set<match_id>& forming() const { return forming_; }
  [[nodiscard]] const absl::btree_set<match_id>& awaiting_server() const {
    return awaiting_server_;
  }

  void add_claim(match_id id, match_record claim) {
    rows_.insert(id, std::move(claim));
    forming_.insert(id);
  }

  void set_awaits_server(match_id id, bool awaits) {
    edit(id).awaits_server = awaits;
    awaits ? void(awaiting_server_.insert(id)) : void(awaiting_server_.erase(id));
  }

  match_record& start(match_id id) {
    forming_.erase(id);
    match_record& match = edit(id);
    match.state = match_state::playing;
    return match;
  }

  void erase(match_id id) {
    forming_.erase(id);
    basic_table::erase(id);
  }

  void count(table_counts& counts) const {
    counts.insert({{"matches", size()},
                   {"claims", forming_.size()},
                   {"awaiting_server", awaiting_server_.size()}});
  }

private:
  absl::btree_set<match_id> forming_;
  absl::btree_set<match_id> awaiting_server_;
};

}  // namespace greenroom
