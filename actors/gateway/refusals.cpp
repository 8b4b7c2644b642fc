#include "actors/gateway/refusals.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/party_refusals.hpp"
#include "actors/halls/hall_refusals.hpp"

namespace greenroom {
namespace {

std::string id_of(const ticket_view& ticket) {
  return std::string{ticket.body.id()};
}

error_view describe_cooldown(const ledger& copy, const create_ticket& asked) {
  player_view last;
  for (const std::string_view id : asked.body.names().players) {
    player_view player = copy.view_player(std::string{id});
    if (player.cooldown > last.cooldown) last = std::move(player);
  }
  return {refusal::on_cooldown,
          "A player is on cooldown, and cannot queue yet.",
          {{"player_id", last.id}},
          last.cooldown};
}

error_view describe_ban(const ledger& copy, const command& asked, std::size_t index) {
  const auto* entry = std::get_if<enter_party>(&asked);
  const ticket_body& body =
      entry != nullptr ? entry->profile.packed : std::get<create_ticket>(asked).body;
  const player_view player = copy.view_player(std::string{body.player_id(index)});
  error_view told{
      refusal::banned, fmt::format("{} is banned.", player.id), {{"player_id", player.id}}};
  if (player.ban && player.ban->length > duration::zero()) told.retry_after = player.ban->length;
  return told;
}

error_view describe_queue(const ledger& copy, refusal why, queue_id id) {
  const cluster_view::queue queue = copy.view(id);
  const std::string plain =
      fmt::format("The queue is {}.", why == refusal::queue_closed ? "closed" : "paused");
  return {why,
          queue.message.empty() ? plain : queue.message,
          {{"mode", queue.mode}, {"region", queue.region}}};
}

error_view describe_overload(const ledger& copy, const command& asked) {
  if (copy.is_journal_full() && !std::holds_alternative<cancel_ticket>(asked))
    return journal_is_full();
  const rulebook& book = copy.rules()->book;
  if (!std::holds_alternative<cancel_ticket>(asked) && !copy.is_at_max_tickets()) {
    if (copy.is_at_max_ticket_mib()) {
      return {refusal::overloaded,
              fmt::format("The cluster holds its limit of {} MiB of tickets (max_ticket_mib).",
                          book.max_ticket_mib),
              {{"limit", "max_ticket_mib"}}};
    }
    const auto* creation = std::get_if<create_ticket>(&asked);
    const std::string mode = creation == nullptr || creation->entry
                                 ? ""
                                 : copy.nodes().queue(creation->queues.front()).name.mode;
    if (const std::string_view limit = copy.limit_whose_share_is_used(mode); !limit.empty()) {
      return {
          refusal::overloaded,
          fmt::format("{} share of {}, and the rest is kept for other modes.",
                      mode.empty() ? "Parties and private halls hold their" : "The mode holds its",
                      limit),
          {{"limit", std::string{limit}}}};
    }
    return {refusal::overloaded,
            fmt::format("The queue holds its limit of {} tickets (max_waiting).", book.max_waiting),
            {{"limit", "max_waiting"}}};
  }
  return {refusal::overloaded,
          fmt::format("The cluster holds its limit of {} tickets (max_tickets).", book.max_tickets),
          {{"limit", "max_tickets"}}};
}

/// For the commands that a match's server sends.
error_view describe_match_refusal(const ledger& copy, const command& asked, refusal why,
                                  match_id id) {
  const auto* report = std::get_if<report_result>(&asked);
  if (report != nullptr && why != refusal::match_not_started)
    return result_refusal(why, *report, *copy.view(id));
  const auto because = [&](std::string message) {
    return error_view{why, std::move(message), {{"match_id", to_string(id)}}};
  };
  switch (why) {
    case refusal::match_not_started:
      return because("The match is still forming.");
    case refusal::match_closed:
      return because("The match is closed.");
    case refusal::not_in_match:
      return because("No seat of the match has that player and that ticket.");
    default:
      return because("The match's mode has no backfill.");
  }
}

}  // namespace

error_view describe_refusal(const ledger& copy, const command& asked, const outcome& result) {
  const refusal why = *result.refused;
  if (auto of_party = describe_party_refusal(asked, result, copy.rules()->book))
    return *std::move(of_party);
  if (std::holds_alternative<hall_id>(result.subject))
    return describe_hall_refusal(copy, asked, result);
  const auto culprit = [&] { return copy.view(std::get<ticket_serial>(result.subject)); };

  switch (why) {
    case refusal::unknown_ticket:
      return no_such_ticket();
    case refusal::unknown_match:
      return no_such_match();
    case refusal::id_in_use:
      return ticket_id_in_use(std::get<create_ticket>(asked).body.id());
    case refusal::player_busy:
      return {why,
              "A player already has a live ticket.",
              {{"ticket_id", id_of(culprit())},
               {"player_id",
                std::string{std::get<create_ticket>(asked).body.player_id(result.player)}}}};
    case refusal::on_cooldown:
      return describe_cooldown(copy, std::get<create_ticket>(asked));
    case refusal::too_late:
      return {why,
              "The ticket has been matched.",
              {{"ticket_id", id_of(culprit())}, {"match_id", to_string(culprit().match->id)}}};
    case refusal::stale_match:
      return {why,
              "The ticket is not in a ready check for that match.",
              {{"ticket_id", id_of(culprit())}}};
    case refusal::forbidden:
      return {why, "That player is not in this ticket."};
    case refusal::banned:
      return describe_ban(copy, asked, result.player);
    case refusal::queue_closed:
    case refusal::queue_paused:
      return describe_queue(copy, why, std::get<queue_id>(result.subject));
    case refusal::in_match:
      return {why,
              "A player's match is still open.",
              {{"match_id", to_string(std::get<match_id>(result.subject))},
               {"player_id",
                std::string{std::get<create_ticket>(asked).body.player_id(result.player)}}}};
    case refusal::rules_conflict:
      return {why, fmt::format("The rules have changed meanwhile, and are at version {}.",
                               copy.rules()->version)};
    case refusal::overloaded:
      return describe_overload(copy, asked);
    case refusal::unavailable:
      return unavailable("it lost its place in the cluster, or the hall's node did");
    case refusal::stale_rules:
      return unavailable("the rules have just changed");
    case refusal::format_not_in_force:
      return unavailable("the request needs a release that not every node has yet");
    default:
      break;
  }
  if (const auto* order = std::get_if<set_queue_state>(&asked))
    return no_such_queue(copy, order->mode);
  if (std::holds_alternative<set_ban>(asked)) {
    return {why,
            fmt::format("modes may name only {}",
                        fmt::join(std::views::keys(copy.rules()->book.modes), ", ")),
            {{"field", "modes"}}};
  }
  if (const auto* import = std::get_if<import_ratings>(&asked))
    return keeps_no_ratings(import->mode);
  if (const auto* match = std::get_if<match_id>(&result.subject)) {
    return describe_match_refusal(copy, asked, why, *match);
  }
  return describe_hall_refusal(copy, asked, result);
}

error_view ticket_id_in_use(std::string_view id) {
  return {refusal::id_in_use,
          "This id belongs to a different request, or was cancelled before it was created.",
          {{"ticket_id", std::string{id}}}};
}

error_view no_such_queue(const ledger& copy, const std::string& mode) {
  const auto& modes = copy.rules()->book.modes;
  if (const auto found = modes.find(mode); found != modes.end()) {
    return {refusal::invalid_request,
            fmt::format("mode {} has no such region, only {}", mode,
                        fmt::join(found->second.regions, ", ")),
            {{"field", "region"}}};
  }
  if (mode.empty())
    return {refusal::invalid_request, "no mode has that region", {{"field", "region"}}};
  return {refusal::invalid_request,
          fmt::format("there is no mode \"{}\", only {}", mode,
                      fmt::join(std::views::keys(modes), ", ")),
          {{"field", "mode"}}};
}

error_view no_such_ticket() {
  return {refusal::unknown_ticket, "No ticket has this id, or its retention has passed."};
}

error_view no_such_match() {
  return {refusal::unknown_match,
          "No match has this id: it never began, or it has been forgotten."};
}

error_view result_refusal(refusal why, const report_result& asked, const match_view& match) {
  std::string message = "The match is closed.";
  if (why == refusal::result_conflict) message = "The match has a different result already.";
  if (why == refusal::not_in_match) message = "leavers names a player who was never in the match.";
  if (why == refusal::wrong_rank_count) {
    message = fmt::format("ranks needs one entry for each team: {}, not {}.",
                          match.players->teams.size(), asked.result.ranks.size());
  }
  return {why, std::move(message), {{"match_id", to_string(match.id)}}};
}

error_view journal_is_full() {
  return {refusal::overloaded,
          "The journal nears the limit of its store, and takes more once older tickets are gone.",
          {{"limit", "journal"}}};
}

error_view keeps_no_ratings(const std::string& mode) {
  return {refusal::invalid_request,
          fmt::format("There is no mode \"{}\" that keeps ratings.", mode),
          {{"field", "mode"}}};
}

}  // namespace greenroom
