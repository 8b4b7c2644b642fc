#include <algorithm>
#include <cmath>

#include "tests/support/party_audit.hpp"

namespace greenroom::checking {
namespace {

using party_list = std::vector<seated_party>;

party_list in_team(party_list parties, std::size_t team) {
  std::erase_if(parties, [&](const seated_party& party) { return party.team != team; });
  return parties;
}

int humans_of(const party_list& parties) {
  int humans = 0;
  for (const seated_party& party : parties) humans += party.size();
  return humans;
}

bool refuses_fill(const party_list& parties) {
  return std::ranges::any_of(parties, [](const seated_party& one) { return !one.request->fill; });
}

class backfill_audit : party_audit {
public:
  backfill_audit(const rulebook& book, const std::string& name, const lineup& running,
                 const lineup& added)
      : party_audit{book, name}, running_{running}, added_{added} {}

  std::vector<std::string> run(const std::map<ticket_serial, checked_ticket>& tickets,
                               const std::vector<earlier_match>& earlier) {
    gather_sitting(tickets);
    const party_list newcomers = gather(added_, tickets);
    expect(!newcomers.empty(), "nobody comes");
    expect(added_.region == running_.region, "the region changes");
    if (!breaches_.empty()) return breaches_;
    after_ = before_;
    for (const seated_party& one : newcomers) {
      check_ticket(one, running_.region);
      for (const seated_party& other : after_) {
        check_meeting(one, other, earlier);
        check_meeting(other, one, earlier);
      }
      after_.push_back(one);
    }
    check_agreement(newcomers);

    int spare = 0;
    for (std::size_t team = 0; team < mode_.teams.size(); ++team) {
      if (!added_.teams[team].seats.empty()) check_team(team);
      spare += spare_in(team);
    }
    check_counts(false, after_, spare);
    check_gaps();
    return breaches_;
  }

private:
  /// Makes each sitting ticket one of only those players who are still there.
  void gather_sitting(const std::map<ticket_serial, checked_ticket>& tickets) {
    lineup renumbered = running_;
    std::map<ticket_serial, std::vector<std::size_t>> staying;
    for (team_lineup& team : renumbered.teams) {
      for (seat& taken : team.seats) {
        staying[taken.ticket].push_back(taken.player);
        taken.player = static_cast<std::uint16_t>(staying[taken.ticket].size() - 1);
      }
    }
    std::set<std::string> by_player{mode_.distinct.begin(), mode_.distinct.end()};
    for (const count_rule& rule : mode_.counts) by_player.insert(rule.attribute);
    for (const auto& ticket : staying) {
      const auto keep_staying = [&](auto& list) {
        const auto whole = std::exchange(list, {});
        for (const std::size_t player : ticket.second) list.push_back(whole.at(player));
      };
      ticket_request& request = (sitting_[ticket.first] = tickets.at(ticket.first)).request;
      for (auto& [name, value] : request.attributes) {
        auto* list = std::get_if<std::vector<scalar>>(&value);
        if (list != nullptr && by_player.contains(name) && list->size() == request.players.size()) {
          keep_staying(*list);
        }
      }
      keep_staying(request.players);
    }
    before_ = gather(renumbered, sitting_);
  }

  void check_meeting(const seated_party& one, const seated_party& other,
                     const std::vector<earlier_match>& earlier) {
    check_pair(one, other);
    check_attributes(one, other);
    check_rematch(one, other, earlier);
  }

  void check_agreement(const party_list& newcomers) {
    const ticket_request before{.attributes = running_.attributes};
    const ticket_request after{.attributes = added_.attributes};
    for (const std::string& name : mode_.same) {
      expect(attribute_of(before, name) == attribute_of(after, name), "an agreed value changes");
      for (const seated_party& party : newcomers) {
        expect(party.get(name) == attribute_of(before, name), "same", &party);
      }
    }
    for (const std::string& name : mode_.overlap) {
      std::multiset<scalar> shared = values_of(attribute_of(before, name));
      for (const seated_party& party : newcomers) {
        std::erase_if(shared,
                      [&](const scalar& v) { return !values_of(party.get(name)).contains(v); });
        expect(before.attributes.contains(name) ? !shared.empty() : !party.get(name), "overlap",
               &party);
      }
      expect(shared == values_of(attribute_of(after, name)), "the agreed overlap is wrong");
    }
  }

  [[nodiscard]] int spare_in(std::size_t team) const {
    const party_list parties = in_team(after_, team);
    return refuses_fill(parties) ? 0 : mode_.teams[team].max - humans_of(parties);
  }

  /// With the bots that no human has had to replace.
  [[nodiscard]] int size_of(const party_list& all, std::size_t team) const {
    return std::min<int>(mode_.teams[team].max,
                         humans_of(in_team(all, team)) + running_.teams[team].bots);
  }

  [[nodiscard]] bool plays_short(std::size_t team) const {
    return !mode_.fill_required && refuses_fill(in_team(after_, team));
  }

  void check_team(std::size_t team) {
    const team_rules& rules = mode_.teams[team];
    const party_list parties = in_team(after_, team);
    const int size = size_of(after_, team);
    expect(added_.teams[team].name == rules.name, "a team has the wrong name");
    expect(humans_of(parties) <= rules.max, "a team is too large");
    check_counts(true, parties, spare_in(team));
    if (refuses_fill(parties)) {
      expect(parties.size() == 1 && size == humans_of(parties), "fill");
      expect(!mode_.fill_required || size >= rules.min, "a team is too small");
    }

    std::map<std::string, int> free{rules.roles.begin(), rules.roles.end()};
    for (const seat& taken : running_.teams[team].seats) --free[taken.role];
    for (const seat& taken : added_.teams[team].seats) {
      expect(rules.roles.empty() ? taken.role.empty() : --free[taken.role] >= 0, "roles");
    }

    if (size == size_of(before_, team) || plays_short(team)) return;
    expect(size % rules.multiple_of == 0, "multiple_of");
    for (std::size_t other = 0; mode_.max_size_gap && other < mode_.teams.size(); ++other) {
      team_rules renamed = mode_.teams[other];
      renamed.name = rules.name;
      if (renamed != rules || plays_short(other)) continue;
      expect(size - size_of(after_, other) <= *mode_.max_size_gap, "max_size_gap");
    }
  }

  struct gaps {
    double of_parties = 0;
    double of_means = 0;
  };

  [[nodiscard]] gaps gaps_among(const party_list& all) const {
    std::set<double> largest;
    std::set<double> means;
    for (std::size_t team = 0; team < mode_.teams.size(); ++team) {
      const party_list parties = in_team(all, team);
      if (parties.empty()) continue;
      double total = 0;
      for (const seated_party& party : parties) total += rating_of(party) * party.size();
      means.insert(total / humans_of(parties));
      largest.insert(std::ranges::max(parties, {}, &seated_party::size).size());
    }
    if (means.empty()) return {};
    return {*largest.rbegin() - *largest.begin(), *means.rbegin() - *means.begin()};
  }

  void check_gaps() {
    const gaps before = gaps_among(before_);
    const gaps after = gaps_among(after_);
    if (mode_.max_party_gap) {
      expect(after.of_parties <= std::max<double>(before.of_parties, *mode_.max_party_gap),
             "max_party_gap");
    }
    if (mode_.max_team_gap) {
      const double allowed = std::max(before.of_means, bound_at(*mode_.max_team_gap, oldest_));
      expect(after.of_means <= allowed + rounding, "max_team_gap");
    }
  }

  const lineup& running_;
  const lineup& added_;
  std::map<ticket_serial, checked_ticket> sitting_;
  party_list before_;
  party_list after_;
};

}  // namespace
}  // namespace greenroom::checking

namespace greenroom {

std::vector<std::string> broken_backfill_rules(
    const rulebook& book, const std::string& mode,
    const std::map<ticket_serial, checked_ticket>& tickets, const lineup& running,
    const lineup& added, const std::vector<earlier_match>& earlier) {
  return checking::backfill_audit{book, mode, running, added}.run(tickets, earlier);
}

}  // namespace greenroom
