#pragma once

#include "hall_fixture.hpp"

namespace greenroom {

/// Ana has opened a private hall.
struct friends : hall_fixture {
  hall_id hall{};
  std::string code;
  int tickets = 0;

  explicit friends(const std::string& more_keys = "", duration lease = {})
      : hall_fixture{"same = [\"play\"]\nmin_stay = \"1m\"\n" + more_keys} {
    ticket_request opener = solo("ana", {"subaru"});
    opener.is_private = true;
    opener.lease = lease;
    opener.attributes = {{"play", "2d"}};
    join(opener);
    hall = ticket("ana").hall->id;
    code = ticket("ana").hall->code;
  }

  ticket_request by_code(const std::string& player, names idols = {}) {
    return {.id = player + std::to_string(++tickets),
            .players = {{.id = player, .idols = std::move(idols)}},
            .code = code};
  }

  std::optional<refusal> enter(const std::string& player, names idols = {}) {
    return submit(by_code(player, std::move(idols))).refused;
  }

  std::optional<refusal> guess(const std::string& player, const std::string& wrong = "000000") {
    ticket_request request = by_code(player);
    request.code = wrong;
    return submit(request).refused;
  }

  outcome start(const std::string& player, std::uint32_t round) {
    return ask(start_round{hall, player, round});
  }

  std::optional<refusal> remove(const std::string& player, const std::string& target) {
    return book.apply(remove_member{hall, player, target, view().version}).refused;
  }

  [[nodiscard]] hall_view view() const { return *book.view(hall); }

  /// `asked` needs neither the hall nor the player.
  std::optional<refusal> change(const std::string& player, change_hall_member asked) {
    asked.hall = hall;
    asked.player = player;
    return ask(asked).refused;
  }

  std::optional<refusal> as_master(const std::string& player, change_hall asked) {
    asked.hall = hall;
    asked.player = player;
    return ask(asked).refused;
  }

  [[nodiscard]] hall_view::member member(const std::string& player) const {
    const hall_view seen = view();
    return *std::ranges::find(seen.members, player, &hall_view::member::id);
  }

  /// Those who are playing have a star, and those who are away a question mark.
  [[nodiscard]] names members() const {
    names ids;
    for (const auto& member : view().members)
      ids.push_back(member.id + std::array{"", "*", "?"}.at(number_of(member.state)));
    return ids;
  }
};

}  // namespace greenroom
