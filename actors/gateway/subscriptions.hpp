#pragma once

#include <map>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/gateway/presence_keeper.hpp"
#include "actors/gateway/watchers.hpp"
#include "actors/local_time.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// A call that waits for its reply.
struct caller {
  client_id client{};
  std::uint64_t number = 0;

  [[nodiscard]] delivery reply(client_view seen, bool is_new = false) const {
    return {client, number, is_new, std::move(seen)};
  }

  auto operator<=>(const caller&) const = default;
};

/// The clients that follow something, or wait in a long poll. It tells each of them of every later
/// version once, and keeps the lease of a ticket for as long as anybody here watches it.
///
/// A `reader` is the player whose token the client has, or empty for any other.
class subscriptions {
public:
  /// Adds what becomes due to clients to `deliveries`.
  explicit subscriptions(std::vector<delivery>& deliveries) : deliveries_{deliveries} {}

  /// Follows what `seen` shows, from that state on. With `push`, the state itself goes first.
  /// Following a player or a party is following each of their tickets too, now and as it is made.
  void follow(client_id client, const client_view& seen, bool push, bool is_for_party = false);
  void unfollow(client_id client, const client_view& seen);

  /// The client is this player, who stops following a hall, a party or a match on leaving it.
  void identify(client_id client, const std::string& player) { players_[client] = player; }

  /// Holds a call until what `seen` shows is past `version`. False if there is nothing to wait for.
  [[nodiscard]] bool hold(caller waiting, const std::string& reader, const client_view& seen,
                          std::uint32_t version, local_time until);

  /// Removes and returns the held calls whose time is up, with what each was watching.
  [[nodiscard]] std::vector<std::pair<caller, watch_key>> take_overdue(local_time now);
  [[nodiscard]] local_time next_due() const;

  /// A client has read this, which renews a ticket's lease, or the presence of its players.
  void was_read(const std::string& reader, const client_view& seen);
  /// Renews a ticket's lease, but nobody's presence.
  void renew_lease_of(const client_view& seen);
  void changed(const client_view& seen);

  /// Answers the calls that wait for something that is no more, and frees its followers.
  void vanished(const watch_key& key, const error_view& why);
  void remove(client_id client);
  /// Answers every held call with the error, and sends every follower away with it.
  void dismiss_all(const error_view& why);

  /// What the ledger should be told of leases.
  [[nodiscard]] std::vector<renew_lease> take_renewals() { return std::exchange(renewals_, {}); }

  [[nodiscard]] presence_keeper& presence() { return presence_; }
  [[nodiscard]] const watchers& present() const { return watchers_; }
  [[nodiscard]] std::map<std::string, std::uint64_t> counts() const;

private:
  void follow_new_ticket(const ticket_view& ticket, const client_view& seen);
  [[nodiscard]] std::string reader_of(client_id client) const;
  [[nodiscard]] bool has_left(client_id client, const client_view& seen) const;
  template <class Predicate>
  void remove_watchers(const watch_key& key, Predicate is_done);

  std::vector<delivery>& deliveries_;
  std::vector<renew_lease> renewals_;
  watchers watchers_;
  presence_keeper presence_;
  absl::btree_map<caller, local_time> held_until_;
  absl::btree_map<std::pair<local_time, caller>, watch_key> held_by_time_;
  absl::flat_hash_set<ticket_serial> kept_leases_;
  absl::flat_hash_map<client_id, std::string> players_;
};

}  // namespace greenroom
