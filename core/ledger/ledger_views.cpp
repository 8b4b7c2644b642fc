#include <algorithm>

#include "core/ledger/ledger.hpp"

namespace greenroom {

queue_assignment ledger::assignment(queue_id queue) const {
  const placed_queue& placed = nodes().queue(queue);
  return {queue, placed.epoch, placed.name, rules()};
}

cluster_time ledger::next_deadline() const {
  return deadlines_.empty() ? never : deadlines_.begin()->at;
}

std::optional<ticket_serial> ledger::find_ticket(std::string_view id) const {
  const ticket_serial known = holder_of(id);
  if (known == ticket_serial{} || state_.tickets.at(known).state == ticket_state::barred) {
    return std::nullopt;
  }
  return known;
}

ticket_view ledger::view(ticket_serial serial, std::shared_ptr<const match_view> match) const {
  const ticket_record& ticket = state_.tickets.at(serial);
  ticket_view seen{.serial = serial,
                   .body = ticket.body,
                   .state = ticket.state,
                   .version = ticket.version,
                   .waited = (has_ended(ticket.state) ? ticket.ends : now()) - ticket.created,
                   .leased = state_.leases.find(serial) != nullptr,
                   .reason = ticket.reason,
                   .hall = ticket.state == ticket_state::seated ? view(ticket.hall) : nullptr};
  if (ticket.match == match_id{} || ticket.reason) return seen;

  const match_record& claim = state_.matches.at(ticket.match);
  seen.match = match ? std::move(match) : view(claim.offered_as(ticket.match));
  if (claim.fills != match_id{}) {
    // To those whom it has not yet taken, a match is still forming, and has no address.
    auto offered = std::make_shared<match_view>(*seen.match);
    offered->state = match_state::forming;
    offered->server = nullptr;
    seen.match = std::move(offered);
  }
  if (const check_record* check = state_.checks.find(ticket.match)) {
    const auto accepted = std::count(check->accepted.begin(), check->accepted.end(), true);
    seen.ready = {std::max(claim.due - now(), duration::zero()),
                  static_cast<std::uint32_t>(accepted),
                  static_cast<std::uint32_t>(check->accepted.size())};
  }
  return seen;
}

std::shared_ptr<const match_view> ledger::view(match_id id) const {
  const match_record* match = state_.matches.find(id);
  if (match == nullptr || match->fills != match_id{}) return nullptr;
  auto seen = std::make_shared<match_view>(match_view{.id = id,
                                                      .state = match->state,
                                                      .version = match->version,
                                                      .mode = nodes().queue(match->queue).name.mode,
                                                      .players = match->players,
                                                      .server = match->server,
                                                      .ending = match->ending});
  if (const backfill_record* backfill = state_.backfills.find(id)) seen->backfill = backfill->open;
  for (const ticket_serial serial : match->players->tickets()) {
    seen->tickets.emplace_back(serial, state_.tickets.at(serial).body);
  }
  std::ranges::sort(seen->tickets, {}, &std::pair<ticket_serial, ticket_body>::first);
  return seen;
}

std::shared_ptr<const hall_view> ledger::view(hall_id id) const {
  const hall_record* hall = state_.halls.find(id);
  if (hall == nullptr) return nullptr;
  auto seen = std::make_shared<hall_view>(
      hall_view{.id = id, .version = hall->version, .mode = nodes().queue(hall->queue).name.mode});
  for (const hall_member& member : hall->members) {
    seen->members.push_back({member.id, member.idol, member.is_playing()});
  }
  if (hall->room && !hall->has_ended()) {
    seen->code = hall->room->code;
    seen->master = hall->master();
    seen->round = hall->room->round;
  }
  return seen;
}

player_view ledger::view_player(const std::string& id) const {
  player_view seen{.id = id, .cooldown = cooldown_of(id)};
  const auto [live, matched] = named_.of_player(state_.tickets, id);
  if (live != ticket_serial{}) seen.ticket = view(live);
  if (matched != ticket_serial{}) seen.last_match = view(state_.tickets.at(matched).match);
  if (const auto rated = ratings_of_.find(id); rated != ratings_of_.end()) {
    for (const rating_id each : rated->second) {
      const rating_record& kept = state_.ratings.at(each);
      seen.ratings.emplace(kept.mode, kept.is);
    }
  }
  return seen;
}

const absl::btree_set<ticket_serial>& ledger::tickets_in(queue_id queue) const {
  static const absl::btree_set<ticket_serial> none;
  const auto found = tickets_in_.find(queue);
  return found == tickets_in_.end() ? none : found->second;
}

cluster_view ledger::view_cluster() const {
  const auto name_of = [](const cluster_member* member) {
    return member != nullptr ? member->node.name : std::string{};
  };
  cluster_view seen{.sequencer = name_of(nodes().sequencer()),
                    .position = mark().position,
                    .format = state_.format,
                    .journal = state_.journal.space,
                    .journal_is_full = is_journal_full()};
  for (const cluster_member& member : nodes().members()) {
    seen.nodes.push_back(
        {member.node.name, member.node.address, member.node.draining, member.node.newest_format});
  }
  for (const auto& [name, id] : state_.rules->queues) {
    seen.queues.push_back({name.mode, name.region, name_of(nodes().find(nodes().queue(id).owner)),
                           tickets_in(id).size(), is_short_of_servers(id)});
  }
  seen.counts = {{"tickets", state_.tickets.size()},
                 {"ticket_ids", named_.ids()},
                 {"ticket_bytes", named_.body_bytes()},
                 {"players", named_.players()},
                 {"leases", state_.leases.size()},
                 {"matches", state_.matches.size()},
                 {"ready_checks", state_.checks.size()},
                 {"awaiting_server", awaiting_server_.size()},
                 {"backfills", state_.backfills.size()},
                 {"cooldowns", state_.cooldowns.size()},
                 {"events", state_.events.size()},
                 {"meetings", state_.meetings.size()},
                 {"players_met", meetings_of_.size()},
                 {"deadlines", deadlines_.size()},
                 {"halls", state_.halls.size()},
                 {"open_halls", open_halls_},
                 {"codes", codes_.size()},
                 {"private_halls", private_halls_.size()},
                 {"kept_seats", kept_seats_.size()},
                 {"wrong_codes", state_.guesses.size()},
                 {"short_codes_tried", guesses_at_.size()},
                 {"guessers", guesses_of_.size()}};
  return seen;
}

ticket_waiting ledger::waiting_event(ticket_serial serial) const {
  const ticket_record& ticket = state_.tickets.at(serial);
  ticket_waiting event{serial, ticket.body, ticket.created, ticket.ends};
  if (!ticket.queues.empty()) event.first_queue = ticket.queues.front();
  for (const queue_id queue : ticket.queues) add_kept_ratings(event, queue);
  if (meetings_of_.empty()) return event;
  for (const std::string_view player : ticket.body.names().players) {
    if (const auto past = meetings_of_.find(player); past != meetings_of_.end()) {
      event.met.insert(event.met.end(), past->second.begin(), past->second.end());
    }
  }
  return event;
}

std::optional<queue_event> ledger::introduction(queue_id queue, ticket_serial serial) const {
  const ticket_record& ticket = state_.tickets.at(serial);
  if (std::ranges::count(ticket.queues, queue) == 0) return std::nullopt;
  if (ticket.hall != hall_id{}) return hall_event(ticket.hall, queue);
  if (ticket.state == ticket_state::waiting) return waiting_event(serial);
  return std::nullopt;
}

}  // namespace greenroom
