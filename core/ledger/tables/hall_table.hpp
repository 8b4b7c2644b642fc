#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/by_name.hpp"
#include "core/ledger/tables/basic_table.hpp"
#include "messages/halls.hpp"

namespace greenroom {

/// A hall ends with its last member. Its record stays for the retention time, so that followers
/// learn of the end and requests can be repeated.
struct hall_record {
  queue_id queue{};
  std::uint32_t version = 0;
  /// When a seat lapses, another member becomes master, the hall has been idle too long, or its
  /// record is forgotten. An open public hall has none of its own: each member's ticket has one.
  cluster_time due = never;
  /// In a public hall by ticket, oldest first; in a private one by arrival. A party is in order.
  std::vector<hall_member> members;
  std::optional<private_room> room;

  [[nodiscard]] bool has_ended() const { return members.empty(); }

  /// Of a private hall that has not ended.
  [[nodiscard]] const std::string& master() const { return leader_of(*room, members).id; }

  /// Each live ticket once.
  [[nodiscard]] std::vector<ticket_serial> tickets() const;

  [[nodiscard]] const hall_member* find(std::string_view player) const {
    return find_member(members, player);
  }

  GREENROOM_FIELDS(queue, version, due, members, room)
};

/// Public and private halls, with the codes of the private ones and the seats that they keep.
class hall_table : public basic_table<hall_id, hall_record> {
public:
  using basic_table::edit;
  using basic_table::erase;
  using basic_table::set_due;

  explicit hall_table(stored rows = {});

  /// The halls that have not ended.
  [[nodiscard]] const absl::btree_set<hall_id>& open() const { return open_; }
  [[nodiscard]] const absl::btree_set<hall_id>& open_private() const { return open_private_; }
  /// Zero if no open hall has it.
  [[nodiscard]] hall_id with_code(std::string_view code) const;

  /// It counts as open until `end` is called, so it must get members at once.
  void add(hall_id id, hall_record hall);
  /// For a hall that has lost its last member. Its code is free again, and its row due at `due`.
  void end(hall_id id, cluster_time due);

  /// The member, who is one of that hall's, keeps their seat without a ticket.
  void keep_seat(hall_id id, hall_member& member);
  /// The hall that keeps a seat for the player, or zero.
  [[nodiscard]] hall_id keeping_seat_of(std::string_view player) const;
  [[nodiscard]] bool keeps_seats() const { return !kept_seats_.empty(); }
  /// Stops keeping the player's seat, but leaves the members as they are. Returns its hall, or
  /// zero.
  hall_id take_kept_seat(std::string_view player);

  void count(table_counts& counts) const;

private:
  void index(hall_id id, const hall_record& hall);

  absl::btree_set<hall_id> open_;
  absl::btree_set<hall_id> open_private_;
  by_name<hall_id> by_code_;
  by_name<hall_id> kept_seats_;  ///< By player.
};

}  // namespace greenroom
