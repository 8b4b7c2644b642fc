#include "node/api/socket_backlog.hpp"

#include <optional>

namespace greenroom {
namespace {

std::optional<std::uint64_t> id_shown_by(const client_view& view) {
  if (const auto* ticket = std::get_if<ticket_view>(&view)) return number_of(ticket->serial);
  if (const auto* match = std::get_if<match_view>(&view)) return number_of(match->id);
  if (const auto* hall = std::get_if<hall_view>(&view)) return number_of(hall->id);
  if (const auto* party = std::get_if<party_view>(&view)) return number_of(party->serial);
  return std::nullopt;
}

/// The pushes of a match's tickets share one view of it, and every other delivery has its own.
std::size_t bytes_held_by(const delivery& delivered) {
  constexpr std::size_t of_any = 1024;
  constexpr std::size_t of_a_seat = 256;
  const auto* ticket = std::get_if<ticket_view>(&delivered.view);
  const match_view* own = ticket != nullptr && delivered.reply_to
                              ? ticket->match.get()
                              : std::get_if<match_view>(&delivered.view);
  return of_any + (own == nullptr ? 0 : own->tickets.size() * of_a_seat);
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
