#include "core/matching/explain/diagnosis.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/matching/explain/blame.hpp"
#include "core/matching/search/patience.hpp"
#include "core/matching/search/premades.hpp"

namespace greenroom {

void diagnosis::look_at(const pool& others, std::size_t limit) {
  constexpr std::size_t most_seen = 1024;
  const bool is_own = &others == &search_.waiting;
  // Of its own pool it sees a match's worth of each kind, or it might tell of a lack that is none.
  const auto least_share = static_cast<std::size_t>(is_own ? 2 * search_.seats.total : 0);
  const auto& lanes = others.index().all().lanes;
  std::size_t lanes_left = lanes.size();
  for (const auto& [kind, tickets] : lanes) {
    const std::size_t seen = seen_.findings().size();
    std::size_t share =
        std::max(least_share, (limit - std::min(limit, seen) + lanes_left - 1) / lanes_left);
    --lanes_left;
    if (share == 0 || seen >= most_seen) return;
    tickets.walk_from(candidate{ticket_}.rating(), [&](candidate other) {
      if (other.ticket == &ticket_) return true;
      seen_.add(other);
      if (is_own) field_.push_back(other);
      return --share > 0;
    });
  }
}

void diagnosis::recall(const entrant& gone, cluster_time left_at) {
  constexpr std::size_t options_recalled = 4;
  for (std::size_t option = 0; option < std::min(gone.option_count(), options_recalled); ++option) {
    seen_.add(candidate{gone, option}, left_at);
  }
}

explanation diagnosis::explain() {
  explanation told;
  tell(told, true);
  return told;
}

std::string diagnosis::reason(bool may_search) {
  is_over_ = true;
  explanation told;
  told.say("No match was found in time.");
  tell(told, may_search);
  return std::move(told.summary_for_players);
}

void diagnosis::tell(explanation& told, bool may_search) {
  told.candidates = static_cast<std::uint32_t>(seen_.findings().size());
  told.turned_away = seen_.turned_away();
  const cluster_time now = search_.now;
  if (ticket_.playable_from() > now)
    return blame_own_ticket(told, search_.mode, parts_, ticket_, now);
  explain_window(told, search_.mode, ticket_, now);

  headcount players{search_.mode, search_.seats, ticket_, now};
  for (const survey::finding& found : seen_.findings()) {
    if (found.is_here() && found.objections.empty()) players.add(*found.other.ticket);
  }
  if (tell_of_party(told)) return;

  trial_search trial{search_, ticket_, field_};
  const std::optional<team_split> possible =
      may_search && !players.is_short() ? trial.now() : std::nullopt;
  if (possible) return tell_of_patience(told, *possible);
  const trial_search::later_match later = is_over_ ? trial_search::later_match{} : trial.soonest();
  if (players.is_short()) {
    tell_who_is_missing(told, players);
  } else {
    told.say(is_over_ ? "Enough players were in range." : "Enough players are in range.");
    if (may_search) tell_of_teams(told, trial, later.at);
    if (told.blamed.empty()) tell_of_others(told, players);
  }
  work_ += trial.work();

  if (later.at == never) return;
  told.is_stuck = false;
  told.expected_wait = later.at - now;
  if (std::ranges::count(told.blamed, told.expected_wait, &blamed_rule::gives_way_in) > 0) return;
  told.say(fmt::format("{} who wait now can play in {}.",
                       later.with_bots ? "With bots, those" : "Those", in_words(later.at - now)));
}

/// The solo players whom it lets go play each other, so a count of those who are left would
/// mislead.
bool diagnosis::tell_of_party(explanation& told) const {
  const int floor = party_floor_of(search_.mode, ticket_, search_.now);
  if (floor == 1 || !search_.parties_may_wait()) return false;
  const auto is_its_like = [&](const survey::finding& found) {
    return found.is_here() && found.objections.empty() && found.other.size() >= floor;
  };
  if (std::ranges::count_if(seen_.findings(), is_its_like) >= std::ssize(search_.mode.teams) - 1)
    return false;
  told.say(fmt::format(
      "Waiting for a party of like size to play against, of {} or more, since one is likely soon. "
      "The ticket settles for a smaller one in {}.",
      floor, in_words(next_party_floor_at(search_.mode, ticket_, search_.now) - search_.now)));
  return true;
}

void diagnosis::tell_who_is_missing(explanation& told, const headcount& players) const {
  players.tell(told, is_over_);
  const auto went = std::ranges::count_if(seen_.findings(), [&](const survey::finding& found) {
    return !found.is_here() && found.objections.empty() && players.could_use(*found.other.ticket);
  });
  if (went > 0) {
    told.say(fmt::format("{} ticket{} that it could have used came and went.", went,
                         went == 1 ? "" : "s"));
  }
  tell_of_others(told, players);
  if (seen_.findings().empty() && !is_over_) told.say("Nobody else has waited here since it came.");
}

void diagnosis::tell_of_others(explanation& told, const headcount& players) const {
  const survey::culprit culprit =
      seen_.find_culprit([&](const entrant& other) { return players.could_use(other); });
  if (culprit.nearest == nullptr) return;
  const std::string whom = fmt::format("{}ticket{}{}", players.lacks_roles() ? "" : "other ",
                                       culprit.out_of == 1 ? "" : "s",
                                       players.lacks_roles() ? " with such players" : "");
  told.is_stuck = blame_for_turning_away(told, seen_, culprit, whom) && players.is_short();
}

void diagnosis::tell_of_patience(explanation& told, const team_split& possible) const {
  const candidate_list tickets = possible.tickets();
  const cluster_time now = search_.now;
  const auto awaits_its_like = [&](candidate one) {
    return party_floor_of(search_.mode, *one.ticket, now) > 1;
  };
  if (is_over_)
    return told.say("A match was possible at the last, but could not be made any more.");
  if (const cluster_time due = search_.worth_making(tickets); due > now) {
    told.expected_wait = due - now;
    told.say(fmt::format(
        "A match is possible, but a closer {} is likely soon. If none comes, the ticket takes "
        "what there is in about {}.",
        search_.seats.is_duel ? "opponent" : "one", in_words(due - now)));
  } else if (search_.parties_may_wait() && std::ranges::any_of(tickets, awaits_its_like)) {
    told.say(
        "A match is possible, but a party in it waits for a party of like size to play against.");
  } else {
    told.say("A match is possible, and the queue is about to search again.");
  }
}

void diagnosis::tell_of_teams(explanation& told, trial_search& trial, cluster_time match_at) const {
  // From the last, since a rule between teams says more than one between two of their players.
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    const std::optional<team_split> match = trial.without(*part);
    if (match && part->allows_from(*match, search_.now) > search_.now) {
      return blame_for_match(told, *part, ticket_, *match, match_at, search_.now);
    }
  }
  const auto is_party = [](candidate one) { return one.size() > 1; };
  const bool has_parties = ticket_.size() > 1 || std::ranges::any_of(field_, is_party);
  told.say(trial.is_exhausted()
               ? "A short search found no match of them."
               : fmt::format("No one rule keeps them from a match: {}several rules do together.",
                             has_parties ? "their party sizes do not fit the teams, or " : ""));
}

}  // namespace greenroom
