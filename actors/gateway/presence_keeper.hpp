#pragma once

#include <absl/container/btree_map.h>

#include <string>
#include <vector>

#include "actors/gateway/watchers.hpp"
#include "messages/commands.hpp"

namespace greenroom {

/// Tells the ledger which members of parties and private halls are there. A player is, when they
/// read or watch their party, their hall, its ticket or themselves. A backend that does so speaks
/// for the players that it brought, and so never keeps one who has a token of their own in a party.
/// It does the same for the server of a match, which is whoever reads that and is no player.
///
/// Each `reader` is the player whose token it is, or empty for a backend.
class presence_keeper {
public:
  /// A player, or a match's server.
  using holder = std::variant<std::string, match_id>;

  /// One watcher of one thing.
  struct watch {
    watch_key key;
    client_id client{};
    std::optional<std::uint64_t> poll;

    auto operator<=>(const watch&) const = default;
  };

  /// Keeps those whom the watcher speaks for, given what it sees now, in place of any before.
  void watches(const watch& who, const std::string& reader, const client_view& seen);
  /// The same for one who watches already, and whose reader is known.
  void still_watches(const watch& who, const client_view& seen);
  /// For one who follows a match, and may not have been kept yet.
  void server_watches(const watch& who, const match_view& match);
  void stops(const watch& who);

  void was_read(const std::string& reader, const client_view& seen);
  /// They have done something.
  void heard_from(const holder& who);
  /// The player has a lease now, which the ledger has not been told to keep.
  void lease_began(const std::string& player);
  /// After the node has joined anew.
  void keep_all_again();

  [[nodiscard]] std::vector<command> take_renewals() { return std::exchange(renewals_, {}); }
  [[nodiscard]] std::size_t size() const { return kept_.size(); }

private:
  struct watched {
    std::string reader;
    std::vector<holder> holders;
  };

  struct kept_lease {
    std::size_t watchers = 0;
    bool is_told = false;  ///< The ledger has this node as a keeper.
  };

  void let_go(const std::vector<holder>& holders);
  void renew(const holder& who, bool keep, bool lets_go);

  absl::btree_map<watch, watched> watches_;
  absl::btree_map<holder, kept_lease> kept_;
  std::vector<command> renewals_;
};

}  // namespace greenroom
