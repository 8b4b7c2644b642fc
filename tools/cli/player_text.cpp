#include "tools/cli/player_text.hpp"

#include <algorithm>

#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "node/system/printable.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

void print_ban(const nlohmann::json& ban) {
  const auto modes = ban.value("modes", std::vector<std::string>{"all modes"});
  fmt::print("Banned from {}, {}{}\n", printable(absl::StrJoin(modes, ", ")),
             ban.contains("for") ? "for another " + rounded_span(ban.at("for")) : "for good",
             ban.contains("reason") ? ": " + printable(ban.at("reason")) : "");
}

/// "2026-12-31 13:20:00", of something that has an `at`.
std::string to_the_second(const nlohmann::json& thing) {
  std::string time = thing.value("at", "").substr(0, std::size("2026-12-31T13:20:00") - 1);
  std::ranges::replace(time, 'T', ' ');
  return time;
}

/// How the match went for the player.
std::string result_for(const std::string& player, const nlohmann::json& match) {
  if (!match.contains("result")) return "no result";
  const nlohmann::json& result = match.at("result");
  if (!result.contains("ranks")) return result.contains("void") ? "void" : "timed out";
  const auto is_theirs = [&](const nlohmann::json& entry) { return entry.at("id") == player; };
  const auto ranks = result.at("ranks").get<std::vector<std::uint32_t>>();
  std::string told = "did not finish";
  for (std::size_t team = 0; team < ranks.size(); ++team) {
    if (std::ranges::none_of(match.at("teams").at(team).at("players"), is_theirs)) continue;
    const auto ahead =
        std::ranges::count_if(ranks, [&](std::uint32_t rank) { return rank < ranks[team]; });
    told = ranks.size() > 2                ? fmt::format("place {} of {}", ahead + 1, ranks.size())
           : ahead > 0                     ? "lost"
           : ranks.front() == ranks.back() ? "drew"
                                           : "won";
  }
  if (std::ranges::count(result.at("leavers"), nlohmann::json(player)) > 0) told = "left";
  for (const nlohmann::json& change : result.value("ratings", nlohmann::json::array())) {
    if (is_theirs(change))
      told += fmt::format(", {:+.0f}",
                          change.at("after").get<double>() - change.at("before").get<double>());
  }
  return told;
}

void print_past(const std::string& player, const nlohmann::json& history) {
  if (history.contains("error")) return fmt::print("\n{}\n", printable(history.at("error")));
  text_table tickets{{"queued (UTC)", "ticket", "mode", "waited", "state", "match", "outcome"}};
  for (const nlohmann::json& ticket : history.at("tickets")) {
    const std::string match_id = ticket.value("match_id", "");
    std::string outcome = ticket.value("/reason/code"_json_pointer, "");
    for (const nlohmann::json& match : history.at("matches")) {
      if (match.at("id") == match_id) outcome = result_for(player, match);
    }
    tickets.add({to_the_second(ticket), ticket.at("id"), ticket.at("mode"),
                 rounded_span(ticket.at("waited")), ticket.at("state"), match_id, outcome});
  }
  fmt::print("\n{}", history.at("tickets").empty() ? "History has no ticket of theirs.\n"
                                                   : tickets.to_string());
  if (!history.at("next").is_null())
    fmt::print("There are older ones. Raise --limit to see them.\n");
  if (history.contains("behind"))
    fmt::print("History is catching up, so the newest may be missing.\n");

  text_table events{{"when (UTC)", "event", "by", "reason"}};
  for (const nlohmann::json& event : history.at("events")) {
    events.add({to_the_second(event), event.at("type"), event.value("by", ""),
                event.value("/ban/reason"_json_pointer, "")});
  }
  if (!history.at("events").empty()) fmt::print("\n{}", events.to_string());
}

}  // namespace

std::string rounded_span(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.0f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

void print_player(const nlohmann::json& player) {
  fmt::print("Player {}\n", printable(player.at("id")));
  player.at("ban").is_null() ? fmt::print("Not banned\n") : print_ban(player.at("ban"));
  const nlohmann::json& cooldown = player.at("cooldown");
  fmt::print("{}\n", cooldown.is_null() ? "No cooldown"
                                        : "On cooldown for another " + rounded_span(cooldown));
  for (const auto& [key, label] : {std::pair{"ticket", "Ticket"},
                                   {"last_ticket", "Last ticket"},
                                   {"party", "Party"},
                                   {"running_match", "Running match"},
                                   {"last_match", "Last match"}}) {
    if (!player.at(key).is_null())
      fmt::print("{}: {}\n", label, printable(player.at(key).at("id")));
  }
  for (const auto& [mode, skill] : player.at("ratings").items()) {
    fmt::print("Rating in {}: {:.0f}, after {} games\n", printable(mode),
               skill.at("rating").get<double>(), skill.at("games").dump());
  }
  if (player.contains("history")) print_past(player.at("id"), player.at("history"));
}

}  // namespace greenroom
