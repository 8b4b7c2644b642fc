#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/matching/seating.hpp"
#include "messages/events.hpp"

namespace greenroom {

/// Why a mode can never match a ticket.
struct misfit {
  std::string field;  ///< Of the request, such as "players[0].roles".
  std::string message;
};

/// A hash of a player's id. A collision can only keep two players apart.
enum class player_hash : std::uint64_t {};

[[nodiscard]] player_hash hash_of_player(std::string_view id);

inline constexpr double unreachable = std::numeric_limits<double>::infinity();

/// One way for a ticket to play. Within it each player has one rating, whichever of its roles they
/// get. A ticket has several only if its players' ratings differ by role.
struct stance {
  struct offer {
    double rating = 0;
    role_set roles = 0;
  };

  double rating = 0;    ///< Of the whole party.
  int concessions = 0;  ///< Players who cannot have their first role.
  absl::InlinedVector<offer, 1> players;
};

/// A ticket as the rules of one mode see it.
struct entrant {
  struct player {
    player_hash id{};
    bool rated = false;  ///< Otherwise the rating counts as zero, which only a window forbids.
    absl::InlinedVector<std::uint8_t, max_mode_roles> roles;  ///< Best first. Empty if all are.
  };

  /// What most tickets do without.
  struct particulars {
    attribute_map attributes;
    std::vector<player_hash> blocks;  ///< Sorted.
    std::vector<meeting> met;
    /// The worst of the players' pings, for each of the mode's regions, or `unreachable`. Empty if
    /// they give none; the ticket then has one region.
    std::vector<double> pings;
    /// Each player's own, region by region. `unreachable` where they give none.
    std::vector<double> player_pings;
  };

  ticket_serial serial{};
  cluster_time since{};
  cluster_time expires{};
  cluster_time playable_from{};  ///< When `max_latency` has widened to allow the queue's region.
  double sparseness = 0;         ///< Of arrivals near its rating, when it came. See `patience`.
  bool fill = true;
  absl::InlinedVector<player, 1> players;
  absl::InlinedVector<stance, 1> stances;  ///< Best first, and never empty.
  std::unique_ptr<const particulars> rare;

  [[nodiscard]] int size() const { return static_cast<int>(players.size()); }
  [[nodiscard]] const particulars& details() const {
    static const particulars none;
    return rare ? *rare : none;
  }
  /// Null if the ticket leaves it out.
  [[nodiscard]] const attribute* find(const std::string& name) const;
};

/// A ticket in one of its stances. It points into the entrant, which must stay where it is.
struct candidate {
  const entrant* ticket = nullptr;
  const stance* plays = nullptr;

  candidate() = default;
  explicit candidate(const entrant& subject, std::size_t stance_index = 0)
      : ticket{&subject}, plays{&subject.stances[stance_index]} {}

  [[nodiscard]] double rating() const { return plays->rating; }
  [[nodiscard]] int size() const { return ticket->size(); }
  bool operator==(const candidate&) const = default;
};

using candidates = std::span<const candidate>;

/// Reads tickets for one mode, which must outlive it.
class enrolment {
public:
  enrolment(std::string mode_name, const mode_rules& mode);

  /// The places in `mode.regions` where the ticket can wait, or why there are none.
  [[nodiscard]] std::variant<std::vector<std::size_t>, misfit> regions_for(
      const ticket_request& request) const;

  /// The ticket in the queue of `region`, or why that queue can never match it.
  [[nodiscard]] std::variant<entrant, misfit> enrol(const ticket_waiting& waiting,
                                                    const std::string& region) const;

  [[nodiscard]] const seating& seats() const { return seats_; }

private:
  [[nodiscard]] std::optional<misfit> read(const ticket_request& request, entrant& into,
                                           entrant::particulars& details) const;

  std::string name_;
  const mode_rules* mode_;
  seating seats_;
};

}  // namespace greenroom
