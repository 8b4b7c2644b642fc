#include "node/api/view_writers.hpp"

#include <array>

namespace greenroom {
namespace {

void add_fields(record_writer& out, const hall_view& hall) {
  out.add("id", to_string(hall.id));
  out.add("version", hall.version);
  out.add("mode", hall.mode);
  if (!hall.code.empty()) {
    out.add("code", hall.code);
    out.add("master", hall.master);
    out.add("round", hall.round);
  }
  out.add_records("members", hall.members, [](record_writer& each, const auto& member) {
    each.add("id", member.id);
    each.add_unless_empty("idol", member.idol);
    each.add("state", std::string_view{member.playing ? "playing" : "present"});
  });
}

void add_fields(record_writer& out, const end_reason& reason) {
  out.add("code", reason.code);
  out.add("message", reason.message);
}

void add_fields(record_writer& out, const ticket_view& ticket);

template <class View>
void add_object(record_writer& out, std::string_view name, const View& view) {
  record_writer nested{out.key(name)};
  add_fields(nested, view);
}

template <class Pointer>
void add_object_or_null(record_writer& out, std::string_view name, const Pointer& view) {
  view ? add_object(out, name, *view) : out.add(name, nullptr);
}

void add_fields(record_writer& out, const ticket_view& ticket) {
  out.add("id", ticket.body.names().ticket);
  out.add("state", to_string(ticket.state));
  out.add("version", ticket.version);
  out.add("waited", ticket.waited);
  if (ticket.hall) add_object(out, "hall", *ticket.hall);
  if (ticket.match) add_object(out, "match", *ticket.match);
  if (ticket.reason) add_object(out, "reason", *ticket.reason);
}

void add_fields(record_writer& out, const player_view& player) {
  out.add("id", player.id);
  add_object_or_null(out, "ticket", player.ticket);
  add_object_or_null(out, "last_match", player.last_match);
  out.key("ratings").map_of(0);
  out.add("cooldown", nullptr);
}

void add_fields(record_writer& out, const explain_view& explained) {
  add_object(out, "ticket", explained.ticket);
  out.add_records("queues", explained.queues, [](record_writer& each, const explanation& queue) {
    each.add("mode", queue.mode);
    each.add("region", queue.region);
    each.add("candidates", queue.candidates);
    each.add("turned_away", queue.turned_away);
    each.add("window", queue.window);
    each.add("widens_in", queue.widens_in);
    each.add("expected_wait", queue.expected_wait);
    each.add("summary", queue.summary);
  });
}

void add_fields(record_writer& out, const cluster_view& cluster) {
  out.add("sequencer", cluster.sequencer);
  out.add_records("nodes", cluster.nodes, [](record_writer& each, const auto& node) {
    each.add("name", node.name);
    each.add("address", node.address);
    each.add("draining", node.draining);
  });
  out.add_records("queues", cluster.queues, [](record_writer& each, const auto& queue) {
    each.add("mode", queue.mode);
    each.add("region", queue.region);
    each.add("node", queue.node);
    each.add("waiting", queue.waiting);
  });
  out.add("position", cluster.position);
  out.add("counts", cluster.counts);
}

void add_fields(record_writer& out, const error_view& error) {
  out.add("error", to_string(error.why));
  out.add("message", error.message);
  out.add("details", error.details);
}

void add_fields(record_writer&, nothing_view) {}

}  // namespace

void add_fields(record_writer& out, const match_view& match) {
  constexpr std::array<std::string_view, 3> states{"forming", "playing", "closed"};
  out.add("id", to_string(match.id));
  out.add("state", states.at(number_of(match.state)));
  out.add("version", match.version);
  out.add("mode", match.mode);
  out.add("region", match.players->region);
  out.add("attributes", match.players->attributes);

  // A party's seats are together, so each ticket is unpacked once.
  std::optional<ticket_serial> unpacked;
  ticket_request ticket;
  const auto add_seat = [&](record_writer& each, const seat& taken) {
    if (unpacked != taken.ticket) ticket = match.tickets.at(taken.ticket).unpack();
    unpacked = taken.ticket;
    const player_request& player = ticket.players.at(taken.player);
    each.add("id", player.id);
    each.add("ticket_id", ticket.id);
    each.add("rating", taken.rating);
    each.add_unless_empty("role", taken.role);
    each.add_unless_empty("idol", taken.idol);
    if (!player.data.empty()) each.add("data", packed_value{player.data});
  };
  out.add_records("teams", match.players->teams, [&](record_writer& each, const team_lineup& team) {
    each.add("name", team.name);
    each.add("bots", team.bots);
    each.add_records("players", team.seats, add_seat);
  });
}

void add_fields(record_writer& out, const health_view& health) {
  out.add("ready", health.ready);
  out.add("draining", health.draining);
  out.add("drained", health.drained);
  out.add_unless_empty("message", health.message);
}

void write_view(writer& out, const client_view& view) {
  record_writer fields{out};
  std::visit([&](const auto& held) { add_fields(fields, held); }, view);
}

}  // namespace greenroom
