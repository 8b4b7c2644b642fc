#include "core/matching/explain/diagnosis.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "core/matching/explain/blame.hpp"
#include "core/matching/search/patience.hpp"
#include "core/matching/search/premades.hpp"
#include "core/matching/teams/shapes.hpp"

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
    if (share == 0 || seen >= most_seen) {
      saw_all_ = saw_all_ && !is_own;
      return;
    }
    saw_all_ = saw_all_ && (!is_own || tickets.size() <= share);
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
  const bool is_peer =
      left_at == never && search_.rules.key_of(gone) == search_.rules.key_of(ticket_);
  for (std::size_t option = 0; option < std::min(gone.option_count(), options_recalled); ++option) {
    seen_.add(candidate{gone, option}, left_at);
    if (is_peer && std::ranges::count(field_, candidate{gone, option}) == 0)
      field_.emplace_back(gone, option);
  }
}

void diagnosis::look_at(const open_match& running) {
  const candidate own{ticket_};
  const auto suits = [&](const vacancy& free) { return free.suits(own.plays->roles, own.size()); };
  if (ticket_.details().seatable_from == never || running.everyone().empty() ||
      std::ranges::none_of(running.vacancies(), suits)) {
    return;
  }
  seats_seen_.add(std::ranges::max(running.everyone(), {}, [&](candidate sitting) {
    cluster_time from = always;
    for (const rule_part& part : parts_) from = std::max(from, part.allows_from(own, sitting));
    return from;
  }));
  work_ += std::ssize(running.everyone()) * std::ssize(parts_);
}

explanation diagnosis::explain(std::int64_t budget) {
  explanation told;
  tell(told, budget);
  return told;
}

std::string diagnosis::reason(std::int64_t budget) {
  is_over_ = true;
  explanation told;
  told.say("No match was found in time.");
  tell(told, budget);
  return std::move(told.summary_for_players);
}

headcount diagnosis::count_players(cluster_time at) const {
  cluster_time oldest = ticket_.since;
  for (const survey::finding& found : seen_.findings()) {
    if (found.is_in_range()) oldest = std::min(oldest, found.other.ticket->since);
  }
  headcount players{search_.mode, search_.seats, ticket_, oldest, at};
  for (const survey::finding& found : seen_.findings()) {
    if (found.is_in_range()) players.add(*found.other.ticket);
  }
  return players;
}

void diagnosis::tell(explanation& told, std::int64_t budget) {
  told.candidates = static_cast<std::uint32_t>(seen_.findings().size());
  told.turned_away = seen_.turned_away();
  const cluster_time now = search_.now;
  if (ticket_.playable_from() > now)
    return blame_own_ticket(told, search_.mode, parts_, ticket_, now);
  explain_window(told, search_.mode, ticket_, now);
  if (tell_of_party(told)) return;

  const headcount players = count_players(now);
  trial_search trial{search_, seen_, field_, budget};
  const std::optional<team_split> possible = players.is_short() ? std::nullopt : trial.now();
  const trial_search::later_match later =
      is_over_ || possible ? trial_search::later_match{} : trial.soonest();
  if (possible) {
    tell_of_patience(told, *possible);
  } else if (players.is_short()) {
    tell_who_is_missing(told, players);
    if (later.at == never && !is_over_) tell_of_smaller_match(told, players);
  } else {
    told.say(is_over_ ? "Enough players were in range." : "Enough players are in range.");
    tell_of_teams(told, trial, later.is_in_range ? later.at : never);
    if (told.blamed.empty() || (later.at != never && !later.is_in_range))
      tell_of_others(told, players);
  }
  work_ += trial.work();
  tell_of_running_matches(told);

  if (later.at == never) return;
  told.is_stuck = false;
  told.expected_wait = later.at - now;
  if (std::ranges::count(told.blamed, told.expected_wait, &blamed_rule::gives_way_in) > 0) return;
  told.say(fmt::format("{} who wait now can play in {}, if they stay.",
                       later.with_bots ? "With bots, those" : "Those", in_words(later.at - now)));
}

/// The solo players whom it lets go play each other, so a count of those who are left would
/// mislead.
bool diagnosis::tell_of_party(explanation& told) const {
  const int floor = party_floor_of(search_.mode, ticket_, search_.now);
  if (floor == 1 || !search_.parties_may_wait()) return false;
  const auto is_its_like = [&](const survey::finding& found) {
    return found.is_in_range() && found.other.size() >= floor;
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
  players.tell(told, is_over_, saw_all_);
  const auto went = std::ranges::count_if(seen_.findings(), [&](const survey::finding& found) {
    return !found.is_here() && found.objections.empty() && players.could_use(*found.other.ticket);
  });
  if (went > 0) {
    told.say(fmt::format(
        "Of the latest tickets to leave or go to other matches, {} could have played with it.",
        went));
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
  blame_for_turning_away(told, seen_, culprit, whom,
                         seen_.stays_until(*culprit.nearest->other.ticket));
  told.is_stuck = culprit.is_hopeless;
}

void diagnosis::tell_of_running_matches(explanation& told) const {
  const std::size_t matches = seats_seen_.findings().size();
  if (matches == 0) return;
  const survey::culprit culprit =
      seats_seen_.find_culprit([](const entrant& /*any*/) { return true; });
  told.say(matches == 1 ? "A running match has a seat for it."
                        : "Running matches have seats for it.");
  if (culprit.nearest != nullptr)
    blame_for_turning_away(told, seats_seen_, culprit, "such matches", never);
  told.is_stuck = told.is_stuck && culprit.tickets == culprit.out_of && culprit.nearest != nullptr;
}

void diagnosis::tell_of_smaller_match(explanation& told, const headcount& players) const {
  const cluster_time at = next_shapes_at(search_.mode, ticket_, search_.now);
  if (at >= ticket_.expires) return;
  const int lacking = count_players(at).players_lacking();
  if (lacking == 0 || lacking == players.players_lacking()) return;
  told.say(fmt::format("In {}, {} will do, for a smaller match or one with bots.",
                       in_words(at - search_.now), players_in_words(lacking, "more")));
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

void diagnosis::tell_of_teams(explanation& told, trial_search& trial,
                              cluster_time other_deal_at) const {
  // From the last, since a rule between teams says more than one between two of their players.
  std::vector<const rule_part*> together;
  for (const rule_part& part : std::views::reverse(parts_)) {
    if (part.asks().lift) together.push_back(&part);
  }
  std::optional<team_split> match = trial.without(together);
  const bool was_cut_short = trial.was_cut_short();

  for (const rule_part& part : std::views::reverse(parts_)) {
    const std::optional<team_split> found =
        match || !part.asks().lift ? trial.without(part) : std::nullopt;
    if (found && part.allows_from(*found, search_.now) > search_.now) {
      return blame_for_match(told, part, ticket_, *found, other_deal_at, search_.now);
    }
  }
  if (!match) {
    return told.say(was_cut_short
                        ? "A short search found no match of them, and no rule to blame."
                        : fmt::format("Their party sizes{} do not fit the teams.",
                                      search_.seats.roles.size() > 1 ? " and roles" : ""));
  }
  for (const rule_part* part : std::vector{together}) {
    std::vector<const rule_part*> fewer = together;
    std::erase(fewer, part);
    std::optional<team_split> found = trial.without(fewer);
    if (found) std::tie(together, match) = std::tuple{std::move(fewer), std::move(found)};
  }
  for (const rule_part* part : together) {
    if (part->allows_from(*match, search_.now) > search_.now)
      blame_for_match(told, *part, ticket_, *match, never, search_.now);
  }
}

}  // namespace greenroom
