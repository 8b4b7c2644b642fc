#pragma once

// What nodes say to each other. Every node keeps one link, to the sequencer.

#include <optional>
#include <variant>

#include "messages/batch.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// Asks to be a member. Said first on every link, and again when the node begins to drain.
struct hello {
  node_info node;

  bool operator==(const hello&) const = default;
  GREENROOM_FIELDS(node)
};

/// The answer to a hello that is not welcome. The node that dialled closes the link.
struct turned_away {
  enum class cause : std::uint8_t { not_sequencer, name_in_use, format_too_new };
  cause why{};

  bool operator==(const turned_away&) const = default;
  GREENROOM_FIELDS(why)
};

/// Asks a queue's owner about a ticket.
struct queue_question {
  node_token asker{};
  std::uint64_t number = 0;
  queue_id queue{};
  ticket_serial ticket{};
  journal_position position = 0;  ///< Of the asker's copy. An older one may not answer.

  bool operator==(const queue_question&) const = default;
  GREENROOM_FIELDS(asker, number, queue, ticket, since<2>(position))
};

struct queue_answer {
  std::uint64_t number = 0;
  std::optional<explanation> found;  ///< Empty if the ticket does not wait there.

  bool operator==(const queue_answer&) const = default;
  GREENROOM_FIELDS(number, found)
};

/// Passed on by the sequencer, at best effort.
struct relayed {
  node_token to{};
  std::variant<queue_question, queue_answer> content;

  bool operator==(const relayed&) const = default;
  GREENROOM_FIELDS(to, content)
};

/// To the sequencer go `hello`, `submission` and `ledger_mark`; from it come `turned_away` and
/// durable batches.
using link_frame = std::variant<hello, turned_away, submission, ledger_mark, batch, relayed>;

}  // namespace greenroom
