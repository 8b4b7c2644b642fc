#include "core/matching/explain/blame.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace greenroom {
namespace {

std::string amount_in_words(const condition& asks, double amount) {
  constexpr double hundredths = 100;
  return fmt::format("{}{}", std::round(amount * hundredths) / hundredths,
                     asks.shows == condition::figure::ping ? " ms" : "");
}

/// Without its full stop. A bound is given as it was `at` that time, for a match of those ages.
std::string demand_of(const rule_part& part, const match_ages& ages, cluster_time at) {
  const condition& asks = part.asks();
  if (!asks.bound) return fmt::format("{} ({})", asks.demand, part.key());
  const double width = width_after(*asks.bound, at - part.bound_since(ages));
  return fmt::format("{} {} ({})", asks.demand, amount_in_words(asks, width), part.key());
}

/// Another ticket's value is shown only if it is a number, since a text may be a secret.
void show_values(explanation& told, const condition& asks, candidate own,
                 const candidate* nearest = nullptr) {
  const std::optional<double> number = number_read_by(asks, own);
  const std::string name = asks.shows == condition::figure::ping     ? "ping"
                           : asks.shows == condition::figure::rating ? "rating"
                                                                     : asks.attribute;
  std::vector<std::string> values;
  if (number && (asks.attribute.empty() || own.ticket->find(name) == nullptr)) {
    values.push_back(amount_in_words(asks, *number));
  } else if (!asks.attribute.empty()) {
    const ticket_values each_players{*own.ticket, name};
    for (const attribute* value : each_players.each()) {
      if (std::ranges::count(values, in_words(value)) == 0) values.push_back(in_words(value));
    }
  }
  if (values.empty()) return;

  std::string sentence = fmt::format("This ticket's {} is {}", name, fmt::join(values, " and "));
  const std::optional<double> theirs =
      nearest != nullptr && asks.bound ? number_read_by(asks, *nearest) : std::nullopt;
  if (theirs) sentence += ", and the nearest of theirs is " + amount_in_words(asks, *theirs);
  asks.shows == condition::figure::ping && !theirs ? told.say(sentence + '.')
                                                   : told.confide(sentence + '.');
}

/// For a part that allows what is in question `from` then. Returns whether that is too late.
bool tell_when(explanation& told, const rule_part& part, const entrant& ticket, cluster_time from,
               cluster_time now) {
  const condition& asks = part.asks();
  blamed_rule& blamed = told.blamed.emplace_back(blamed_rule{part.key(), asks.attribute});
  const std::string_view enough =
      asks.bound && widest(*asks.bound) > asks.bound->start ? " far enough" : "";
  if (from == never) {
    told.say(fmt::format("That will never give way{}.", enough));
  } else if (from >= ticket.expires) {
    told.say(fmt::format("That does not give way{} before the ticket times out.", enough));
  } else {
    blamed.gives_way_in = from - now;
    told.say(fmt::format("That gives way{} in {}.", enough, in_words(from - now)));
  }
  return from >= ticket.expires;
}

/// For a part that would have given way, had the others stayed.
void tell_how(explanation& told, const rule_part& part, const entrant& ticket, cluster_time now) {
  const condition& asks = part.asks();
  told.blamed.push_back({part.key(), asks.attribute});
  if (asks.lapses) {
    return told.say(fmt::format("That lapses once a match's {} ticket has waited {}.",
                                asks.lapses->by == wait_of::newest ? "newest" : "oldest",
                                in_words(asks.lapses->after)));
  }
  const cluster_time next = asks.bound ? next_widening(*asks.bound, ticket.since, now) : never;
  if (next >= ticket.expires)
    return told.say("That gives way with time, but they did not wait so long.");
  const double width = width_after(*asks.bound, next - ticket.since);
  told.say(fmt::format("For this ticket that {} in {}.",
                       width == lifted ? "is lifted" : "widens to " + amount_in_words(asks, width),
                       in_words(next - now)));
}

}  // namespace

void blame_own_ticket(explanation& told, const mode_rules& mode, const std::deque<rule_part>& parts,
                      const entrant& ticket, cluster_time now) {
  // No ticket that it could meet has waited longer than this.
  const match_ages at_best{ticket.since - mode.timeout, ticket.since};
  for (const rule_part& part : parts) {
    const cluster_time from = part.allows_alone_from(ticket, at_best);
    if (from <= now) continue;
    const bool is_ping = part.asks().shows == condition::figure::ping;
    const bool goes_by_oldest = part.asks().bound && part.asks().bound->by == wait_of::oldest;
    told.say(demand_of(part, goes_by_oldest ? at_best : match_ages{}.with(ticket.since), now) +
             (is_ping ? ", which keeps the ticket out of this region."
                      : ", which keeps its own players apart."));
    show_values(told, part.asks(), candidate{ticket});
    told.is_stuck = tell_when(told, part, ticket, from, now) || told.is_stuck;
  }
}

bool blame_for_turning_away(explanation& told, const survey& seen, const survey::culprit& culprit,
                            std::string_view whom) {
  const survey::finding& nearest = *culprit.nearest;
  const entrant& ticket = seen.ticket();
  const entrant& other = *nearest.other.ticket;
  const cluster_time at = std::min(seen.now(), nearest.left_at);
  const bool is_alone = nearest.objections.size() == 1;
  const std::string count =
      fmt::format("turned away {} of {} {}.", culprit.tickets, culprit.out_of, whom);
  if (!is_alone)
    told.say(fmt::format("Between them, {} rules {}", nearest.objections.size(), count));

  bool is_for_good = false;
  for (const auto& [part, until] : nearest.objections) {
    match_ages ages = match_ages{}.with(other.since);
    if (part->allows_alone_from(other, ages) <= at) ages = ages.with(ticket.since);
    const std::optional<widening>& bound = part->asks().bound;
    const bool is_by_theirs = bound && width_after(*bound, at - part->bound_since(ages)) <
                                           width_after(*bound, seen.now() - ticket.since);
    const std::string demand = demand_of(*part, ages, at);
    const std::string_view by_whom = !is_by_theirs       ? ""
                                     : nearest.is_here() ? " by the other ticket's wait"
                                                         : " after a short wait";
    told.say(is_alone ? fmt::format("{}{}, which {}", demand, by_whom, count)
                      : fmt::format("{}{}.", demand, by_whom));
    show_values(told, part->asks(), nearest.own, &nearest.other);
    if (until >= ticket.expires || (nearest.is_here() && until < other.expires)) {
      is_for_good = tell_when(told, *part, ticket, until, seen.now()) || is_for_good;
    } else {
      tell_how(told, *part, ticket, seen.now());
    }
  }
  return is_for_good && culprit.tickets == culprit.out_of;
}

void blame_for_match(explanation& told, const rule_part& part, const entrant& ticket,
                     const team_split& match, cluster_time other_match_at, cluster_time now) {
  const candidate_list tickets = match.tickets();
  told.say(demand_of(part, ages_of(tickets), now) + ", and no match of them keeps that.");
  show_values(told, part.asks(), *std::ranges::find(tickets, &ticket, &candidate::ticket));
  if (const std::optional<double> measure = part.measure_of(match, now)) {
    told.confide(fmt::format("In the match that was tried, the gap is {}.",
                             amount_in_words(part.asks(), *measure)));
  }
  const cluster_time from = std::min(other_match_at, part.allows_from(match, now));
  if (from == never) {
    told.blamed.push_back({part.key(), part.asks().attribute});
    told.say("That will never give way for these players, so it takes others.");
  } else {
    tell_when(told, part, ticket, std::max(from, now), now);
  }
}

void explain_window(explanation& told, const mode_rules& mode, const entrant& ticket,
                    cluster_time now) {
  if (!mode.window || width_after(*mode.window, now - ticket.since) == lifted) return;
  told.window = width_after(*mode.window, now - ticket.since);
  const cluster_time next = next_widening(*mode.window, ticket.since, now);
  if (next != never) told.widens_in = next - now;
}

std::string players_in_words(int count, std::string_view kind) {
  return fmt::format("{} {}{}player{}", count, kind, kind.empty() ? "" : " ",
                     count == 1 ? "" : "s");
}

}  // namespace greenroom
