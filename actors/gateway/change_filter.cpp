#include "actors/gateway/change_filter.hpp"

#include <algorithm>

namespace greenroom {

void change_filter::note_answers(const ledger_news& news) {
  for (const write_answer& done : news.writes) note(done.view);
  for (const write_answer& done : news.decided) note(done.view);
  for (const client_view& seen : news.reads) note(seen);
}

void change_filter::note(const client_view& answer) {
  if (const auto* ticket = std::get_if<ticket_view>(&answer)) return note(*ticket);
  const auto* player = std::get_if<player_view>(&answer);
  if (player != nullptr && player->ticket) note(*player->ticket);
}

void change_filter::note(const ticket_view& ticket) {
  if (!has_ended(ticket.state)) shown_.insert(shown_.end(), ticket.serial);
}

void change_filter::forget_answers() {
  shown_.clear();
  checks_.clear();
}

void change_filter::view(const ledger_views& copy, const ledger_changes& changes,
                         std::vector<client_view>& views) {
  absl::btree_set<ticket_serial> owed;
  std::erase_if(checks_, [&](const auto& entry) {
    const bool is_over = entry.second.until <= copy.now();
    if (is_over) owed.insert(entry.second.changed.begin(), entry.second.changed.end());
    return is_over;
  });
  std::vector<ticket_serial> serials;
  serials.reserve(changes.tickets.size() + owed.size());
  std::ranges::set_union(changes.tickets, owed, std::back_inserter(serials));

  match_views matches;
  std::map<match_id, paused_check> begun;
  for (const ticket_serial serial : serials) {
    const std::optional<ticket_standing> ticket = copy.standing_of(serial);
    if (!ticket) continue;
    const bool was_shown =
        has_ended(ticket->state) ? shown_.erase(serial) > 0 : shown_.contains(serial);
    if (!was_shown && !followed_.players && ticket->party == party_serial{}) continue;
    if (const auto check = checks_.find(ticket->match);
        check != checks_.end() && ticket->state == ticket_state::accepting) {
      check->second.changed.insert(serial);
      continue;
    }
    if (views.empty()) views.reserve(serials.size());
    const auto& seen = std::get<ticket_view>(views.emplace_back(copy.view(serial, &matches)));
    if (!was_shown) note(seen);
    if (seen.ready && seen.ready->needed > most_in_a_small_check)
      begun[ticket->match].until = copy.now() + seen.ready->needed * pause_for_a_player;
  }
  checks_.merge(begun);

  for (const match_id id : changes.matches) {
    if (!followed_.matches) break;
    if (const auto& match = copy.view(id, matches)) views.emplace_back(*match);
  }
  for (const hall_id id : changes.halls) views.emplace_back(*copy.view(id));
  for (const party_serial serial : changes.parties) views.emplace_back(*copy.view(serial));
}

}  // namespace greenroom
