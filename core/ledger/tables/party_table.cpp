#include "core/ledger/tables/party_table.hpp"

namespace greenroom {
namespace {

party_serial party_named(const by_name<party_serial>& index, std::string_view name) {
  const auto found = index.empty() ? index.end() : index.find(name);
  return found == index.end() ? party_serial{} : found->second;
}

}  // namespace

party_table::party_table(stored rows) : basic_table{std::move(rows)} {
  for (auto serial = rows_.after({}); serial; serial = rows_.after(*serial)) {
    party_record& party = edit(*serial);
    party.counted_bytes = 0;
    recount(party);
    by_id_.emplace(party.id, *serial);
    if (party.has_ended()) continue;
    open_.insert(*serial);
    by_code_.emplace(party.code, *serial);
    for (const party_member& member : party.members) by_player_.emplace(member.id, *serial);
  }
}

party_serial party_table::with_id(std::string_view id) const {
  return party_named(by_id_, id);
}

party_serial party_table::with_code(std::string_view code) const {
  return party_named(by_code_, code);
}

party_serial party_table::of_player(std::string_view player) const {
  return party_named(by_player_, player);
}

party_serial party_table::add(party_record party) {
  const party_serial serial = next_id(rows_.last);
  by_id_.emplace(party.id, serial);
  by_code_.emplace(party.code, serial);
  open_.insert(serial);
  rows_.insert(serial, std::move(party));
  return serial;
}

party_member& party_table::add_member(party_serial serial, party_member member) {
  invariant(by_player_.emplace(member.id, serial).second, "a player is in one party");
  return edit(serial).members.emplace_back(std::move(member));
}

void party_table::remove_member(party_serial serial, std::string_view player) {
  const auto listed = by_player_.extract(by_player_.find(player));
  std::erase_if(edit(serial).members,
                [&](const party_member& member) { return member.id == listed.key(); });
}

void party_table::settle(party_serial serial, cluster_time due) {
  party_record& party = edit(serial);
  if (party.has_ended() && open_.erase(serial) > 0) {
    by_code_.erase(party.code);
    party.members.shrink_to_fit();
    party.barred = std::vector<std::string>{};
  }
  recount(party);
  set_due(serial, party, due);
}

void party_table::erase(party_serial serial) {
  by_id_.erase(at(serial).id);
  basic_table::erase(serial);
}

void party_table::recount(party_record& party) {
  bytes_ -= std::exchange(party.counted_bytes, 0);
  for (const party_member& member : party.members) {
    party.counted_bytes += member.profile.packed.size() + member.data.size();
  }
  for (const std::string& player : party.barred) party.counted_bytes += player.size();
  bytes_ += party.counted_bytes;
}

void party_table::count(table_counts& counts) const {
  counts.insert({{"parties", size()},
                 {"open_parties", open_.size()},
                 {"party_members", by_player_.size()},
                 {"party_bytes", bytes_}});
}

}  // namespace greenroom
