// `queue`, `tickets` and `player`, with which an operator steps in.

#include <memory>

#include <absl/strings/str_join.h>

#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"
#include "tools/cli/operator_flags.hpp"
#include "tools/cli/player_text.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

struct act_options : operator_options {
  std::string id;  ///< Of the mode, the ticket or the player.
  std::string region;
  std::string words;
  std::optional<std::string> span;
  std::vector<std::string> modes;
  std::size_t limit = 100;
  std::string since;
};

/// `path` has "{}" where the id goes.
void act_and_show(const act_options& options, const std::string& method, std::string_view path,
                  const nlohmann::json& body, void (*print)(const nlohmann::json&)) {
  if (options.id.empty()) throw input_error{"the id is empty"};
  const auto is_text = [](const std::string& text) { return is_utf8(text); };
  if (!is_utf8(options.region) || !is_utf8(options.words) ||
      !std::ranges::all_of(options.modes, is_text)) {
    throw input_error{"names and messages have to be UTF-8"};
  }
  const std::string answer = operator_client{options}.call(
      method, fmt::format(fmt::runtime(path), escape_for_url(options.id)),
      body.is_null() ? "" : body.dump());
  show_answer(options, nlohmann::json::parse(answer), print);
}

/// Its parent's flags may come after it too.
CLI::App* add_act(CLI::App& parent, const std::string& name, const std::string& help) {
  return parent.add_subcommand(name, help)->fallthrough();
}

void print_queue_states(const nlohmann::json& answer) {
  text_table table{{"mode", "region", "state", "players", "message"}};
  for (const nlohmann::json& queue : answer.at("queues")) {
    table.add({queue.at("mode"), queue.at("region"), queue.at("state"), queue.at("players").dump(),
               queue.value("message", "")});
  }
  fmt::print("{}", table.to_string());
}

void print_ticket_list(const nlohmann::json& answer) {
  if (answer.at("tickets").empty()) return fmt::print("No such ticket is waiting.\n");
  text_table table{{"ticket", "mode", "state", "waited", "players"}};
  for (const nlohmann::json& ticket : answer.at("tickets")) {
    std::vector<std::string> players;
    for (const nlohmann::json& player : ticket.at("players")) players.push_back(player.at("id"));
    table.add({ticket.at("id"), ticket.at("mode"), ticket.at("state"),
               rounded_span(ticket.at("waited")), absl::StrJoin(players, ", ")});
  }
  fmt::print("{}", table.to_string());
  if (!answer.at("next").is_null()) fmt::print("There are more. Raise --limit to see them.\n");
}

void print_ticket_state(const nlohmann::json& ticket) {
  fmt::print("Ticket {} is {}.\n", printable(ticket.at("id")), printable(ticket.at("state")));
}

void list_tickets(const act_options& options) {
  const duration age = options.span ? read_duration_flag("--older-than", *options.span) : 0ms;
  const std::string path =
      fmt::format("/v1/tickets?mode={}&region={}&older_than={}", escape_for_url(options.id),
                  escape_for_url(options.region), to_seconds(age));
  operator_client node{options};
  nlohmann::json all{{"tickets", nlohmann::json::array()}, {"next", ""}};
  while (all["tickets"].size() < options.limit && !all["next"].is_null()) {
    const std::size_t wanted =
        std::min(options.limit - all["tickets"].size(), limits::page_entries);
    const nlohmann::json page = nlohmann::json::parse(
        node.call("GET", fmt::format("{}&limit={}&cursor={}", path, wanted,
                                     escape_for_url(all["next"].get<std::string>()))));
    for (const nlohmann::json& ticket : page.at("tickets")) all["tickets"].push_back(ticket);
    all["next"] = page.at("next");
  }
  show_answer(options, all, print_ticket_list);
}

void show_player(const act_options& options) {
  if (options.id.empty()) throw input_error{"the id is empty"};
  operator_client node{options};
  const std::string path = "/v1/players/" + escape_for_url(options.id);
  nlohmann::json player = nlohmann::json::parse(node.call("GET", path + "?renew=false"));
  try {
    player["history"] = nlohmann::json::parse(
        node.call("GET", fmt::format("{}/history?limit={}&since={}", path, options.limit,
                                     escape_for_url(options.since))));
  } catch (const refused_call& refused) {
    // The player's present state is worth having while history is off or down.
    player["history"] = {{"error", refused.what()}};
  }
  show_answer(options, player, print_player);
}

void print_erasure(const nlohmann::json& erasure) {
  fmt::print("{}\n", erasure.at("complete").get<bool>()
                         ? "The player is erased."
                         : "The player is being erased. The cluster finishes that by itself.");
}

void ban_player(const act_options& options) {
  nlohmann::json terms{{"reason", options.words}};
  if (options.span) terms["for"] = to_seconds(read_duration_flag("--for", *options.span));
  if (!options.modes.empty()) terms["modes"] = options.modes;
  act_and_show(options, "PUT", "/v1/players/{}/ban", terms, print_player);
}

}  // namespace

void add_queue_command(CLI::App& app) {
  const auto options = std::make_shared<act_options>();
  CLI::App* queue =
      add_operator_command(app, "queue", "Pause, close or open a mode's queues", *options);
  queue->require_subcommand(1);
  const auto add = [&](const char* verb, const char* state, const char* help) {
    CLI::App* act = add_act(*queue, verb, help);
    act->add_option("mode", options->id)->type_name("MODE")->required();
    act->add_option("region", options->region, "Left out, all of them")->type_name("REGION");
    act->add_option("--message", options->words, "What players are told")->type_name("TEXT");
    act->callback([options, act, state] {
      nlohmann::json order{{"state", state}, {"message", options->words}};
      if (act->count("region") > 0) order["region"] = options->region;
      act_and_show(*options, "PUT", "/v1/queues/{}", order, print_queue_states);
    });
  };
  add("pause", "paused", "Take tickets, but make no matches and let nobody time out");
  add("close", "closed", "Refuse new tickets, and end those that wait");
  add("open", "open", "Take tickets and make matches");
}

void add_tickets_command(CLI::App& app) {
  const auto options = std::make_shared<act_options>();
  CLI::App* tickets = add_operator_command(
      app, "tickets", "List the tickets that wait, oldest first, or end one", *options);
  tickets->add_option("--mode", options->id, "Only this mode's")->type_name("MODE");
  tickets->add_option("--region", options->region, "Only this region's")->type_name("REGION");
  tickets->add_option("--older-than", options->span, "Only those that have waited this long")
      ->type_name("DURATION");
  tickets->add_option("--limit", options->limit, "The most to list")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();

  CLI::App* cancel = add_act(*tickets, "cancel", "End a ticket, with no penalty for anyone");
  cancel->add_option("ticket", options->id, "The ticket's id")->type_name("ID")->required();
  tickets->callback([options, cancel] {
    if (!cancel->parsed()) return list_tickets(*options);
    act_and_show(*options, "DELETE", "/v1/tickets/{}", {{"penalty", false}}, print_ticket_state);
  });
}

void add_player_command(CLI::App& app) {
  const auto options = std::make_shared<act_options>();
  CLI::App* player = add_operator_command(
      app, "player", "Show a player and their past, ban them, set their cooldown, or erase them",
      *options);
  player->add_option("player", options->id, "The player's id")->type_name("ID")->required();
  options->limit = 20;
  player->add_option("--limit", options->limit, "The most past tickets to show")
      ->type_name("N")
      ->check(CLI::Range(std::size_t{1}, limits::page_entries))
      ->capture_default_str();
  player->add_option("--since", options->since, "Only those since this date in UTC, or this time")
      ->type_name("DATE");
  player->require_subcommand(0, 1);
  player->callback([options, player] {
    if (player->get_subcommands().empty()) show_player(*options);
  });

  CLI::App* ban = add_act(*player, "ban", "Keep them out, and end their ticket");
  ban->add_option("--for", options->span, "Left out, for good")->type_name("DURATION");
  ban->add_option("--mode", options->modes, "Left out, all modes. It may be repeated")
      ->type_name("MODE")
      ->delimiter(',');
  ban->add_option("--reason", options->words, "For the studio's eyes alone")->type_name("TEXT");
  ban->callback([options] { ban_player(*options); });
  add_act(*player, "unban", "Lift their ban")->callback([options] {
    act_and_show(*options, "DELETE", "/v1/players/{}/ban", {}, print_player);
  });

  CLI::App* cooldown = add_act(*player, "cooldown", "Keep them from queueing for a while");
  cooldown->add_option("--for", options->span, "How long")->type_name("DURATION")->required();
  cooldown->callback([options] {
    const double seconds = to_seconds(read_duration_flag("--for", options->span.value_or("")));
    act_and_show(*options, "PUT", "/v1/players/{}/cooldown", {{"for", seconds}}, print_player);
  });
  add_act(*player, "erase", "Remove all that is kept of them, for good")->callback([options] {
    act_and_show(*options, "DELETE", "/v1/players/{}", {}, print_erasure);
  });
  add_act(*player, "forgive", "Lift their cooldown, and forget the earlier ones")
      ->callback([options] {
        act_and_show(*options, "DELETE", "/v1/players/{}/cooldown", {}, print_player);
      });
}

}  // namespace greenroom
