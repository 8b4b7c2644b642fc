#pragma once

#include "core/ledger/tables/basic_table.hpp"
#include "messages/halls.hpp"

namespace greenroom {

/// The live tickets whose players have changed their idols in a public hall. A ticket's own request
/// never changes, since a repeat of it is told by comparing the two.
class idol_choice_table : public basic_table<ticket_serial, idol_choice> {
public:
  using basic_table::basic_table;

  /// Zero for a ticket that lists what its request does.
  [[nodiscard]] std::uint32_t revision_of(ticket_serial ticket) const {
    const idol_choice* chosen = find(ticket);
    return chosen == nullptr ? 0 : chosen->revision;
  }

  void choose(ticket_serial ticket, const ticket_body& body, std::string_view player,
              std::vector<std::string> idols) {
    if (find(ticket) == nullptr) {
      idol_choice& added = rows_.insert(ticket, {});
      for (player_request& each : body.unpack().players)
        added.lists.push_back(std::move(each.idols));
    }
    idol_choice& chosen = edit(ticket);
    const auto players = body.names().players;
    chosen.lists.at(std::ranges::find(players, player) - players.begin()) = std::move(idols);
    ++chosen.revision;
  }

  void forget(ticket_serial ticket) {
    if (size() > 0 && find(ticket) != nullptr) erase(ticket);
  }

  void count(table_counts& counts) const { counts["idol_choices"] = size(); }
};

}  // namespace greenroom
