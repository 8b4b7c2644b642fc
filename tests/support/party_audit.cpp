#include "tests/support/party_audit.hpp"

#include <cmath>

#include <fmt/format.h>

namespace greenroom::checking {

double bound_at(const widening& bound, duration waited) {
  const auto steps = waited.count() / bound.every.count();
  double value = std::min(bound.start + static_cast<double>(steps) * bound.step, bound.max);
  for (const bound_step& step : bound.steps) {
    if (waited >= step.after) value = step.value;
  }
  return value;
}

party_list in_team(party_list parties, std::size_t team) {
  std::erase_if(parties, [&](const seated_party& party) { return party.team != team; });
  return parties;
}

int humans_of(const party_list& parties) {
  int humans = 0;
  for (const seated_party& party : parties) humans += party.size();
  return humans;
}

double party_audit::bound_now(const widening& bound, duration usual) const {
  if (bound.by == wait_of::usual) return bound_at(bound, usual);
  return bound_at(bound, bound.by == wait_of::oldest ? oldest_ : newest_);
}

bool party_audit::has_lapsed(const std::optional<lapse>& lapses) const {
  return lapses && (lapses->by == wait_of::oldest ? oldest_ : newest_) >= lapses->after;
}

std::optional<attribute> attribute_of(const ticket_request& request, const std::string& name) {
  if (!request.attributes.contains(name)) return std::nullopt;
  return request.attributes.at(name);
}

std::multiset<scalar> values_of(const std::optional<attribute>& value) {
  if (!value || std::holds_alternative<number_map>(*value)) return {};
  if (const auto* list = std::get_if<std::vector<scalar>>(&*value)) {
    return {list->begin(), list->end()};
  }
  if (const auto* text = std::get_if<std::string>(&*value)) return {*text};
  if (const auto* number = std::get_if<double>(&*value)) return {*number};
  return {std::get<bool>(*value)};
}

void party_audit::expect(bool holds, std::string_view rule, const seated_party* who) {
  if (holds) return;
  breaches_.push_back(who ? fmt::format("{} (ticket {})", rule, who->request->id)
                          : std::string{rule});
}

std::vector<seated_party> party_audit::gather(
    const lineup& match, const std::map<ticket_serial, checked_ticket>& tickets) {
  std::map<ticket_serial, seated_party> by_serial;
  for (std::size_t team = 0; team < match.teams.size(); ++team) {
    for (const seat& taken : match.teams[team].seats) {
      const checked_ticket& ticket = tickets.at(taken.ticket);
      auto& party = by_serial.try_emplace(taken.ticket, seated_party{nullptr, ticket.waited, team})
                        .first->second;
      if (party.request == nullptr)
        party.request = &requests_.emplace_back(with_declared(mode_, ticket.request));
      expect(party.team == team, "a party is split", &party);
      party.seats.push_back(taken);
      oldest_ = std::max(oldest_, ticket.waited);
      newest_ = std::min(newest_, ticket.waited);
    }
  }
  std::vector<seated_party> parties;
  for (auto& [serial, party] : by_serial) {
    std::ranges::sort(party.seats, {}, &seat::player);
    bool each_once = std::ssize(party.seats) == party.size();
    for (std::size_t i = 0; i < party.seats.size(); ++i) each_once &= party.seats[i].player == i;
    expect(each_once, "a player has no seat, or two", &party);
    parties.push_back(party);
  }
  expect(match.teams.size() == mode_.teams.size(), "the number of teams is wrong");
  return parties;
}

double party_audit::rating_of(const seated_party& party) const {
  double sum = 0;
  double highest = -HUGE_VAL;
  for (const seat& taken : party.seats) {
    sum += taken.rating.value_or(0);
    highest = std::max(highest, taken.rating.value_or(0));
  }
  const double base = mode_.party_rating == party_measure::max ? highest : sum / party.size();
  return base + (party.size() - 1) * mode_.premade_bonus;
}

void party_audit::check_ticket(const seated_party& party, const std::string& region) {
  const ticket_request& request = *party.request;
  expect(request.mode == name_ || std::ranges::count(request.also, name_) > 0,
         "the mode was not asked for", &party);
  expect(std::ranges::count(mode_.regions, region) == 1, "the mode lacks the region");
  const bool no_choice = mode_.regions.size() == 1;
  expect(request.region.empty() || request.region == region || (no_choice && request.mode != name_),
         "another region was asked for", &party);

  check_own_attributes(party);
  expect(party.size() <= mode_.party.max_size.value_or(max_match_players), "party.max_size",
         &party);
  for (const seat& taken : party.seats) {
    for (const seat& other : party.seats) {
      if (!mode_.party.max_rating_spread || !taken.rating || !other.rating) continue;
      expect(*taken.rating - *other.rating <= *mode_.party.max_rating_spread,
             "party.max_rating_spread", &party);
    }
    const player_request& player = request.players[taken.player];
    std::optional<double> rating = player.rating;
    if (player.ratings.contains(name_)) rating = player.ratings.at(name_);
    if (const auto given = party.get(mode_.rating_from, taken.player))
      rating = std::get<double>(*given);
    if (const std::string key = name_ + ":" + taken.role; player.ratings.contains(key))
      rating = player.ratings.at(key);
    const bool is_kept = !rating && mode_.ratings != rating_system::none && taken.rating;
    expect(taken.rating == rating || is_kept || (!taken.rating && !mode_.window),
           "a rating is wrong", &party);
    expect(taken.role.empty() || player.roles.empty() ||
               std::ranges::count(player.roles, taken.role) > 0,
           "a role was not asked for", &party);
    if (!player.latency.contains(region)) {
      expect(!mode_.latency_required &&
                 (player.latency.empty() || !request.region.empty() || no_choice),
             "a player cannot reach the region", &party);
    } else if (mode_.max_latency) {
      expect(player.latency.at(region) <= bound_now(*mode_.max_latency, party.waited),
             "max_latency", &party);
    }
  }
}

void party_audit::check_pair(const seated_party& one, const seated_party& other) {
  if (mode_.window) {
    const double ours = bound_now(*mode_.window, one.waited);
    const double theirs = bound_now(*mode_.window, other.waited);
    const double allowed = mode_.window_rule == window_sides::both ? ours : std::max(ours, theirs);
    expect(std::abs(rating_of(one) - rating_of(other)) <= allowed + rounding, "window", &one);
  }
  for (const player_request& player : one.request->players) {
    expect(!other.has_any_of({player.blocks.begin(), player.blocks.end()}), "blocks", &one);
    expect(!other.has_any_of({player.id}), "a player meets themselves", &one);
  }
}

void party_audit::check_rematch(const seated_party& one, const seated_party& other,
                                const std::vector<earlier_match>& earlier) {
  const std::optional<duration> lapse = mode_.rematch_lapses_after;
  if (lapse && one.waited >= *lapse && other.waited >= *lapse) return;
  for (const earlier_match& before : earlier) {
    if (before.ago >= mode_.avoid_rematch) continue;
    for (const std::set<std::string>& ours : before.teams) {
      for (const std::set<std::string>& theirs : before.teams) {
        if (&ours == &theirs && before.teams.size() > 1) continue;
        expect(!one.has_any_of(ours) || !other.has_any_of(theirs), "avoid_rematch", &one);
      }
    }
  }
}

}  // namespace greenroom::checking
