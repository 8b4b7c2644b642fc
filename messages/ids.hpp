#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace greenroom {

/// A batch's place in the journal, from 1. An empty journal's head is 0.
using journal_position = std::uint64_t;

/// The ledger's number for a ticket, rising with age. A client's id can come back; this cannot.
enum class ticket_serial : std::uint64_t {};

/// Counted up from an `id_run_start`, so it comes once in all clusters and all their restored
/// copies.
enum class match_id : std::uint64_t {};

/// The same holds.
enum class hall_id : std::uint64_t {};

/// The ledger's number for a party. Like a ticket's, its id can come back, and this cannot.
enum class party_serial : std::uint64_t {};

/// Counts the requests that the ledger has passed to halls.
enum class hall_request_id : std::uint64_t {};

/// An event's place in the feed, from 1 and without gaps.
enum class event_id : std::uint64_t {};

/// One mode in one region. It outlasts changes to the rules.
enum class queue_id : std::uint32_t {};

/// One node's ownership of one queue under one version of the rules. Unique across queues.
enum class queue_epoch : std::uint32_t {};

/// Drawn at random by a node when it starts, to tell it from an earlier node of the same name.
enum class node_token : std::uint64_t {};

/// One stay of a node in the cluster, from admission to retirement. Numbered by the ledger.
enum class incarnation : std::uint32_t {};

template <class Id>
constexpr auto number_of(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

/// Advances a counter of ids, and returns its new value.
template <class Id>
constexpr Id next_id(Id& last) {
  return last = Id{number_of(last) + 1};
}

/// Where a minter starts to count, given 64 random bits. No count in the journal could keep ids
/// apart, since a journal can be copied or put back to an earlier day. Two runs of a million ids
/// overlap with a chance of 1 in 10^13. Both ends of the range stay free: the low one has format
/// 1's ids.
template <class Id>
constexpr Id id_run_start(std::uint64_t entropy) {
  constexpr std::uint64_t margin = std::uint64_t{1} << 56;
  return Id{margin + entropy % (UINT64_MAX - 2 * margin)};
}

/// An id from the two numbers that it is spelt with.
inline constexpr int minted_count_bits = 36;
template <class Id, class Minter>
constexpr Id mint(Minter minter, std::uint64_t count) {
  return Id{(std::uint64_t{number_of(minter)} << minted_count_bits) | count};
}

/// The ids that clients see, such as "m209716354-4811230187".
[[nodiscard]] std::string to_string(match_id id);
[[nodiscard]] std::string to_string(hall_id id);
[[nodiscard]] std::optional<match_id> parse_match_id(std::string_view text);
[[nodiscard]] std::optional<hall_id> parse_hall_id(std::string_view text);

}  // namespace greenroom
