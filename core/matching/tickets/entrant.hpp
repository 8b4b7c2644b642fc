#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/matching/rules/widening.hpp"
#include "core/matching/tickets/seating.hpp"
#include "messages/events.hpp"

namespace greenroom {

/// Why a mode can never match a ticket.
struct validation_error {
  std::string field;  ///< Of the request, such as "players[0].roles".
  std::string message;
  /// The reason with which a ticket ends if only its queue finds this out.
  std::string_view reason = "rules_changed";

  [[nodiscard]] end_reason as_end_reason() const;
};

/// A hash of a player's id. A collision can only keep two players apart.
enum class player_hash : std::uint64_t {};

[[nodiscard]] player_hash hash_of_player(std::string_view id);

inline constexpr double unreachable = std::numeric_limits<double>::infinity();

/// Null if there is none of that name.
[[nodiscard]] inline const attribute* find_in(const attribute_map& all, const std::string& name) {
  const auto found = all.find(name);
  return found == all.end() ? nullptr : &found->second;
}

/// Roles that a player will take, and the rating that goes with them.
struct offer {
  double rating = 0;
  role_set roles = 0;
  bool rated = false;  ///< Otherwise the rating counts as zero, which only a window forbids.
};

/// One way for a ticket to play. Within it each player has one rating, whichever of its roles they
/// get. A ticket has several only if its players' ratings differ by role. As an offer it is the
/// party's rating and all of its players' roles, and so a solo player's own.
struct role_option : offer {
  std::uint8_t concessions = 0;  ///< Players who cannot have their first role.
  std::uint8_t index = 0;        ///< Among the ticket's role options.
};

/// A ticket as the rules of one mode see it. A million may wait, so this holds only what a solo
/// player with one rating needs, and `extra` holds the rest.
struct entrant {
  static constexpr int any_party_gap = 127;

  struct player {
    static constexpr std::size_t bits_per_rank = 4;
    static_assert(max_mode_roles <= 1 << bits_per_rank);

    player_hash id{};
    std::uint64_t ranks = 0;

    /// The place of an offered role in the player's list. Without a list, all are first, at zero.
    [[nodiscard]] int rank_of(std::size_t role) const {
      return static_cast<int>(ranks >> (bits_per_rank * role) & ((1U << bits_per_rank) - 1));
    }
  };

  /// What most tickets do without.
  struct extras {
    attribute_map attributes;
    std::vector<attribute_map> own_attributes;  ///< Each player's, unless none has any.
    std::vector<player_hash> blocks;            ///< Sorted.
    std::vector<meeting> met;
    std::vector<former_seat> left;
    /// The worst of the players' pings, for each of the mode's regions, or `unreachable`. Empty if
    /// they give none; the ticket then has one region.
    std::vector<double> pings;
    /// Each player's own, region by region. `unreachable` where they give none.
    std::vector<double> player_pings;
    double ping_here = 0;  ///< The worst, in the queue's region.
    /// Some rule allows the ticket itself only after a wait, which may be another ticket's.
    bool waits_to_play = false;
    std::optional<std::uint8_t> only_team;  ///< If just one can hold it, and `compare` asks.
    cluster_time playable_from = cluster_time::min();
    /// Until then it takes no seat in a running match here, so a nearer region can offer one first.
    /// Never, if it refuses backfill.
    cluster_time seatable_from = cluster_time::min();

    std::vector<player> party;        ///< Empty for a solo player.
    std::vector<offer> party_offers;  ///< Each player's, role option by role option.
    std::vector<role_option> later_options;
  };

  ticket_serial serial{};
  cluster_time since{};
  cluster_time expires{};
  player solo;
  role_option best_option;
  std::unique_ptr<const extras> extra;
  float sparseness = 0;  ///< Of arrivals near its rating, when it came. See `patience`.
  std::uint8_t player_count = 0;
  bool fill : 1 = true;
  /// How much smaller than this party the other teams' largest may be at once. See `premades.hpp`.
  std::uint8_t party_gap_at_once : 7 = any_party_gap;

  [[nodiscard]] int size() const { return player_count; }
  [[nodiscard]] std::span<const player> players() const {
    return player_count == 1 ? std::span{&solo, 1} : std::span{details().party};
  }
  [[nodiscard]] std::size_t option_count() const {
    return extra ? 1 + extra->later_options.size() : 1;
  }
  /// Before this it plays with nobody: `max_latency` does not allow the queue's region yet, say.
  [[nodiscard]] cluster_time playable_from() const { return details().playable_from; }
  [[nodiscard]] const extras& details() const { return extra ? *extra : no_extras; }
  /// That player's own, or else the ticket's. Null if both leave it out.
  [[nodiscard]] const attribute* find(const std::string& name, std::size_t index = 0) const;

  /// Sets `extra` and returns it, unless there is nothing to keep.
  extras* keep(extras&& more);

  static const extras no_extras;
};

/// A ticket in one of its role options, of which the best come first. It points into the entrant,
/// which must stay where it is.
struct candidate {
  const entrant* ticket = nullptr;
  const role_option* plays = nullptr;

  candidate() = default;
  explicit candidate(const entrant& subject, std::size_t option_index = 0)
      : ticket{&subject},
        plays{option_index == 0 ? &subject.best_option
                                : &subject.extra->later_options[option_index - 1]} {}

  [[nodiscard]] double rating() const { return plays->rating; }
  [[nodiscard]] int size() const { return ticket->size(); }
  /// One for each player.
  [[nodiscard]] std::span<const offer> offers() const {
    const std::size_t players = ticket->player_count;
    if (players == 1) return {static_cast<const offer*>(plays), 1};
    return std::span{ticket->details().party_offers}.subspan(plays->index * players, players);
  }
  bool operator==(const candidate&) const = default;
};

using candidates = std::span<const candidate>;

[[nodiscard]] inline int players_in(candidates tickets) {
  int players = 0;
  for (const candidate& member : tickets) players += member.size();
  return players;
}

/// Added to what is `known`.
[[nodiscard]] inline match_ages ages_of(candidates tickets, match_ages known = {}) {
  for (const candidate& member : tickets) known = known.with(member.ticket->since);
  return known;
}

/// Over their players.
[[nodiscard]] inline double total_rating(candidates tickets) {
  double total = 0;
  for (const candidate& member : tickets) total += member.rating() * member.size();
  return total;
}

[[nodiscard]] inline double mean_rating(candidates tickets) {
  return total_rating(tickets) / players_in(tickets);
}
using region_places = absl::InlinedVector<std::size_t, 4>;

struct hard_rule;

/// Reads tickets for one mode, which must outlive it.
class enrolment {
public:
  enrolment(std::string mode_name, const mode_rules& mode);

  /// The places in `mode.regions` where the ticket can wait, or why there are none.
  [[nodiscard]] std::variant<region_places, validation_error> regions_for(
      const ticket_request& request) const;

  /// The ticket in the queue of `region`, or why that queue can never match it.
  [[nodiscard]] std::variant<entrant, validation_error> enrol(const ticket_waiting& waiting,
                                                              const std::string& region) const;

  [[nodiscard]] const seating& seats() const { return seats_; }

private:
  [[nodiscard]] std::variant<region_places, validation_error> regions_as_read(
      const ticket_request& request) const;
  void note_waits(const entrant& ticket, entrant::extras& details) const;
  [[nodiscard]] std::optional<validation_error> read(const ticket_request& request, entrant& into,
                                                     entrant::extras& details) const;

  std::string name_;
  const mode_rules* mode_;
  seating seats_;
  std::vector<const hard_rule*> rules_;
};

}  // namespace greenroom
