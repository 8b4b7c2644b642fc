#pragma once

#include "messages/time.hpp"

/// The pace of the cluster's protocol. These decide how soon it recovers, never whether it is safe.
namespace greenroom::timing {

/// An idle sequencer appends an empty batch this often.
inline constexpr duration heartbeat = 200ms;

/// The longest that a sequencer waits, after a batch, for the commands that it leads to.
inline constexpr duration longest_gathering = 3ms;

/// While batches have several submissions, they are at least this far apart. An append costs as
/// much CPU as several tickets.
inline constexpr duration shortest_busy_cycle = 3ms;

/// The most that one batch advances cluster time, so that an outage ages nothing.
inline constexpr duration longest_step = 500ms;

/// How often, in cluster time, a node tells the sequencer how far it has applied.
inline constexpr duration progress_report = 100ms;

/// A node that falls this far behind in cluster time is retired, and a link that does is redialled.
inline constexpr duration longest_lag = 1500ms;

/// After this long without a batch, a node looks in the journal for itself, once every `poll`.
inline constexpr duration silence = 300ms;
inline constexpr duration poll = 100ms;

/// A head that stays unchanged for this long, plus one `stagger` for each node of higher rank,
/// means that the sequencer is gone.
inline constexpr duration quiet_head = 1s;
inline constexpr duration stagger = 150ms;

/// A draining node leaves a vacancy to others for this long.
inline constexpr duration draining_delay = 300ms;

/// A node that cannot reach a lone sequencer for this long takes its place.
inline constexpr duration longest_exclusion = 3s;

/// A node holds requests through a takeover, but refuses them after this long without a batch.
inline constexpr duration patience = 2s;

/// An outage that is shorter than this ends no ticket, however short the ticket's timeout.
inline constexpr duration long_outage = 5min;

/// Pauses before trying the journal, or a link, again. A link's doubles up to its longest.
inline constexpr duration journal_retry = 50ms;
inline constexpr duration first_redial = 10ms;
inline constexpr duration longest_redial = 400ms;

}  // namespace greenroom::timing
