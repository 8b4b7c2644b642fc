#pragma once

#include <functional>

#include "ledger_fixture.hpp"

namespace greenroom {

/// A ledger whose duel mode a test gives the steps that it is about.
struct match_fixture : ledger_fixture {
  static constexpr duration check_length = 15s;
  using names = std::vector<std::string>;

  void change_mode(const std::function<void(mode_rules&)>& change) {
    rulebook changed = book.rules()->book;
    change(changed.modes["duel"]);
    REQUIRE_FALSE(book.apply(apply_rules{changed}).refused);
  }

  void use_ready_check() {
    change_mode([](mode_rules& mode) { mode.ready_check = check_length; });
  }
  void use_allocator() {
    change_mode([](mode_rules& mode) { mode.allocators = {{"eu", {}}, {"us", {}}}; });
  }

  /// For a ticket that is named after its player.
  outcome answer(const std::string& player, match_id match, bool accept = true) {
    return book.apply(answer_check{player, player, match, accept});
  }

  [[nodiscard]] std::optional<duration> cooldown_of(const std::string& player) const {
    return book.view_player(player).cooldown;
  }

  [[nodiscard]] names players_in(match_id match) const {
    const auto seen = book.view(match);
    names all;
    for (const team_lineup& team : seen->players->teams) {
      for (const seat& taken : team.seats) {
        all.emplace_back(seen->player_in(taken));
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<event_view> events_of(event_kind kind) const {
    std::vector<event_view> events = book.view_feed(book.feed_start(), 1000)->events;
    std::erase_if(events, [&](const event_view& event) { return event.kind != kind; });
    return events;
  }

  void run_to_rest() {
    while (book.next_deadline() != never) book.advance(book.next_deadline());
    pass(retention);
  }
};

}  // namespace greenroom
