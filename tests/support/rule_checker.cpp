#include "tests/support/rule_checker.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace greenroom {
namespace {

/// A mean may be summed in another order than the engine's.
constexpr double rounding = 1e-9;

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

struct seated_party {
  const ticket_request* request = nullptr;
  duration waited{};
  std::size_t team = 0;
  std::vector<seat> seats;

  [[nodiscard]] int size() const { return static_cast<int>(request->players.size()); }
  [[nodiscard]] std::optional<attribute> get(const std::string& name) const {
    return attribute_of(*request, name);
  }
  [[nodiscard]] bool has_any_of(const std::set<std::string>& ids) const {
    return std::ranges::any_of(request->players, [&](const auto& p) { return ids.contains(p.id); });
  }
};

class match_audit {
public:
  match_audit(const mode_rules& mode, const std::string& name, const lineup& match)
      : mode_{mode}, name_{name}, match_{match} {}

  std::vector<std::string> run(const std::map<ticket_serial, checked_ticket>& tickets,
                               const std::vector<earlier_match>& earlier) {
    gather(tickets);
    if (!breaches_.empty()) return breaches_;
    if (mode_.kind == mode_kind::hall) {
      check_hall();
      const auto is_private = [](const seated_party& party) {
        return party.request->is_private || !party.request->code.empty();
      };
      if (std::ranges::any_of(parties_, is_private)) return breaches_;
    } else {
      check_teams();
    }
    for (const seated_party& one : parties_) {
      check_ticket(one);
      for (const seated_party& other : parties_) {
        if (&one == &other) continue;
        check_pair(one, other);
        check_attributes(one, other);
        check_rematch(one, other, earlier);
      }
    }
    check_agreement();
    return breaches_;
  }

private:
  void expect(bool holds, std::string_view rule, const seated_party* who = nullptr) {
    if (holds) return;
    breaches_.push_back(who ? fmt::format("{} (ticket {})", rule, who->request->id)
                            : std::string{rule});
  }

  void gather(const std::map<ticket_serial, checked_ticket>& tickets) {
    std::map<ticket_serial, seated_party> by_serial;
    for (std::size_t team = 0; team < match_.teams.size(); ++team) {
      for (const seat& taken : match_.teams[team].seats) {
        const checked_ticket& ticket = tickets.at(taken.ticket);
        auto& party =
            by_serial.try_emplace(taken.ticket, seated_party{&ticket.request, ticket.waited, team})
                .first->second;
        expect(party.team == team, "a party is split", &party);
        party.seats.push_back(taken);
        oldest_ = std::max(oldest_, ticket.waited);
      }
    }
    for (auto& [serial, party] : by_serial) {
      std::ranges::sort(party.seats, {}, &seat::player);
      bool each_once = std::ssize(party.seats) == party.size();
      for (std::size_t i = 0; i < party.seats.size(); ++i) each_once &= party.seats[i].player == i;
      expect(each_once, "a player has no seat, or two", &party);
      parties_.push_back(party);
    }
    expect(!parties_.empty(), "nobody plays");
    expect(match_.teams.size() == mode_.teams.size(), "the number of teams is wrong");
  }

  [[nodiscard]] double rating_of(const seated_party& party) const {
    double sum = 0;
    double highest = -HUGE_VAL;
    for (const seat& taken : party.seats) {
      sum += taken.rating.value_or(0);
      highest = std::max(highest, taken.rating.value_or(0));
    }
    const double base = mode_.party_rating == party_measure::max ? highest : sum / party.size();
    return base + (party.size() - 1) * mode_.premade_bonus;
  }

  void check_ticket(const seated_party& party) {
    const ticket_request& request = *party.request;
    expect(request.mode == name_ || std::ranges::count(request.also, name_) > 0,
           "the mode was not asked for", &party);
    expect(std::ranges::count(mode_.regions, match_.region) == 1, "the mode lacks the region");
    const bool no_choice = mode_.regions.size() == 1;
    expect(request.region.empty() || request.region == match_.region ||
               (no_choice && request.mode != name_),
           "another region was asked for", &party);

    for (const seat& taken : party.seats) {
      const player_request& player = request.players[taken.player];
      std::optional<double> rating = player.rating;
      for (const std::string& key : {name_, name_ + ":" + taken.role}) {
        if (player.ratings.contains(key)) rating = player.ratings.at(key);
      }
      expect(taken.rating == rating || (!taken.rating && !mode_.window), "a rating is wrong",
             &party);
      expect(taken.role.empty() || player.roles.empty() ||
                 std::ranges::count(player.roles, taken.role) > 0,
             "a role was not asked for", &party);
      if (!player.latency.contains(match_.region)) {
        expect(player.latency.empty() || !request.region.empty() || no_choice,
               "a player cannot reach the region", &party);
      } else if (mode_.max_latency) {
        expect(player.latency.at(match_.region) <= bound_at(*mode_.max_latency, party.waited),
               "max_latency", &party);
      }
    }
  }

  void check_pair(const seated_party& one, const seated_party& other) {
    if (mode_.window) {
      const double ours = bound_at(*mode_.window, one.waited);
      const double theirs = bound_at(*mode_.window, other.waited);
      const double allowed =
          mode_.window_rule == window_sides::both ? ours : std::max(ours, theirs);
      expect(std::abs(rating_of(one) - rating_of(other)) <= allowed + rounding, "window", &one);
    }
    for (const player_request& player : one.request->players) {
      expect(!other.has_any_of({player.blocks.begin(), player.blocks.end()}), "blocks", &one);
      expect(!other.has_any_of({player.id}), "a player meets themselves", &one);
    }
  }

  void check_attributes(const seated_party& one, const seated_party& other) {
    for (const std::string& name : mode_.same)
      expect(one.get(name) == other.get(name), "same", &one);
    for (const std::string& name : mode_.distinct) {
      for (const scalar& value : values_of(one.get(name))) {
        expect(!values_of(other.get(name)).contains(value), "distinct", &one);
      }
    }
    for (const auto& [name, cuts] : mode_.bands) {
      expect(one.get(name).has_value() == other.get(name).has_value(), "bands", &one);
      if (!one.get(name) || !other.get(name)) continue;
      for (const double cut : cuts) {
        expect(
            (std::get<double>(*one.get(name)) < cut) == (std::get<double>(*other.get(name)) < cut),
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

  void check_rematch(const seated_party& one, const seated_party& other,
                     const std::vector<earlier_match>& earlier) {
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

  void check_agreement() {
    const auto told = [&](const std::string& name) {
      return attribute_of({.attributes = match_.attributes}, name);
    };
    for (const std::string& name : mode_.same) {
      expect(told(name) == parties_.front().get(name), "the agreed value of same is wrong");
    }
    for (const std::string& name : mode_.overlap) {
      const auto leaves_out = [&](const seated_party& party) { return !party.get(name); };
      if (std::ranges::all_of(parties_, leaves_out)) continue;
      std::set<scalar> shared;
      for (const scalar& value : values_of(parties_.front().get(name))) shared.insert(value);
      for (const seated_party& party : parties_) {
        std::erase_if(shared,
                      [&](const scalar& v) { return !values_of(party.get(name)).contains(v); });
      }
      expect(!shared.empty(), "overlap");
      expect(std::ranges::equal(shared, values_of(told(name))), "the agreed overlap is wrong");
    }
  }

  void check_hall() {
    const team_lineup& team = match_.teams.front();
    expect(team.seats.size() + team.bots <= mode_.hall.size, "the hall is overfull");
    std::set<std::string> idols;
    for (const seat& taken : team.seats) {
      expect(taken.idol.empty() || idols.insert(taken.idol).second, "an idol is there twice");
    }
  }

  void check_counts(bool per_team, const std::vector<seated_party>& parties, int bots) {
    std::map<std::string, int> lacking;
    for (const count_rule& rule : mode_.counts) {
      if (rule.per_team != per_team) continue;
      int count = 0;
      for (const seated_party& party : parties) {
        const std::optional<attribute> value = party.get(rule.attribute);
        const bool is_list = value && std::holds_alternative<std::vector<scalar>>(*value);
        count +=
            static_cast<int>(values_of(value).count(rule.value)) * (is_list ? 1 : party.size());
      }
      expect(count <= rule.max, "counts: too many");
      lacking[rule.attribute] += std::max(0, rule.min - count);
      expect(lacking[rule.attribute] <= bots, "counts: too few");
    }
  }

  struct team_facts {
    const team_rules* rules = nullptr;
    int size = 0;  ///< Zero for a party that chose to play short.
    int largest_party = 0;
    double mean = 0;
  };

  team_facts check_team(std::size_t index, bool with_bots) {
    const team_rules& rules = mode_.teams[index];
    const team_lineup& team = match_.teams[index];
    std::vector<seated_party> parties = parties_;
    std::erase_if(parties, [&](const seated_party& party) { return party.team != index; });
    expect(team.name == rules.name, "a team has the wrong name");
    check_counts(true, parties, team.bots);

    std::map<std::string, int> free{rules.roles.begin(), rules.roles.end()};
    for (const seat& taken : team.seats) {
      expect(rules.roles.empty() ? taken.role.empty() : --free[taken.role] >= 0, "roles");
    }

    const auto humans = static_cast<int>(team.seats.size());
    team_facts facts{.rules = &rules, .size = humans + team.bots};
    expect(facts.size <= rules.max, "a team is too large");
    for (const seated_party& party : parties) {
      facts.largest_party = std::max(facts.largest_party, party.size());
      facts.mean += rating_of(party) * party.size() / humans;
      if (party.request->fill) continue;
      expect(facts.size == party.size(), "fill", &party);
      if (!mode_.fill_required) facts.size = 0;
    }
    if (facts.size > 0 || parties.empty()) {
      const int least = with_bots || oldest_ < rules.after ? rules.max : rules.min;
      expect(facts.size >= least, "a team is too small");
      expect(facts.size % rules.multiple_of == 0, "multiple_of");
    }
    return facts;
  }

  void check_teams() {
    int bots = 0;
    int humans = 0;
    for (const team_lineup& team : match_.teams) {
      bots += team.bots;
      humans += static_cast<int>(team.seats.size());
    }
    expect(bots == 0 ||
               (mode_.bots && oldest_ >= mode_.bots->after && humans >= mode_.bots->min_humans),
           "bots");
    check_counts(false, parties_, bots);

    std::vector<team_facts> teams;
    for (std::size_t i = 0; i < mode_.teams.size(); ++i) teams.push_back(check_team(i, bots > 0));
    for (const team_facts& one : teams) {
      for (const team_facts& other : teams) compare_teams(one, other);
    }
  }

  void compare_teams(const team_facts& one, const team_facts& other) {
    if (one.largest_party == 0 || other.largest_party == 0) return;
    if (mode_.max_party_gap) {
      expect(one.largest_party - other.largest_party <= *mode_.max_party_gap, "max_party_gap");
    }
    if (mode_.max_team_gap) {
      expect(one.mean - other.mean <= bound_at(*mode_.max_team_gap, oldest_) + rounding,
             "max_team_gap");
    }
    team_rules renamed = *other.rules;
    renamed.name = one.rules->name;
    if (mode_.max_size_gap && renamed == *one.rules && other.size > 0) {
      expect(one.size - other.size <= *mode_.max_size_gap, "max_size_gap");
    }
  }

  const mode_rules& mode_;
  const std::string& name_;
  const lineup& match_;
  std::vector<seated_party> parties_;
  duration oldest_{};
  std::vector<std::string> breaches_;
};

}  // namespace

std::vector<std::string> broken_rules(const rulebook& book, const std::string& mode,
                                      const std::map<ticket_serial, checked_ticket>& tickets,
                                      const lineup& match,
                                      const std::vector<earlier_match>& earlier) {
  return match_audit{book.modes.at(mode), mode, match}.run(tickets, earlier);
}

}  // namespace greenroom
