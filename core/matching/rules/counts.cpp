// A team or a match holds only so many players with some value. Who sits in which team is decided
// later, so this file only refuses tickets; `draft` and `balance` keep the counts.

#include "core/matching/rules/counts.hpp"

#include <fmt/format.h>

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

int count_among(const attribute* value, const scalar& wanted, int players) {
  const auto found = static_cast<int>(std::ranges::count(value_list{value}, wanted));
  return std::get_if<std::vector<scalar>>(value) ? found : found * players;
}

std::optional<validation_error> validate_counts(const mode_rules& mode,
                                                const ticket_request& request) {
  const auto size = static_cast<int>(request.players.size());
  const int largest_team = std::ranges::max_element(mode.teams, {}, &team_rules::max)->max;
  for (const count_rule& rule : mode.counts) {
    const attribute* value = find_attribute(request, rule.attribute);
    const auto* list = std::get_if<std::vector<scalar>>(value);
    if (list != nullptr && std::ssize(*list) > size) {
      return bad_attribute(rule.attribute, "has more values than the ticket has players");
    }
    const int count = count_among(value, rule.value, size);
    const std::string_view scope = rule.per_team ? "team" : "match";
    if (count > rule.max) {
      return bad_attribute(rule.attribute,
                           fmt::format("gives {} players a value that a {} allows for at most {}",
                                       count, scope, rule.max));
    }
    const int seats = !rule.per_team ? seats_of(mode) : request.fill ? largest_team : size;
    if (count + seats - size < rule.min) {
      return bad_attribute(
          rule.attribute,
          fmt::format("leaves no room for the {} players with one value that a {} needs", rule.min,
                      scope));
    }
  }
  return std::nullopt;
}

}  // namespace

int counted_players(const count_rule& rule, const entrant& ticket) {
  return count_among(ticket.find(rule.attribute), rule.value, ticket.size());
}

extern const hard_rule counts_rule{
    .name = "counts",
    .phrase = "the counts of players by attribute",
    .applies = [](const mode_rules& mode) { return !mode.counts.empty(); },
    .validate = validate_counts,
};

}  // namespace greenroom
