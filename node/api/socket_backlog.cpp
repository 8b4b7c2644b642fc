#include "node/api/socket_backlog.hpp"

#include <optional>

#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

std::optional<std::uint64_t> id_shown_by(const client_view& view) {
  if (const auto* ticket = std::get_if<ticket_view>(&view)) return number_of(ticket->serial);
  if (const auto* match = std::get_if<match_view>(&view)) return number_of(match->id);
  if (const auto* hall = std::get_if<hall_view>(&view)) return number_of(hall->id);
  if (const auto* party = std::get_if<party_view>(&view)) return number_of(party->serial);
  if (std::holds_alternative<feed_view>(view)) return 0;
  return std::nullopt;
}

/// The pushes of a match's tickets share one view of it. Every other view is a delivery's own.
std::size_t seats_held_by(const delivery& delivered) {
  const auto seats_of = [](const auto& match) { return match ? match->tickets.size() : 0; };
  return std::visit(overloaded{[&](const ticket_view& ticket) {
                                 return (delivered.reply_to ? seats_of(ticket.match) : 0) +
                                        (ticket.hall ? ticket.hall->members.size() : 0);
                               },
                               [](const match_view& match) { return match.tickets.size(); },
                               [](const hall_view& hall) { return hall.members.size(); },
                               [](const party_view& party) { return party.members.size(); },
                               [](const feed_view& page) {
                                 constexpr std::size_t seats_for_an_event = 4;
                                 return page.events.size() * seats_for_an_event;
                               },
                               [](const auto& /*other*/) { return std::size_t{0}; }},
                    delivered.view);
}

std::size_t bytes_held_by(const delivery& delivered) {
  constexpr std::size_t of_any = 1024;
  constexpr std::size_t of_a_seat = 256;
  return of_any + seats_held_by(delivered) * of_a_seat;
}

}  // namespace

bool socket_backlog::takes(const delivery& delivered) {
  return id_shown_by(delivered.view).has_value();
}

void socket_backlog::add(const delivery& delivered) {
  const subject_key key{delivered.view.index(), id_shown_by(delivered.view).value()};
  bytes_ += bytes_held_by(delivered);
  if (delivered.reply_to) {
    // The push that follows this reply must not overtake it.
    pushes_.erase(key);
    return waiting_.push_back(delivered);
  }
  delivery*& earlier = pushes_[key];
  if (earlier == nullptr) {
    earlier = &waiting_.emplace_back(delivered);
  } else {
    bytes_ -= bytes_held_by(std::exchange(*earlier, delivered));
  }
}

delivery socket_backlog::take() {
  const client_view& view = waiting_.front().view;
  const auto listed = pushes_.find({view.index(), id_shown_by(view).value()});
  if (listed != pushes_.end() && listed->second == &waiting_.front()) pushes_.erase(listed);
  delivery oldest = std::move(waiting_.front());
  waiting_.pop_front();
  bytes_ -= bytes_held_by(oldest);
  if (waiting_.empty()) pushes_.rehash(0);
  return oldest;
}

}  // namespace greenroom
