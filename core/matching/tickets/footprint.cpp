#include "core/matching/tickets/footprint.hpp"

#include <algorithm>

#include "core/matching/tickets/role_options.hpp"

namespace greenroom {
namespace {

/// An entrant with its extras, and its place in each index of the queue and of the ledger.
constexpr std::size_t bytes_of_a_ticket = 640;
constexpr std::size_t bytes_of_a_map_entry = 128;
constexpr std::size_t bytes_of_a_role_option = 96;
/// A value that no other ticket shares has a shelf of its own, if a rule goes by it.
constexpr std::size_t bytes_of_a_label = 256;

std::size_t bytes_of_text(const auto& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text == nullptr ? 0 : text->size();
}

std::size_t bytes_of_attributes(const mode_rules& mode, const attribute_map& attributes) {
  const std::size_t of_an_item = sizeof(scalar) + (mode.overlap.empty() ? 0 : bytes_of_a_label);
  std::size_t bytes = 0;
  for (const auto& [name, value] : attributes) {
    bytes += bytes_of_a_map_entry + name.size() + bytes_of_text(value);
    if (const auto* list = std::get_if<std::vector<scalar>>(&value)) {
      for (const scalar& item : *list) bytes += of_an_item + bytes_of_text(item);
    } else if (const auto* numbers = std::get_if<number_map>(&value)) {
      for (const auto& entry : numbers->entries) bytes += bytes_of_a_map_entry + entry.first.size();
    }
  }
  return bytes;
}

}  // namespace

std::uint32_t bytes_in_queue(const mode_rules& mode, const ticket_request& request) {
  std::size_t bytes = bytes_of_a_ticket + bytes_of_attributes(mode, request.attributes);
  std::size_t options = 1;
  for (const player_request& player : request.players) {
    bytes += bytes_of_attributes(mode, player.attributes) +
             player.blocks.size() * sizeof(player_hash) +
             (player.latency.empty() ? 0 : 2 * mode.regions.size() * sizeof(double));
    for (const std::string& idol : player.idols) bytes += sizeof(std::string) + idol.size();
    options = std::min(options * (1 + player.ratings.size()), most_role_options);
  }
  bytes +=
      options * request.players.size() * sizeof(offer) + (options - 1) * bytes_of_a_role_option;
  return static_cast<std::uint32_t>(bytes);
}

}  // namespace greenroom
