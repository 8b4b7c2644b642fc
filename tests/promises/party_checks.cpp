#include "tests/promises/party_checks.hpp"

#include <algorithm>

#include "tests/promises/findings.hpp"

namespace greenroom {

breaches check_party_rules(const history& seen) {
  findings found;
  for (const party_sighting& one : seen.party_sightings) {
    const seen_party& party = one.party;
    if (party.members.empty()) continue;
    found.unless(std::ranges::count(party.members, party.leader) == 1, "party {} has no leader",
                 party.id);
    found.unless(party.members.size() <= seen.rules.front().rules.parties.max_size,
                 "party {} is overfull", party.id);
    for (const std::string& player : party.members) {
      found.unless(seen.party_entries.contains({player, party.id}) ||
                       seen.party_entries.contains({player, party.code}),
                   "{} never asked to be in party {}", player, party.id);
    }
    if (party.ticket.empty()) continue;
    found.unless(std::ranges::equal(party.members, seen.requests.at(party.ticket).players, {}, {},
                                    &player_request::id),
                 "party {} waits with a stale ticket, {}", party.id, party.ticket);
  }
  return found.list();
}

breaches check_one_party_each(const history& seen) {
  /// A version stood from the first answer that showed it to the last request that got it.
  struct spell {
    const seen_party* party = nullptr;
    moment from = moment::max();
    moment until{};
  };
  std::map<std::pair<std::string, std::uint32_t>, spell> spells;
  for (const party_sighting& one : seen.party_sightings) {
    spell& known = spells[{one.party.id, one.party.version}];
    known = {&one.party, std::min(known.from, one.answered), std::max(known.until, one.asked)};
  }
  findings found;
  for (const auto& [version, known] : spells) {
    for (const party_sighting& other : seen.party_sightings) {
      if (other.party.id == known.party->id || other.asked <= known.from ||
          other.answered >= known.until)
        continue;
      for (const std::string& player : other.party.members) {
        found.unless(std::ranges::count(known.party->members, player) == 0,
                     "{} was in parties {} and {} at once", player, known.party->id,
                     other.party.id);
      }
    }
  }
  return found.list();
}

breaches check_party_replies(const history& seen) {
  std::map<std::string, std::vector<const party_sighting*>> by_party;
  for (const party_sighting& one : seen.party_sightings) by_party[one.party.id].push_back(&one);
  findings found;
  for (const auto& [id, sightings] : by_party) {
    for (const party_sighting* one : sightings) {
      for (const party_sighting* other : sightings) {
        const seen_party& a = one->party;
        const seen_party& b = other->party;
        found.unless(a.version != b.version || a == b, "party {} had two states at version {}",
                     a.id, a.version);
        found.unless(one->answered >= other->asked || a.version <= b.version,
                     "party {} went back from version {} to {}", a.id, a.version, b.version);
        if (a.version >= b.version || b.members.empty()) continue;
        found.unless(!a.members.empty() && a.code == b.code,
                     "party {} lost its code, or came back from its end", a.id);
      }
    }
  }
  return found.list();
}

}  // namespace greenroom
