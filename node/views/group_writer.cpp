#include "node/views/group_writer.hpp"

namespace greenroom {
namespace {

/// What nobody has set is an empty object.
void add_shared_value(record_writer& out, std::string_view name, const shared_bytes& value) {
  value.size() == 0 ? out.key(name).map_of(0) : out.add(name, packed_value{value.view()});
}

void add_party_member(record_writer& out, const party_member& member, const viewer& reader) {
  const player_request player = member.profile.player();
  out.add("id", member.id);
  out.add("state", to_string(member.state()));
  out.add("ready", member.ready);
  out.add("roles", player.roles);
  out.add_unless_empty("idols", player.idols);
  add_shared_value(out, "data", member.data);
  if (!reader.player.empty() && reader.player != member.id) return;
  out.add("rating", player.rating);
  out.add_unless_empty("ratings", player.ratings);
  out.add_unless_empty("latency", player.latency);
  out.add_unless_empty("attributes", player.attributes);
}

}  // namespace

void add_fields(record_writer& out, const hall_view& hall, const viewer& reader) {
  out.add("id", to_string(hall.id));
  out.add("version", hall.version);
  out.add("mode", hall.mode);
  if (!reader.player.empty() &&
      std::ranges::count(hall.members, reader.player, &hall_view::member::id) == 0) {
    return out.key("members").list_of(0);
  }
  if (!hall.code.empty()) {
    out.add("code", hall.code);
    out.add("master", hall.master);
    out.add("round", hall.round);
    out.add("locked", hall.locked);
    if (hall.settings.size() > 0) add_shared_value(out, "settings", hall.settings);
  }
  out.add_records("members", hall.members, [](record_writer& each, const auto& member) {
    each.add("id", member.id);
    each.add_unless_empty("idol", member.idol);
    each.add("state", to_string(member.state));
    each.add("ready", member.ready);
    each.add("team", member.team);
    if (member.data.size() > 0) add_shared_value(each, "data", member.data);
  });
}

void add_fields(record_writer& out, const party_view& party, const viewer& reader) {
  out.add("id", party.id);
  out.add("version", party.version);
  if (party.members.empty() ||
      (!reader.player.empty() && find_member(party.members, reader.player) == nullptr)) {
    return out.key("members").list_of(0);
  }
  out.add("code", party.code);
  out.add("leader", party.leader);
  if (party.is_queued()) out.add("ticket_id", party.last_ticket_id);
  out.add_unless_empty("last_ticket_id", party.last_ticket_id);
  out.add_records("members", party.members, [&](record_writer& each, const party_member& member) {
    add_party_member(each, member, reader);
  });
}

}  // namespace greenroom
