// The views that history is written from.

#include <algorithm>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include "core/ledger/ledger_views.hpp"
#include "messages/envelope.hpp"

namespace greenroom {
namespace {

constexpr std::size_t most_events_in_a_page = 8192;
constexpr std::size_t most_bytes_in_a_page = std::size_t{8} << 20;

/// Gathers, each once, the tickets and matches that a page's events are about.
class page_subjects {
public:
  explicit page_subjects(const ledger_data& db) : db_{db} {}

  void add(const event_view& event) {
    bytes += sizeof(event_view);
    if (event.serial != ticket_serial{}) return add_ticket(event.serial);
    // A match can be voided after the ledger has forgotten it.
    if (event.kind == event_kind::server_unused || db_.matches.find(event.about) == nullptr) return;
    add_match(event.about);
    if (event.kind != event_kind::player_left) return;
    for (const departure& gone : db_.matches.at(event.about).departed) {
      if (db_.tickets.player_in(gone.was) == event.player) add_ticket(gone.was.ticket);
    }
  }

  absl::btree_set<ticket_serial> tickets;
  absl::btree_set<match_id> matches;
  std::size_t bytes = 0;

private:
  void note_ticket(ticket_serial serial) {
    if (tickets.insert(serial).second)
      bytes += sizeof(ticket_view) + db_.tickets.at(serial).body.size();
  }

  void add_ticket(ticket_serial serial) {
    note_ticket(serial);
    const ticket_record& ticket = db_.tickets.at(serial);
    if (ticket.state == ticket_state::matched) add_match(ticket.match);
  }

  void add_match(match_id id) {
    if (!matches.insert(id).second) return;
    const match_record& match = db_.matches.at(id);
    bytes += sizeof(match_view) + match.players->settings.size() +
             (match.ending ? match.ending->result.data.size() : 0);
    match.players->for_each_place(
        [this](const seat& taken, std::size_t /*team*/) { note_ticket(taken.ticket); });
    // A match may have thousands of leavers, so they are written together only once.
    if (!match.ending) return;
    for (const departure& gone : match.departed) note_ticket(gone.was.ticket);
  }

  const ledger_data& db_;
};

}  // namespace

history_page ledger_views::page_for_history(event_id after) const {
  history_page page{.after = cursor_at(after), .date = date()};
  page.events.reserve(
      std::min<std::size_t>(number_of(last_event()) - number_of(after), most_events_in_a_page));
  page_subjects subjects{db_};
  while (after < last_event() && page.events.size() < most_events_in_a_page &&
         subjects.bytes < most_bytes_in_a_page) {
    subjects.add(page.events.emplace_back(view(next_id(after))));
  }
  page.bytes = subjects.bytes;

  absl::btree_map<match_id, std::shared_ptr<const match_view>> views;
  page.matches.reserve(subjects.matches.size());
  for (const match_id id : subjects.matches) {
    history_match& match = page.matches.emplace_back(history_match{view(id)});
    if (!match.view->has_result()) match.erased = db_.matches.at(id).erased;
    for (const departure& gone : db_.matches.at(id).departed) {
      if (subjects.tickets.contains(gone.was.ticket)) match.departed.push_back(gone);
    }
    if (!match.departed.empty()) {
      auto with_leavers = std::make_shared<match_view>(*match.view);
      for (const departure& gone : match.departed)
        with_leavers->tickets.emplace_back(gone.was.ticket, db_.tickets.at(gone.was.ticket).body);
      std::ranges::sort(with_leavers->tickets, {}, &std::pair<ticket_serial, ticket_body>::first);
      match.view = std::move(with_leavers);
    }
    views.emplace(id, match.view);
  }
  page.tickets.reserve(subjects.tickets.size());
  for (const ticket_serial serial : subjects.tickets) {
    const ticket_record& ticket = db_.tickets.at(serial);
    page.tickets.push_back(
        {.serial = serial,
         .body = ticket.body,
         .state = ticket.state,
         .version = ticket.version,
         .waited = (has_ended(ticket.state) ? ticket.ends : now()) - ticket.created,
         .reason = ticket.reason,
         .match = ticket.state == ticket_state::matched ? views.at(ticket.match) : nullptr,
         .date = db_.date_of(ticket.date, ticket.created)});
  }
  return page;
}

feed_outline ledger_views::outline_feed() const {
  // The seed is a long secret, which a checksum does not give away. Zero is no cluster's.
  return {checksum(db_.key_seed) | 1, cursor_at(feed_start()),
          db_.events.rows().terms.ends_within(feed_start(), last_event())};
}

std::vector<player_erasure> ledger_views::erasures_after(event_id after, std::size_t most) const {
  std::vector<player_erasure> found;
  const auto& rows = db_.erasures.rows();
  for (auto id = rows.after(after); id && found.size() < most; id = rows.after(*id)) {
    found.push_back({rows.at(*id).player, *id, rows.at(*id).last_ticket});
  }
  return found;
}

}  // namespace greenroom
