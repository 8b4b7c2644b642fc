// The rules that read players' attributes, and hold between them.

#include <cmath>
#include <numeric>

#include "tests/support/party_audit.hpp"

namespace greenroom::checking {
namespace {

void give_party_its_value(const std::string& name, party_value how, ticket_request& request) {
  std::vector<double> numbers;
  for (player_request& player : request.players) {
    if (const auto* own = std::get_if<double>(&player.attributes[name])) numbers.push_back(*own);
  }
  if (numbers.empty()) return;
  double value =
      std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
  if (how != party_value::mean)
    value = how == party_value::min ? std::ranges::min(numbers) : std::ranges::max(numbers);
  for (player_request& player : request.players) player.attributes[name] = value;
}

bool is_taken_by(const value_filter& filter, const scalar& value) {
  const auto is_in = [&](const std::vector<scalar>& list) {
    return std::ranges::count(list, value) > 0;
  };
  if ((!filter.only.empty() && !is_in(filter.only)) || is_in(filter.except)) return false;
  if (!filter.min && !filter.max && !filter.above && !filter.below) return true;
  const double* number = std::get_if<double>(&value);
  return number != nullptr && *number >= filter.min.value_or(-HUGE_VAL) &&
         *number <= filter.max.value_or(HUGE_VAL) && *number > filter.above.value_or(-HUGE_VAL) &&
         *number < filter.below.value_or(HUGE_VAL);
}

bool passes_filter(const value_filter& filter, const std::optional<attribute>& given) {
  const std::multiset<scalar> values = values_of(given);
  if (values.empty()) return filter == value_filter{.except = filter.except};
  const auto is_there = [&](const scalar& value) { return values.contains(value); };
  return std::ranges::all_of(values,
                             [&](const scalar& value) { return is_taken_by(filter, value); }) &&
         (filter.any_of.empty() || std::ranges::any_of(filter.any_of, is_there));
}

bool have_a_value_in_common(const std::optional<attribute>& a, const std::optional<attribute>& b) {
  const std::multiset<scalar> theirs = values_of(b);
  return std::ranges::any_of(values_of(a),
                             [&](const scalar& value) { return theirs.contains(value); });
}

}  // namespace

ticket_request with_declared(const mode_rules& mode, ticket_request request) {
  for (const auto& [name, declared] : mode.attributes) {
    for (player_request& player : request.players) {
      if (request.attributes.contains(name))
        player.attributes.emplace(name, request.attributes.at(name));
      if (declared.fallback) player.attributes.emplace(name, *declared.fallback);
      if (declared.type != attribute_type::list || !player.attributes.contains(name)) continue;
      attribute& own = player.attributes.at(name);
      if (const auto one = values_of(own); one.size() == 1) own = std::vector{*one.begin()};
    }
    if (declared.party != party_value::own) give_party_its_value(name, declared.party, request);
  }
  return request;
}

std::set<scalar> shared_by(const party_list& parties, const std::string& name,
                           const std::optional<attribute>& also) {
  const std::multiset<scalar> first = values_of(also ? also : parties.front().get(name));
  std::set<scalar> shared{first.begin(), first.end()};
  for (const seated_party& party : parties) {
    for (const auto& list : party.get_all(name)) {
      std::erase_if(shared, [&](const scalar& value) { return !values_of(list).contains(value); });
    }
  }
  return shared;
}

void party_audit::check_own_attributes(const seated_party& party) {
  const std::size_t players = party.request->players.size();
  for (std::size_t player = 0; player < players; ++player) {
    for (const auto& [name, declared] : mode_.attributes) {
      const std::optional<attribute> own = party.get(name, player);
      expect(own && own->index() == static_cast<std::size_t>(declared.type), "attributes", &party);
    }
    for (const value_filters* filters : {&mode_.allow, &mode_.teams.at(party.team).allow}) {
      for (const auto& [name, filter] : *filters) {
        expect(passes_filter(filter, party.get(name, player)), "allow", &party);
      }
    }
    for (std::size_t mate = 0; mate < players; ++mate) check_players(party, player, party, mate);
  }
  for (const auto& [name, lapses] : mode_.distinct) {
    const std::multiset<scalar> listed = values_of(party.get(name));
    const bool repeats = std::ranges::adjacent_find(listed) != listed.end();
    expect(party.has_by_player(name) || !repeats || has_lapsed(lapses), "distinct", &party);
  }
}

void party_audit::check_attributes(const seated_party& one, const seated_party& other) {
  for (std::size_t ours = 0; ours < one.request->players.size(); ++ours) {
    for (std::size_t theirs = 0; theirs < other.request->players.size(); ++theirs) {
      check_players(one, ours, other, theirs);
    }
  }
  if (mode_.crossplay && !has_lapsed(mode_.crossplay->lapses)) check_consent(one, other);
}

/// The two may be of one party, and even one player.
void party_audit::check_players(const seated_party& one, std::size_t ours,
                                const seated_party& other, std::size_t theirs) {
  for (const std::string& name : mode_.blocks_from) {
    expect(!values_of(one.get(name, ours)).contains(other.request->players[theirs].id), "blocks",
           &one);
  }
  if (&one == &other && ours == theirs) return;
  for (const auto& [name, lapses] : mode_.same) {
    expect(has_lapsed(lapses) || one.get(name, ours) == other.get(name, theirs), "same", &one);
  }
  for (const auto& [name, lapses] : mode_.distinct) {
    if (has_lapsed(lapses) || (&one == &other && !one.has_by_player(name))) continue;
    expect(!have_a_value_in_common(one.get(name, ours), other.get(name, theirs)), "distinct", &one);
  }
  for (const auto& [name, rule] : mode_.bands) {
    const auto a = one.get(name, ours);
    const auto b = other.get(name, theirs);
    const auto parts_them = [&](double cut) {
      return (std::get<double>(*a) < cut) != (std::get<double>(*b) < cut);
    };
    expect(has_lapsed(rule.lapses) ||
               (a && b ? std::ranges::none_of(rule.cuts, parts_them) : !a && !b),
           "bands", &one);
  }
  for (const auto& [name, bound] : mode_.distance) {
    const auto a = one.get(name, ours);
    const auto b = other.get(name, theirs);
    if (!a && !b) continue;
    const double apart = a && b ? std::abs(std::get<double>(*a) - std::get<double>(*b)) : HUGE_VAL;
    expect(apart <= bound_now(bound, one.waited) + rounding, "distance", &one);
  }
}

void party_audit::check_consent(const seated_party& one, const seated_party& other) {
  const crossplay_rule& names = *mode_.crossplay;
  for (std::size_t player = 0; player < one.request->players.size(); ++player) {
    std::multiset<scalar> welcome = values_of(one.get(names.allow, player));
    if (welcome.contains(true)) continue;
    const std::multiset<scalar> ours = values_of(one.get(names.platform, player));
    welcome.insert(ours.begin(), ours.end());
    for (const auto& given : other.get_all(names.platform)) {
      const std::multiset<scalar> theirs = values_of(given);
      expect(ours.empty() || !theirs.empty(), "crossplay", &one);
      for (const scalar& platform : theirs) expect(welcome.contains(platform), "crossplay", &one);
    }
  }
}

void party_audit::check_overlap(const shared_values_rule& rule, const party_list& parties,
                                const std::optional<attribute>& agreed) {
  const auto leaves_out = [&](const seated_party& party) {
    return std::ranges::none_of(party.get_all(rule.attribute),
                                &std::optional<attribute>::has_value);
  };
  if (has_lapsed(rule.lapses) || (!agreed && std::ranges::all_of(parties, leaves_out))) return;
  const std::set<scalar> shared = shared_by(parties, rule.attribute, agreed);
  expect(shared.size() >= rule.min, "overlap");
  if (rule.includes.empty()) return;
  for (const seated_party& party : parties) {
    for (const auto& own : party.get_all(rule.includes)) {
      const auto is_own = [&](const scalar& value) { return values_of(own).contains(value); };
      expect(std::ranges::count_if(shared, is_own) >= rule.min, "overlap", &party);
    }
  }
}

void party_audit::check_counts(const team_rules* team, const party_list& parties, int spare) {
  std::map<std::string, std::map<scalar, int>> lacking;
  for (const count_rule& rule : mode_.counts) {
    const bool holds_here = team == nullptr
                                ? !rule.per_team
                                : rule.per_team && (rule.team.empty() || rule.team == team->name);
    if (!holds_here || has_lapsed(rule.lapses)) continue;
    int count = 0;
    for (const seated_party& party : parties) {
      const std::optional<attribute> first = party.get(rule.attribute);
      if (first && std::holds_alternative<std::vector<scalar>>(*first) &&
          !party.has_by_player(rule.attribute)) {
        count += static_cast<int>(values_of(first).count(rule.value));
        continue;
      }
      for (const auto& own : party.get_all(rule.attribute))
        count += values_of(own).contains(rule.value) ? 1 : 0;
    }
    expect(count <= rule.max, "counts: too many");
    int& of_value = lacking[rule.attribute][rule.value];
    of_value = std::max(of_value, rule.min - count);
  }
  for (const auto& [name, by_value] : lacking) {
    const bool has_lists =
        mode_.attributes.contains(name) && mode_.attributes.at(name).type == attribute_type::list;
    int needed = 0;
    for (const auto& [value, players] : by_value)
      needed = has_lists ? std::max(needed, players) : needed + players;
    expect(needed <= spare, "counts: too few");
  }
}

}  // namespace greenroom::checking
