#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/fields.hpp"
#include "messages/ids.hpp"
#include "messages/shared_bytes.hpp"

namespace greenroom {

struct node_info {
  node_token token{};
  std::string name;
  std::string address;  ///< HOST:PORT, where other nodes dial it.
  bool draining = false;
  format_number newest_format = format_version;  ///< That its build knows.

  bool operator==(const node_info&) const = default;
  GREENROOM_FIELDS(token, name, address, draining, since<2>(newest_format, 1))
};

/// Makes a node a member, or updates one that is.
struct admit_node {
  node_info node;

  bool operator==(const admit_node&) const = default;
  GREENROOM_FIELDS(node)
};

/// Ends a node's incarnation, and gives its queues to others.
struct retire_node {
  node_token token{};

  bool operator==(const retire_node&) const = default;
  GREENROOM_FIELDS(token)
};

/// Opens a sequencer's term, and retires the sequencer before it.
struct take_over {
  node_info node;
  /// Random. It marks the term's cursors, and says where the ids that the ledger mints go on from.
  /// With zero they go on as they were.
  std::uint64_t entropy = 0;

  bool operator==(const take_over&) const = default;
  GREENROOM_FIELDS(node, since<2>(entropy))
};

using member_change = std::variant<admit_node, retire_node, take_over>;

/// Commands from one node, applied together. The ledger takes only an incarnation's next number, so
/// a submission can be sent again without happening twice.
struct submission {
  incarnation sender{};
  std::uint64_t sequence = 0;
  shared_bytes commands;  ///< One `command` after another. The sequencer never opens them.
  /// Set for a lone command that needs a later format than its sender saw in force. Unless that
  /// format is in force by now, the ledger refuses it unread, as older nodes would have to.
  format_number needs_format = 0;

  bool operator==(const submission&) const = default;
  GREENROOM_FIELDS(sender, sequence, commands, since<2>(needs_format))
};

/// How far a ledger has come, and a hash of all that it has done on the way.
struct ledger_mark {
  journal_position position = 0;
  cluster_time time{};
  std::uint64_t digest = 0;

  bool operator==(const ledger_mark&) const = default;
  GREENROOM_FIELDS(position, time, digest)
};

/// One entry of the journal. One with nothing in it is a heartbeat.
struct batch {
  journal_position position = 0;
  cluster_time time{};
  node_token author{};
  ledger_mark checkpoint;  ///< An earlier state of the author's ledger, for others to compare.
  std::vector<member_change> member_changes;
  std::vector<submission> submissions;
  bool follows_stall = false;  ///< More time has passed since the last batch than the stamps say.
  /// The format in force from this batch on. It never falls, and rises only if all members know it.
  format_number format = format_version;
  /// The first batch of a restored journal only holds the place of the snapshot that follows it.
  bool begins_restore = false;
  /// Clients may have been cut off since the last batch, and those who have gone could not be
  /// missed.
  bool follows_outage = false;
  duration long_outage{};  ///< For how long no node was at work, if that is certain and was long.
  calendar_time date{};

  bool operator==(const batch&) const = default;
  GREENROOM_FIELDS(position, time, author, checkpoint, member_changes, submissions, follows_stall,
                   since<2>(format, 1), since<2>(begins_restore), since<2>(follows_outage),
                   since<2>(long_outage), since<2>(date))
};

}  // namespace greenroom
