#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/ledger/ledger.hpp"
#include "core/matching/queue/match_queue.hpp"
#include "tests/support/rule_checker.hpp"

namespace greenroom {

/// A ticket named after its player.
[[nodiscard]] ticket_request solo(const std::string& id, std::optional<double> rating = 1500,
                                  std::vector<std::string> roles = {});

/// Its players are named `id`1, `id`2 and so on.
[[nodiscard]] ticket_request party(const std::string& id, const std::vector<double>& ratings);
[[nodiscard]] ticket_request party_of(int size, const std::string& id, double rating = 1500);

[[nodiscard]] ticket_request with(ticket_request request, attribute_map attributes);

/// A ticket without ratings, with a player for each of these. A party's are named as in `party`.
[[nodiscard]] ticket_request having(const std::string& id,
                                    const std::vector<attribute_map>& players);

[[nodiscard]] inline ticket_request having(const std::string& id, const std::string& name,
                                           const attribute& value) {
  return having(id, std::vector{attribute_map{{name, value}}});
}
/// A party whose players each have one of these values.
[[nodiscard]] inline ticket_request each_having(const std::string& id, const std::string& name,
                                                const std::vector<attribute>& values) {
  std::vector<attribute_map> players;
  players.reserve(values.size());
  for (const attribute& value : values) players.push_back({{name, value}});
  return having(id, players);
}

using team_tickets = std::set<std::string>;

struct made_match {
  duration at{};
  std::string mode;
  lineup players;
  std::set<team_tickets> teams;
  std::map<std::string, std::string> roles;  ///< By player.
  std::vector<std::set<std::string>> player_ids;
  match_id id{};
};

/// A ledger and its queues in virtual time. Every match is held against the rule checker.
class queue_fixture {
public:
  /// The keys of a mode named "game", which tickets go to unless they name another.
  explicit queue_fixture(std::string_view keys = "");

  /// Searches at once.
  void enqueue(ticket_request request);
  /// As in one batch.
  void enqueue_all(std::vector<ticket_request> requests);
  void add_without_search(ticket_request request);
  void cancel(const std::string& id);
  void run_for(duration span);
  /// One call of each queue's `search` that is due. False if none was.
  bool search_once();
  /// New queues, rebuilt from a snapshot of the ledger.
  void fail_over();
  void change_rules(std::string_view keys);

  /// The server of the last match that seated the player says that they have gone.
  void leave(const std::string& player);
  /// For the first match, or a later one.
  void allow_backfill(bool open, std::size_t match = 0);
  /// Submits the proposals that are `in_flight`, and tells their queues of those that are refused.
  void deliver_proposals();
  /// Refuses them all, as a coordinator that cannot claim.
  void refuse_proposals();
  void submit(const command& asked);

  /// The ids of the players that a match now has, by team.
  [[nodiscard]] std::vector<std::set<std::string>> roster(std::size_t match = 0) const;
  [[nodiscard]] lineup lineup_of(std::size_t match = 0) const;

  /// As "field: message", or empty for a ticket that would be taken.
  [[nodiscard]] std::string refusal_of(ticket_request request) const;
  [[nodiscard]] ticket_view view(const std::string& id) const;
  [[nodiscard]] bool waits(const std::string& id) const;
  [[nodiscard]] explanation explain(const std::string& id) const;
  [[nodiscard]] cluster_time next_due() const;
  [[nodiscard]] duration now() const { return ledger_.now().time_since_epoch(); }
  /// Fails the test unless there is exactly one.
  [[nodiscard]] const made_match& only_match() const;

  std::vector<made_match> matches;
  std::vector<made_match> backfills;  ///< Each with its newcomers only.
  std::size_t searches = 0;
  bool delays_proposals = false;  ///< Otherwise each is claimed at once, and must be taken.
  std::vector<proposal> in_flight;

private:
  void rebuild_queues();
  void deliver_events();
  [[nodiscard]] bool commit(const proposal& proposed);
  void record(match_id id, const std::string& mode, const proposal& proposed,
              const std::map<ticket_serial, checked_ticket>& tickets);

  struct reported_room {
    match_has_room room;
    std::size_t matches_before = 0;  ///< What its players have done since, no queue can know.
  };

  ledger ledger_;
  std::map<queue_id, match_queue> queues_;
  std::map<std::string, ticket_serial> serials_;
  std::map<ticket_serial, duration> created_;
  std::map<match_id, reported_room> rooms_;
  std::map<std::string, leave_match> ways_out_;  ///< By player.
  std::uint64_t minted_ = 0;
};

}  // namespace greenroom
