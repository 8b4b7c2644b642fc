// The ledger checks a hall's ruling, and records it. It knows nothing of why the hall so ruled.
#include "core/ledger/commands/hall_requests.hpp"

#include <set>

#include "core/halls/teams.hpp"
#include "core/ledger/groups.hpp"

namespace greenroom {
namespace {

/// A request that the ledger has taken out of its table, and the hall's ruling on it.
struct ruled_request {
  hall_id hall{};
  queue_id queue{};
  const mode_rules& mode;
  const hall_ruling& ruling;
};

/// The members as they would be with these players in the ruling's seats.
std::vector<hall_member> with_ruled_seats(const ledger_data& db, const ruled_request& ruled,
                                          std::span<const std::string_view> players) {
  std::vector<hall_member> members;
  if (const hall_record* hall = db.halls.find(ruled.hall)) {
    for (const hall_member& member : hall->members) {
      if (std::ranges::count(players, member.id) > 0) continue;
      members.push_back({{}, member.idol, {}, {}, member.team});
    }
  }
  for (const ruled_seat& given : ruled.ruling.seats)
    members.push_back({{}, given.idol, {}, {}, given.team});
  return members;
}

std::optional<refusal> check_ruled_seats(const ledger_data& db, const ruled_request& ruled,
                                         std::span<const std::string_view> players) {
  if (ruled.ruling.seats.size() != players.size()) return refusal::invalid_request;
  return check_seats(with_ruled_seats(db, ruled, players), ruled.mode);
}

outcome carry_out(ledger_data& db, const ruled_request& ruled, const create_ticket& asked) {
  if (const auto why = check_ruled_seats(db, ruled, asked.body.names().players))
    return refuse(*why);
  if (db.halls.find(ruled.hall) == nullptr) {
    private_room room{{.code = draw_code(db, asked.entry->entropy, ruled.mode.hall.code_length)}};
    if (asked.party)
      room.leader =
          leader_of(db.parties.at(asked.party->party), db.parties.at(asked.party->party).members)
              .id;
    db.halls.add(ruled.hall, {.queue = ruled.queue, .room = std::move(room)});
  }
  return seat_in_private_hall(db, ruled.hall, asked, ruled.ruling);
}

/// Whether all who are in the round are present, with the idols and in the teams that they have.
bool is_round_of(const ledger_data& db, const ruled_request& ruled) {
  const lineup& round = ruled.ruling.round;
  const auto sits_here = [&](ticket_serial serial) {
    const ticket_record* ticket = db.tickets.find(serial);
    return ticket != nullptr && ticket->hall == ruled.hall;
  };
  if (!std::ranges::all_of(round.tickets(), sits_here) || !is_sound_lineup(db, round) ||
      round.teams.size() != ruled.mode.teams.size() || round.seats().empty()) {
    return false;
  }
  bool agrees = true;
  round.for_each_place([&](const seat& taken, std::size_t team) {
    const hall_member& member = *db.halls.at(ruled.hall).find(db.tickets.player_in(taken));
    agrees = agrees && member.is_present() && member.idol == taken.idol &&
             team_index(ruled.mode, member.team) == team;
  });
  return agrees;
}

outcome carry_out(ledger_data& db, const ruled_request& ruled, const start_round& asked) {
  if (!is_round_of(db, ruled)) return refuse(refusal::invalid_request);
  return begin_round(db, ruled.hall, asked.player, ruled.ruling.round);
}

outcome carry_out(ledger_data& db, const ruled_request& ruled, const change_hall_member& asked) {
  const std::string_view player = asked.player;
  if (const auto why = check_ruled_seats(db, ruled, {&player, 1})) return refuse(*why);
  hall_record& hall = db.halls.edit(ruled.hall);
  hall_member& member = *find_member(hall.members, player);
  const ruled_seat& given = ruled.ruling.seats.front();
  const bool lists_anew = !hall.room && asked.idols;
  const auto shown = [&] {
    return std::tuple{member.idol, member.team, member.ready, member.data};
  };
  const auto before = shown();
  member.idol = given.idol;
  member.team = given.team;
  member.ready = asked.ready.value_or(member.ready);
  member.data = asked.data.value_or(member.data);
  if (lists_anew) {
    db.idol_choices.choose(member.ticket, db.tickets.at(member.ticket).body, player,
                           ruled.ruling.idols);
  }
  if (lists_anew || shown() != before) {
    if (hall.room) hall.room->active = db.now();
    announce(db, ruled.hall);
  }
  return {.subject = ruled.hall};
}

}  // namespace

std::optional<refusal> check_seats(const std::vector<hall_member>& members,
                                   const mode_rules& mode) {
  std::vector<int> free = seats_by_team(mode);
  std::set<std::string_view> idols;
  for (const hall_member& member : members) {
    const std::optional<std::size_t> team = team_index(mode, member.team);
    if (!team) return refusal::invalid_request;
    if (--free[*team] < 0) return refusal::team_full;
    if (!member.idol.empty() && !idols.insert(member.idol).second) return refusal::idol_taken;
  }
  return std::nullopt;
}

void report_decision(ledger_data& db, hall_request_id id, hall_request_record request,
                     const outcome& result, std::optional<hall_objection> objection) {
  command asked = std::visit([](auto& held) -> command { return std::move(held); }, request.asked);
  db.add_to_digest(result.refused ? 1 : 0);
  db.changes.decided.push_back(
      {id, request.sender, std::move(asked), result, std::move(objection)});
}

std::optional<outcome> early_answer(const ledger_data& db, const change_hall_member& asked) {
  const hall_record* hall = db.halls.find(asked.hall);
  if (hall == nullptr || hall->has_ended()) return refuse(refusal::unknown_hall);
  const hall_member* member = hall->find(asked.player);
  if (member == nullptr) return refuse(refusal::not_a_member, asked.hall);
  if (member->has_ticket() && db.tickets.at(member->ticket).match != match_id{}) {
    return refuse(refusal::too_late, asked.hall);
  }
  return std::nullopt;
}

outcome run(ledger_data& db, const change_hall_member& asked) {
  if (const std::optional<outcome> known = early_answer(db, asked)) return *known;
  return pass_to_hall(db, asked.hall, db.halls.at(asked.hall).queue, asked);
}

outcome run(ledger_data& db, const rule_on_request& asked) {
  if (!db.nodes.is_current(asked.queue, asked.epoch)) return refuse(refusal::stale_epoch);
  const hall_request_record* waiting = db.hall_requests.find(asked.request);
  if (waiting == nullptr || waiting->queue != asked.queue) return refuse(refusal::stale_hall);
  const hall_id id = waiting->hall;
  const auto version_now = [&] {
    const hall_record* hall = db.halls.find(id);
    return hall == nullptr ? 0 : hall->version;
  };
  const mode_rules* mode = db.hall_mode_of(asked.queue);
  if (mode == nullptr || db.hall_requests.first_for(id) != asked.request ||
      version_now() != asked.version) {
    return refuse(refusal::stale_hall);
  }

  hall_request_record request = db.hall_requests.take(asked.request);
  outcome own;
  std::optional<outcome> known = answer_without_hall(db, request.asked);
  if (const auto* creation = std::get_if<create_ticket>(&request.asked);
      creation != nullptr && !known) {
    if (const outcome verdict = check_way_into(db, *creation, asked.queue); verdict.refused)
      known = verdict;
  }
  if (known) {
    report_decision(db, asked.request, std::move(request), *known);
  } else if (const std::optional<hall_objection>& objection = asked.ruling.objection) {
    report_decision(db, asked.request, std::move(request), refuse(objection->why, id), objection);
  } else {
    const ruled_request ruled{id, asked.queue, *mode, asked.ruling};
    own = std::visit([&](const auto& held) { return carry_out(db, ruled, held); }, request.asked);
    report_decision(db, asked.request, std::move(request), own);
  }
  // A hall that has changed has been told of its next request already.
  if (version_now() == asked.version)
    db.changes.events.push_back({asked.queue, hall_event(db, id, asked.queue)});
  return {.refused = own.refused};
}

outcome pass_to_hall(ledger_data& db, hall_id id, queue_id queue, hall_command asked) {
  const std::size_t ahead = db.hall_requests.count_for(id);
  if (ahead >= hall_request_table::most_for_a_hall) return refuse(refusal::overloaded, id);
  const hall_request_id request =
      db.hall_requests.add({id, queue, db.sender, std::move(asked)}, db.now());
  db.add_to_digest(number_of(request));
  if (ahead == 0) db.changes.events.push_back({queue, hall_event(db, id, queue)});
  return {.subject = request};
}

}  // namespace greenroom
