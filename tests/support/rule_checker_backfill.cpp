#include <algorithm>
#include <cmath>

#include "tests/support/party_audit.hpp"

namespace greenroom::checking {
namespace {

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
      newest_ = one.waited;  // For what it brings, a newcomer counts as the newest.
      check_ticket(one, running_.region);
      for (const seated_party& other : after_) {
        check_meeting(one, other, earlier);
        check_meeting(other, one, earlier);
      }
      after_.push_back(one);
    }
    check_agreement(newcomers);

    newest_ = std::ranges::max(newcomers, {}, &seated_party::waited).waited;
    int spare = 0;
    for (std::size_t team = 0; team < mode_.teams.size(); ++team) {
      if (!added_.teams[team].seats.empty()) check_team(team);
      spare += spare_in(team);
    }
    check_counts(nullptr, after_, spare);
    newest_ = std::ranges::min(newcomers, {}, &seated_party::waited).waited;
    check_between_teams(after_, before_);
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
    std::set<std::string> by_player;
    for (const named_rule& rule : mode_.distinct) by_player.insert(rule.attribute);
    for (const count_rule& rule : mode_.counts) by_player.insert(rule.attribute);
    for (const auto& ticket : staying) {
      const auto keep_staying = [&](auto& list) {
        const auto whole = std::exchange(list, {});
        for (const std::size_t player : ticket.second) list.push_back(whole.at(player));
      };
      ticket_request& request = (sitting_[ticket.first] = tickets.at(ticket.first)).request;
      request = with_declared(mode_, request);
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
    for (const auto& [name, lapses] : mode_.same) {
      expect(attribute_of(before, name) == attribute_of(after, name), "an agreed value changes");
      for (const seated_party& party : newcomers) {
        newest_ = party.waited;
        expect(has_lapsed(lapses) || party.get(name) == attribute_of(before, name), "same", &party);
      }
    }
    for (const shared_values_rule& rule : mode_.overlap) {
      party_list bound = newcomers;
      std::erase_if(bound, [&](const seated_party& party) {
        newest_ = party.waited;
        return has_lapsed(rule.lapses);
      });
      if (bound.empty()) continue;
      newest_ = bound.front().waited;
      const std::optional<attribute> agreed = attribute_of(before, rule.attribute);
      for (const seated_party& party : bound)
        expect(agreed || !party.get(rule.attribute), "overlap", &party);
      bound.insert(bound.end(), before_.begin(), before_.end());
      check_overlap(rule, bound, agreed);
      if (rule.lapses) continue;
      expect(std::ranges::equal(shared_by(newcomers, rule.attribute, agreed),
                                values_of(attribute_of(after, rule.attribute))),
             "the agreed overlap is wrong");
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
    check_counts(&rules, parties, spare_in(team));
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
      if (!are_of_a_kind(rules, mode_.teams[other]) || plays_short(other)) continue;
      expect(size - size_of(after_, other) <= bound_now(*mode_.max_size_gap, oldest_),
             "max_size_gap");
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
