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

std::string in_words(const scalar& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr
             ? fmt::format("\"{}\"", *text)
             : std::visit([](const auto& plain) { return fmt::to_string(plain); }, value);
}

std::string in_words(const attribute* value) {
  constexpr std::size_t most_listed = 8;
  if (value == nullptr) return "left out";
  std::vector<std::string> words;
  for (const scalar& each : value_list{value}) words.push_back(in_words(each));
  if (words.size() > most_listed) {
    words.resize(most_listed);
    words.emplace_back("and more");
  }
  return words.size() == 1 ? words.front() : fmt::format("[{}]", fmt::join(words, ", "));
}

}  // namespace greenroom
