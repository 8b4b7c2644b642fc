#include "tests/support/rule_checker.hpp"

#include <algorithm>

#include "tests/support/party_audit.hpp"

namespace greenroom::checking {
namespace {

class match_audit : party_audit {
public:
  match_audit(const rulebook& book, const std::string& name, const lineup& match)
      : party_audit{book, name}, match_{match} {}

  std::vector<std::string> run(const std::map<ticket_serial, checked_ticket>& tickets,
                               const std::vector<earlier_match>& earlier) {
    parties_ = gather(match_, tickets);
    expect(!parties_.empty(), "nobody plays");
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
      check_ticket(one, match_.region);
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

  const lineup& match_;
  std::vector<seated_party> parties_;
};

}  // namespace
}  // namespace greenroom::checking

namespace greenroom {

std::vector<std::string> broken_rules(const rulebook& book, const std::string& mode,
                                      const std::map<ticket_serial, checked_ticket>& tickets,
                                      const lineup& match,
                                      const std::vector<earlier_match>& earlier) {
  return checking::match_audit{book, mode, match}.run(tickets, earlier);
}

}  // namespace greenroom
