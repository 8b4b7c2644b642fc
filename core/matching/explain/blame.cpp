#include "core/matching/explain/blame.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/counted.hpp"

namespace greenroom {
namespace {

std::string amount_in_words(const condition& asks, double amount) {
  constexpr double hundredths = 100;
  return fmt::format("{}{}", std::round(amount * hundredths) / hundredths,
                     asks.shows == condition::figure::ping ? " ms" : "");
}

/// Without its full stop. A bound is given as it was `at` that time, for a match of those ages.
std::string demand_of(const rule_part& part, const match_ages& ages, cluster_time at,
                      std::string_view proviso = {}) {
  const condition& asks = part.asks();
  if (!asks.bound) return fmt::format("{} ({})", asks.demand, part.key());
  const double width = width_after(*asks.bound, at - part.bound_since(ages));
  return fmt::format("{} {}{} ({})", asks.demand, amount_in_words(asks, width), proviso,
                     part.key());
}

/// Another ticket's value is shown only if it is a number.
void show_values(explanation& told, const condition& asks, candidate own,
                 const candidate* nearest = nullptr, bool is_mates = false) {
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
  // A text may be a secret.
  if (values.empty() || (is_mates && !number)) return;

  const bool is_list = values.front().starts_with('[');
  std::string sentence = fmt::format("{} {} {} {}", is_mates ? "A hall-mate's" : "This ticket's",
                                     name, is_list ? "are" : "is", fmt::join(values, " and "));
  const std::optional<double> theirs =
      nearest != nullptr && asks.bound ? number_read_by(asks, *nearest) : std::nullopt;
  if (theirs) sentence += ", and the nearest of theirs is " + amount_in_words(asks, *theirs);
  asks.shows == condition::figure::ping && !theirs && !is_mates
      ? told.say(sentence + '.')
      : told.say_to_studio(sentence + '.');
}

/// For a part that allows what is in question `from` then.
void tell_when(explanation& told, const rule_part& part, const entrant& ticket, cluster_time from,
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
}

/// For a part that would give way if the others stayed. `is_by_theirs`: it goes by their wait.
void tell_how(explanation& told, const rule_part& part, const entrant& ticket, cluster_time now,
              bool is_by_theirs) {
  const condition& asks = part.asks();
  told.blamed.push_back({part.key(), asks.attribute});
  if (asks.lapses) {
    return told.say(fmt::format("That lapses once a match's {} ticket has waited {}.",
                                asks.lapses->by == wait_of::newest ? "newest" : "oldest",
                                in_words(asks.lapses->after)));
  }
  const cluster_time next = asks.bound ? next_widening(*asks.bound, ticket.since, now) : never;
  if (next >= ticket.expires || is_by_theirs)
    return told.say("That gives way as they wait, but they are matched or gone before it does.");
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
    tell_when(told, part, ticket, from, now);
  }
}

void blame_for_turning_away(explanation& told, const survey& seen, const survey::culprit& culprit,
                            std::string_view whom, cluster_time gone_at) {
  const survey::finding& nearest = *culprit.nearest;
  const entrant& ticket = seen.ticket();
  const entrant& other = *nearest.other.ticket;
  const cluster_time at = std::min(seen.now(), nearest.left_at);
  const bool is_alone = nearest.objections.size() == 1;
  const std::string count =
      fmt::format("turned away {} of {} {}.", culprit.tickets, culprit.out_of, whom);
  if (!is_alone)
    told.say(fmt::format("Between them, {} rules {}", nearest.objections.size(), count));

  for (const auto& [part, until, against] : nearest.objections) {
    match_ages ages = match_ages{}.with(other.since);
    if (part->allows_alone_from(other, ages) <= at) ages = ages.with(against.ticket->since);
    const std::optional<widening>& bound = part->asks().bound;
    const bool is_by_theirs = bound && part->bound_since(ages) > ticket.since;
    const bool is_narrower = is_by_theirs && width_after(*bound, at - part->bound_since(ages)) <
                                                 width_after(*bound, seen.now() - ticket.since);
    const std::string demand =
        demand_of(*part, ages, at, is_narrower ? " for the newer of two tickets" : "");
    told.say(is_alone ? fmt::format("{}, which {}", demand, count) : demand + '.');
    show_values(told, part->asks(), against, &nearest.other, against.ticket != &ticket);
    if (until >= ticket.expires || (nearest.is_here() && until < gone_at)) {
      tell_when(told, *part, ticket, until, seen.now());
    } else {
      tell_how(told, *part, ticket, seen.now(), is_by_theirs);
    }
  }
}

void blame_for_match(explanation& told, const rule_part& part, const entrant& ticket,
                     const team_split& match, cluster_time other_deal_at, cluster_time now) {
  const condition& asks = part.asks();
  const candidate_list tickets = match.tickets();
  told.say(demand_of(part, ages_of(tickets), now) + ", which keeps them from a match.");
  show_values(told, asks, *std::ranges::find(tickets, &ticket, &candidate::ticket));
  if (const std::optional<double> measure = part.measure_of(match, now)) {
    told.say_to_studio(fmt::format("In the match that was tried, the gap is {}.",
                                   amount_in_words(asks, *measure)));
  }
  const bool can_give_way = asks.lapses || (asks.bound && widest(*asks.bound) > asks.bound->start);
  const cluster_time from =
      std::min(can_give_way ? other_deal_at : never, part.allows_from(match, now));
  if (from != never) return tell_when(told, part, ticket, std::max(from, now), now);
  told.blamed.push_back({part.key(), asks.attribute});
  told.say("That will never give way for them, so the ticket needs other players.");
}

void explain_window(explanation& told, const mode_rules& mode, const entrant& ticket,
                    cluster_time now) {
  if (!mode.window || width_after(*mode.window, now - ticket.since) == lifted) return;
  told.window = width_after(*mode.window, now - ticket.since);
  const cluster_time next = next_widening(*mode.window, ticket.since, now);
  if (next != never) told.widens_in = next - now;
}

std::string players_in_words(int count, std::string_view kind) {
  return counted(count, kind.empty() ? "player" : fmt::format("{} player", kind));
}

}  // namespace greenroom
