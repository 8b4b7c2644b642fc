#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/by_name.hpp"
#include "core/ledger/ledger_state.hpp"
#include "core/ledger/tables/name_index.hpp"

namespace greenroom {

/// Finds tickets by their ids and by their players. The names stay in the tickets' bodies, so each
/// call needs the table, and a ticket is removed here before it is erased there.
class ticket_index {
public:
  using table = paged_table<ticket_serial, ticket_record>;

  /// Each is zero if there is none.
  struct tickets_of_player {
    ticket_serial live{};
    ticket_serial last_matched{};  ///< Of those that are still kept.
  };

  /// The newest ticket with this id, or zero.
  [[nodiscard]] ticket_serial with_id(const table& tickets, std::string_view id) const;
  [[nodiscard]] tickets_of_player of_player(const table& tickets, std::string_view player) const;
  /// Lets the wait for memory that `of_player` would have overlap with other work.
  void expect(std::span<const std::string_view> players) const;

  /// Tickets are added oldest first, in any state. Returns the one that had its id, or zero.
  ticket_serial add(const table& tickets, ticket_serial serial);
  void has_ended(const table& tickets, ticket_serial serial);
  void remove(const table& tickets, ticket_serial serial);

  [[nodiscard]] std::uint64_t body_bytes() const { return body_bytes_; }
  [[nodiscard]] std::size_t ids() const { return by_id_.size(); }
  [[nodiscard]] std::size_t players() const { return by_player_.size() + earlier_.size(); }

private:
  void note_matched(std::string_view player, tickets_of_player& own, ticket_serial serial);
  void forget_matched(std::string_view player, tickets_of_player& own, ticket_serial serial);

  name_index<ticket_serial> by_id_;
  name_index<tickets_of_player> by_player_;
  /// Matched tickets before the last, oldest first, for the few players who have any. A match that
  /// runs long is kept after later ones.
  by_name<std::vector<ticket_serial>> earlier_;
  std::uint64_t body_bytes_ = 0;
};

}  // namespace greenroom
