#include "core/matching/explain/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/matching/search/patience.hpp"
#include "core/matching/search/premades.hpp"
#include "core/matching/teams/shapes.hpp"

namespace greenroom {

diagnosis::diagnosis(const mode_rules& mode, const seating& seats, const hard_rules& rules,
                     const entrant& ticket, cluster_time now)
    : mode_{mode}, seats_{seats}, rules_{rules}, ticket_{ticket}, now_{now} {}

void diagnosis::survey(const pool& others, std::size_t limit) {
  const candidate subject{ticket_};
  std::size_t lanes_left = others.index().all().lanes.size();
  for (const auto& [kind, tickets] : others.index().all().lanes) {
    if (findings_.size() >= limit) return;
    std::size_t share = (limit - findings_.size() - 1) / lanes_left-- + 1;
    tickets.walk_from(subject.rating(), [&](candidate other) {
      if (other.ticket == &ticket_) return true;
      finding found{other.ticket, rules_.objection(subject, other, now_)};
      if (found.objection == nullptr || found.objection->add_to_key == nullptr) {
        found.allowed_from = rules_.allow_from(subject, other);
      }
      // A ticket counts once, in the role option that comes closest.
      const auto known = std::ranges::find(findings_, other.ticket, &finding::other);
      if (known == findings_.end()) {
        findings_.push_back(found);
      } else if (found.allowed_from < known->allowed_from) {
        *known = found;
      }
      return --share > 0;
    });
  }
}

int diagnosis::players_allowed() const {
  int players = ticket_.size();
  for (const finding& found : findings_) players += found.objection ? 0 : found.other->size();
  return players;
}

int diagnosis::players_needed() const {
  const match_ages own = match_ages{}.with(ticket_.since);
  int needed = 0;
  for (const team_rules& team : mode_.teams) needed += least_size_of(team, own, now_);
  const bool has_bots = mode_.bots && now_ - ticket_.since >= mode_.bots->after;
  return has_bots ? seats_.fewest : std::max(needed, 1);
}

std::string diagnosis::team_obstacles() const {
  std::vector<std::string_view> obstacles;
  const auto is_party = [](const finding& found) { return found.other->size() > 1; };
  if (seats_.roles.front() != seats_.roles.back()) obstacles.emplace_back("roles");
  if (!seats_.allow_of.empty()) obstacles.emplace_back("each team's allow");
  if (ticket_.size() > 1 || std::ranges::any_of(findings_, is_party)) {
    obstacles.emplace_back("party sizes");
  }
  std::ranges::copy(rules_.beyond_pairs(), std::back_inserter(obstacles));
  if (seats_.total > 2) obstacles.emplace_back("the rules between each two of them");
  return fmt::to_string(fmt::join(obstacles, ", "));
}

std::string diagnosis::cause(const hard_rule* earlier) const {
  if (ticket_.playable_from() > now_) return why_it_cannot_play(rules_, ticket_, now_);

  const int needed = players_needed();
  const bool awaits_its_like = party_floor_of(mode_, ticket_, now_) > 1;
  if (players_allowed() >= needed) {
    if (awaits_its_like) return "a party of like size is likely soon";
    const std::string obstacles = team_obstacles();
    const bool by_choice = is_patient(mode_) && now_ < ticket_.expires;
    if (obstacles.empty())
      return by_choice ? "a closer opponent is likely soon" : "a search is due";
    return fmt::format("the players that it may meet make no {}match, given {}",
                       by_choice ? "close " : "", obstacles);
  }

  const hard_rule* commonest = nullptr;
  std::ptrdiff_t most = 0;
  for (const finding& found : findings_) {
    const auto count = std::ranges::count(findings_, found.objection, &finding::objection);
    if (found.objection != nullptr && count > most) {
      commonest = found.objection;
      most = count;
    }
  }
  const std::string lack =
      fmt::format("it has {} of the {} players needed", players_allowed(), needed);
  if (commonest != nullptr) {
    return fmt::format("{} ({}) turned away {} of the {} nearest tickets, and {}",
                       commonest->phrase, commonest->name, most, findings_.size(), lack);
  }
  // The solo players whom it has let go have played each other, so few are left to count.
  if (awaits_its_like) return "a party of like size is likely soon, and " + lack;
  if (earlier != nullptr) {
    return fmt::format("{} ({}) turned away tickets that have left since, and {}", earlier->phrase,
                       earlier->name, lack);
  }
  return "too few players are waiting: " + lack;
}

std::optional<duration> diagnosis::expected_wait(const arrival_history& arrivals,
                                                 cluster_time next_search) const {
  const int missing = seats_.total - players_allowed();
  cluster_time expected = missing <= 0 ? next_search : never;
  if (players_allowed() >= seats_.fewest) {
    expected = std::min({expected, next_shapes_at(mode_, ticket_, now_),
                         rules_.steps().next(wait_of::oldest, ticket_.since, now_),
                         rules_.steps().next(wait_of::newest, ticket_.since, now_)});
  }

  // Those who are here already, as the rules come to allow them.
  std::vector<finding> later = findings_;
  std::erase_if(later, [](const finding& found) { return found.objection == nullptr; });
  std::ranges::stable_sort(later, {}, &finding::allowed_from);
  int gained = 0;
  for (const finding& found : later) {
    gained += found.other->size();
    if (missing > 0 && gained >= missing) expected = std::min(expected, found.allowed_from);
  }

  // Those who will come, at the recent rate.
  const double reach =
      mode_.window ? width_after(*mode_.window, now_ - ticket_.since) : unreachable;
  if (const double rate = arrivals.rate_within(candidate{ticket_}.rating(), reach, now_);
      rate > 0) {
    expected = std::min(expected, now_ + from_seconds(std::max(missing, 1) / rate));
  }
  if (expected >= ticket_.expires) return std::nullopt;
  return std::max({expected, ticket_.playable_from(), now_}) - now_;
}

explanation diagnosis::explain(const arrival_history& arrivals, const hard_rule* earlier,
                               cluster_time next_search) const {
  explanation told{.candidates = static_cast<std::uint32_t>(findings_.size()),
                   .expected_wait = expected_wait(arrivals, next_search),
                   .summary = fmt::format("The ticket waits because {}.", cause(earlier))};
  for (const finding& found : findings_) {
    if (found.objection != nullptr) ++told.turned_away[std::string{found.objection->name}];
  }
  explain_window(told, mode_, ticket_, now_);
  return told;
}

std::string why_it_cannot_play(const hard_rules& rules, const entrant& ticket, cluster_time now) {
  const hard_rule& rule = *rules.objection(ticket, now);
  if (rule.name == "max_latency") return "the latency cap does not yet allow this region";
  return fmt::format("its own players are kept apart for now by {} ({})", rule.phrase, rule.name);
}

void explain_window(explanation& told, const mode_rules& mode, const entrant& ticket,
                    cluster_time now) {
  if (!mode.window || width_after(*mode.window, now - ticket.since) == lifted) return;
  told.window = width_after(*mode.window, now - ticket.since);
  const cluster_time next = next_widening(*mode.window, ticket.since, now);
  if (next != never) told.widens_in = next - now;
}

}  // namespace greenroom
