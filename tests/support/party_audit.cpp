#include "tests/support/party_audit.hpp"

#include <cmath>

#include <fmt/format.h>

namespace greenroom::checking {

double bound_at(const widening& bound, duration waited) {
  const auto steps = waited.count() / bound.every.count();
  return std::min(bound.start + static_cast<double>(steps) * bound.step, bound.max);
}

std::optional<attribute> attribute_of(const ticket_request& request, const std::string& name) {
  if (!request.attributes.contains(name)) return std::nullopt;
  return request.attributes.at(name);
}

std::multiset<scalar> values_of(const std::optional<attribute>& value) {
  if (!value) return {};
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
      auto& party =
          by_serial.try_emplace(taken.ticket, seated_party{&ticket.request, ticket.waited, team})
              .first->second;
      expect(party.team == team, "a party is split", &party);
      party.seats.push_back(taken);
      oldest_ = std::max(oldest_, ticket.waited);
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
    for (const std::string& key : {name_, name_ + ":" + taken.role}) {
      if (player.ratings.contains(key)) rating = player.ratings.at(key);
    }
    const bool is_kept = !rating && mode_.ratings != rating_system::none && taken.rating;
    expect(taken.rating == rating || is_kept || (!taken.rating && !mode_.window),
           "a rating is wrong", &party);
    expect(taken.role.empty() || player.roles.empty() ||
               std::ranges::count(player.roles, taken.role) > 0,
           "a role was not asked for", &party);
    if (!player.latency.contains(region)) {
      expect(player.latency.empty() || !request.region.empty() || no_choice,
             "a player cannot reach the region", &party);
    } else if (mode_.max_latency) {
      expect(player.latency.at(region) <= bound_at(*mode_.max_latency, party.waited), "max_latency",
             &party);
    }
  }
}

void party_audit::check_pair(const seated_party& one, const seated_party& other) {
  if (mode_.window) {
    const double ours = bound_at(*mode_.window, one.waited);
    const double theirs = bound_at(*mode_.window, other.waited);
    const double allowed = mode_.window_rule == window_sides::both ? ours : std::max(ours, theirs);
    expect(std::abs(rating_of(one) - rating_of(other)) <= allowed + rounding, "window", &one);
  }
  for (const player_request& player : one.request->players) {
    expect(!other.has_any_of({player.blocks.begin(), player.blocks.end()}), "blocks", &one);
    expect(!other.has_any_of({player.id}), "a player meets themselves", &one);
  }
}

void party_audit::check_attributes(const seated_party& one, const seated_party& other) {
  for (const std::string& name : mode_.same) expect(one.get(name) == other.get(name), "same", &one);
  for (const std::string& name : mode_.distinct) {
    for (const scalar& value : values_of(one.get(name))) {
      expect(!values_of(other.get(name)).contains(value), "distinct", &one);
    }
  }
  for (const auto& [name, cuts] : mode_.bands) {
    expect(one.get(name).has_value() == other.get(name).has_value(), "bands", &one);
    if (!one.get(name) || !other.get(name)) continue;
    for (const double cut : cuts) {
      expect((std::get<double>(*one.get(name)) < cut) == (std::get<double>(*other.get(name)) < cut),
             "bands", &one);
    }
  }
  for (const auto& [name, bound] : mode_.distance) {
    expect(one.get(name).has_value() == other.get(name).has_value(), "distance", &one);
    if (!one.get(name) || !other.get(name)) continue;
    const double apart = std::get<double>(*one.get(name)) - std::get<double>(*other.get(name));
    expect(std::abs(apart) <= bound_at(bound, one.waited), "distance", &one);
  }
  if (mode_.crossplay && !values_of(one.get(mode_.crossplay->allow)).contains(true)) {
    std::multiset<scalar> welcome = values_of(one.get(mode_.crossplay->allow));
    const std::multiset<scalar> ours = values_of(one.get(mode_.crossplay->platform));
    const std::multiset<scalar> theirs = values_of(other.get(mode_.crossplay->platform));
    welcome.insert(ours.begin(), ours.end());
    expect(ours.empty() || !theirs.empty(), "crossplay", &one);
    for (const scalar& platform : theirs) expect(welcome.contains(platform), "crossplay", &one);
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

void party_audit::check_counts(bool per_team, const std::vector<seated_party>& parties, int spare) {
  std::map<std::string, int> lacking;
  for (const count_rule& rule : mode_.counts) {
    if (rule.per_team != per_team) continue;
    int count = 0;
    for (const seated_party& party : parties) {
      const std::optional<attribute> value = party.get(rule.attribute);
      const bool is_list = value && std::holds_alternative<std::vector<scalar>>(*value);
      count += static_cast<int>(values_of(value).count(rule.value)) * (is_list ? 1 : party.size());
    }
    expect(count <= rule.max, "counts: too many");
    lacking[rule.attribute] += std::max(0, rule.min - count);
    expect(lacking[rule.attribute] <= spare, "counts: too few");
  }
}

}  // namespace greenroom::checking
