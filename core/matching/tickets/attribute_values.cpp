#include "core/matching/tickets/attribute_values.hpp"

#include <fmt/format.h>

namespace greenroom {

const attribute* find_attribute(const ticket_request& request, std::size_t player,
                                const std::string& name) {
  const attribute* own = find_in(request.players[player].attributes, name);
  return own != nullptr ? own : find_in(request.attributes, name);
}

ticket_values::ticket_values(const ticket_request& request, const std::string& name)
    : name_{name},
      is_by_player_{std::ranges::any_of(request.players, [&](const player_request& player) {
        return player.attributes.contains(name);
      })} {
  for (std::size_t player = 0; player < (is_by_player_ ? request.players.size() : 1); ++player) {
    each_.push_back(find_attribute(request, player, name));
  }
}

ticket_values::ticket_values(const entrant& ticket, const std::string& name)
    : name_{name},
      is_by_player_{std::ranges::any_of(ticket.details().own_attributes,
                                        [&](const auto& own) { return own.contains(name); })} {
  for (std::size_t player = 0; player < (is_by_player_ ? ticket.player_count : 1); ++player) {
    each_.push_back(ticket.find(name, player));
  }
}

validation_error ticket_values::refuse(std::size_t place, std::string_view problem) const {
  const std::string field = is_by_player_ ? fmt::format("players[{}].attributes.{}", place, name_)
                                          : "attributes." + name_;
  return {field, field + ' ' += problem};
}

std::optional<validation_error> ticket_values::require_numbers(bool is_needed) const {
  for (std::size_t place = 0; place < each_.size(); ++place) {
    if (each_[place] == nullptr) {
      if (is_needed) return refuse(place, "is needed, as a number");
    } else if (!std::holds_alternative<double>(*each_[place])) {
      return refuse(place, "must be a number");
    }
  }
  return std::nullopt;
}

number_summary numbers_of(candidates tickets, const std::string& name, number_summary so_far) {
  for (const candidate& member : tickets) {
    for (std::size_t player = 0; player < member.ticket->player_count; ++player) {
      if (const double* number = std::get_if<double>(member.ticket->find(name, player))) {
        so_far.add(*number);
      } else if (name == rating_as_attribute) {
        so_far.add(member.offers()[player].rating);
      }
    }
  }
  return so_far;
}

std::optional<validation_error> require_number(const ticket_request& request,
                                               const std::string& name) {
  return ticket_values{request, name}.require_numbers(name != rating_as_attribute);
}

}  // namespace greenroom
