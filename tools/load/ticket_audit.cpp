#include "tools/load/ticket_audit.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "messages/envelope.hpp"

namespace greenroom {

std::string ticket_audit::next_id() {
  entries_.emplace_back();
  return prefix_ + std::to_string(counts_.sent++);
}

std::optional<std::size_t> ticket_audit::number_in(std::string_view id) const {
  if (!id.starts_with(prefix_)) return std::nullopt;
  std::size_t number = entries_.size();
  std::from_chars(id.data() + prefix_.size(), id.data() + id.size(), number);
  return number < entries_.size() ? std::optional{number} : std::nullopt;
}

ticket_audit::entry* ticket_audit::find(std::string_view id) {
  const std::optional<std::size_t> number = number_in(id);
  return number ? &entries_[*number] : nullptr;
}

bool ticket_audit::saw(const client::ticket& ticket) {
  entry* subject = find(ticket.id);
  if (subject == nullptr) return false;
  if (!std::exchange(subject->acknowledged, true)) ++counts_.acknowledged;
  if (!has_ended(ticket.state)) return false;

  const bool is_news = !has_ended(subject->end);
  if (is_news) {
    subject->end = ticket.state;
    ++(ticket.state == client::ticket_state::matched     ? counts_.matched
       : ticket.state == client::ticket_state::cancelled ? counts_.cancelled
                                                         : counts_.expired);
  }
  if (ticket.state == client::ticket_state::matched && ticket.match)
    note_match(*ticket.match, *subject);
  const bool played_unmatched =
      subject->match != 0 && subject->end != client::ticket_state::matched;
  if (subject->end != ticket.state || played_unmatched) accuse(*subject);
  return is_news;
}

void ticket_audit::note_match(const client::match& match, entry& subject) {
  const std::uint64_t hash = checksum(match.id) | 1;
  place(subject, hash);
  players_.clear();
  for (const client::team& team : match.teams) {
    for (const client::seat& player : team.players) {
      entry* listed = find(player.ticket_id);
      if (listed != nullptr) place(*listed, hash);
      if (std::ranges::find(players_, player.id) != players_.end()) {
        accuse(listed != nullptr ? *listed : subject);
      }
      players_.push_back(player.id);
    }
  }
}

void ticket_audit::place(entry& ticket, std::uint64_t match) {
  if (ticket.match == 0) ticket.match = match;
  const bool ended_otherwise = has_ended(ticket.end) && ticket.end != client::ticket_state::matched;
  if (ticket.match != match || ended_otherwise) accuse(ticket);
}

void ticket_audit::accuse(entry& ticket) {
  if (!std::exchange(ticket.double_booked, true)) ++counts_.double_booked;
}

std::optional<std::size_t> ticket_audit::completed_by(const client::match& match) const {
  std::optional<std::size_t> last;
  for (const client::team& team : match.teams) {
    for (const client::seat& player : team.players) {
      const std::optional<std::size_t> number = number_in(player.ticket_id);
      if (!number || !has_ended(entries_[*number].end)) return std::nullopt;
      last = std::max(last, number);
    }
  }
  return last;
}

std::vector<std::string> ticket_audit::unfinished_ids() const {
  std::vector<std::string> ids;
  for (std::size_t number = 0; number < entries_.size(); ++number) {
    const entry& ticket = entries_[number];
    if (ticket.acknowledged && !has_ended(ticket.end)) {
      ids.push_back(prefix_ + std::to_string(number));
    }
  }
  return ids;
}

}  // namespace greenroom
