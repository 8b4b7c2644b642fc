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
      check_hall_size();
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
    // Where a rule has lapsed, the match has the values of one of its tickets.
    for (const named_rule& rule : mode_.same) {
      const auto gave_it = [&](const seated_party& party) {
        return party.get(rule.attribute) == told(rule.attribute);
      };
      expect(std::ranges::any_of(parties_, gave_it), "the agreed value of same is wrong");
    }
    for (const shared_values_rule& rule : mode_.overlap) {
      check_overlap(rule, parties_);
      const std::set<scalar> shared = shared_by(parties_, rule.attribute);
      const std::multiset<scalar> agreed = values_of(told(rule.attribute));
      const auto gave_it = [&](const seated_party& party) {
        return values_of(party.get(rule.attribute)) == agreed;
      };
      expect(shared.empty() ? !has_lapsed(rule.lapses) || std::ranges::any_of(parties_, gave_it)
                            : std::ranges::equal(shared, agreed),
             "the agreed overlap is wrong");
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

  void check_hall_size() {
    const team_rules& rules = mode_.teams.front();
    const int size = humans_of(parties_) + match_.teams.front().bots;
    const double empty =
        rules.empty_seats ? bound_now(*rules.empty_seats, oldest_) : rules.max - rules.min;
    expect(size >= rules.max - (oldest_ < rules.after ? 0 : empty), "the hall is too small");
  }

  struct team_facts {
    const team_rules* rules = nullptr;
    int size = 0;
    bool plays_short = false;  ///< It is a party that chose to.
  };

  team_facts check_team(std::size_t index, bool with_bots) {
    const team_rules& rules = mode_.teams[index];
    const team_lineup& team = match_.teams[index];
    const party_list parties = in_team(parties_, index);
    expect(team.name == rules.name, "a team has the wrong name");
    check_counts(&rules, parties, team.bots);

    std::map<std::string, int> free{rules.roles.begin(), rules.roles.end()};
    for (const seat& taken : team.seats) {
      expect(rules.roles.empty() ? taken.role.empty() : --free[taken.role] >= 0, "roles");
    }

    const auto humans = static_cast<int>(team.seats.size());
    team_facts facts{.rules = &rules, .size = humans + team.bots};
    expect(facts.size <= rules.max, "a team is too large");
    for (const seated_party& party : parties) {
      if (party.request->fill) continue;
      expect(facts.size == party.size(), "fill", &party);
      facts.plays_short = !mode_.fill_required;
    }
    if (!facts.plays_short) {
      const double falls_to =
          rules.empty_seats ? rules.max - bound_now(*rules.empty_seats, oldest_) : rules.min;
      const double least = with_bots || oldest_ < rules.after ? rules.max : falls_to;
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
    check_counts(nullptr, parties_, bots);

    std::vector<team_facts> teams;
    for (std::size_t i = 0; i < mode_.teams.size(); ++i) teams.push_back(check_team(i, bots > 0));
    for (const team_facts& one : teams) {
      for (const team_facts& other : teams) compare_sizes(one, other);
    }
    check_between_teams(parties_);
  }

  void compare_sizes(const team_facts& one, const team_facts& other) {
    if (mode_.max_size_gap && are_of_a_kind(*one.rules, *other.rules) && !one.plays_short &&
        !other.plays_short) {
      expect(one.size - other.size <= bound_now(*mode_.max_size_gap, oldest_), "max_size_gap");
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
