#pragma once

#include <map>
#include <vector>

#include <absl/container/btree_set.h>

#include "actors/gateway/ledger_news.hpp"
#include "core/ledger/ledger_views.hpp"

namespace greenroom {

/// Views those of the ledger's changes that somebody at this node may follow. Every node applies
/// every change, and most are of no interest to its own clients.
///
/// A client begins to follow a ticket from an answer that shows it, or by following its player or
/// its party. So the filter notes the answers, and the gateway tells it of the rest.
class change_filter {
public:
  /// Each answer to a ready check changes all of its tickets. Those of a check with more players
  /// than this are viewed at most once in `pause_for_a_player` times their number.
  static constexpr std::uint32_t most_in_a_small_check = 16;
  static constexpr duration pause_for_a_player = 10ms;

  void heed(followed_kinds followed) { followed_ = followed; }
  /// For news that is about to be sent.
  void note_answers(const ledger_news& news);
  /// Call it after each batch, before the answers to that batch's commands are noted.
  void view(const ledger_views& copy, const ledger_changes& changes,
            std::vector<client_view>& views);
  /// For when the gateway has sent its followers away, or will read anew all that they follow.
  void forget_answers();

private:
  struct paused_check {
    cluster_time until{};
    absl::btree_set<ticket_serial> changed;
  };

  void note(const client_view& answer);
  void note(const ticket_view& ticket);

  followed_kinds followed_;
  absl::btree_set<ticket_serial> shown_;  ///< Live tickets.
  std::map<match_id, paused_check> checks_;
};

}  // namespace greenroom
