#include "actors/ticket_log.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

std::string logged_text(std::string_view key, std::string_view text) {
  return fmt::format(" {}={:?}", key, text);
}

std::string logged_match(match_id id) {
  return id == match_id{} ? "" : logged_text("match", to_string(id));
}

/// Empty if the same batch has made the ledger forget it.
std::string logged_ticket(const ledger& copy, ticket_serial serial) {
  const std::optional<ticket_summary> ticket = copy.summary_of(serial);
  return !ticket ? "" : logged_text("ticket", ticket->body.id());
}

std::string logged_tickets(const ledger& copy, const lineup& players) {
  std::string fields;
  for (const ticket_serial serial : players.tickets()) fields += logged_ticket(copy, serial);
  return fields;
}

std::string logged_queue(const ledger& copy, queue_id queue) {
  const queue_name& name = copy.nodes().queue(queue).name;
  return logged_text("queue", name.mode + '/' + name.region);
}

std::string logged_details(const ledger& copy, const event_view& event) {
  std::string fields;
  if (!event.player.empty()) {
    fields += logged_text("player", event.player);
  }
  const std::optional<ticket_summary> ticket = copy.summary_of(event.serial);
  if (ticket && event.kind == event_kind::ticket_created) {
    for (const std::string_view player : ticket->body.names().players) {
      fields += logged_text("player", player);
    }
  }
  const bool is_end =
      event.kind == event_kind::ticket_cancelled || event.kind == event_kind::ticket_expired;
  if (ticket && is_end) fields += logged_text("reason", ticket->reason->code);
  return fields;
}

/// Empty for a command that is about no ticket or match.
std::string logged_command(const ledger& copy, const command& asked) {
  return std::visit(
      overloaded{
          [&](const create_ticket& it) {
            std::string line = "create_ticket" + logged_text("ticket", it.body.id());
            for (const queue_id queue : it.queues) line += logged_queue(copy, queue);
            return line;
          },
          [](const cancel_ticket& it) { return "cancel_ticket" + logged_text("ticket", it.id); },
          [&](const drop_ticket& it) {
            return "drop_ticket" + logged_ticket(copy, it.ticket) + logged_queue(copy, it.queue);
          },
          [&](const seat_tickets& it) {
            std::string line = "seat_tickets" + logged_text("hall", to_string(it.hall));
            for (const hall_place& place : it.places) line += logged_ticket(copy, place.ticket);
            return line;
          },
          [&](const claim_tickets& it) {
            return "claim_tickets" + logged_match(it.match) +
                   logged_queue(copy, it.proposed.queue) +
                   logged_tickets(copy, it.proposed.players);
          },
          [](const answer_check& it) {
            return (it.accept ? "accept" : "decline") + logged_text("ticket", it.ticket) +
                   logged_match(it.match) + logged_text("player", it.player);
          },
          [](const commit_match& it) {
            return "commit_match" + logged_match(it.match) +
                   (it.server ? logged_text("server", it.server->id) : "");
          },
          [](const release_claim& it) { return "release_claim" + logged_match(it.match); },
          [](const leave_match& it) {
            return "leave_match" + logged_text("ticket", it.ticket) + logged_match(it.match);
          },
          [](const report_result& it) { return "report_result" + logged_match(it.match); },
          [](const auto& /*other*/) { return std::string{}; },
      },
      asked);
}

}  // namespace

bool is_ticket_log_wanted() {
  return spdlog::default_logger_raw()->should_log(spdlog::level::debug);
}

void log_events(const ledger& copy, event_id after) {
  for (event_id id = std::max(after, copy.feed_start()); id < copy.last_event();) {
    const event_view event = copy.view(next_id(id));
    spdlog::debug("{}{}{}{} event={}", to_string(event.kind), logged_ticket(copy, event.serial),
                  logged_match(event.about), logged_details(copy, event), number_of(id));
  }
}

void log_act(const ledger& copy, event_id id) {
  if (id <= copy.feed_start()) return;
  const event_view event = copy.view(id);
  const operator_act& act = *event.act;
  std::string line =
      logged_ticket(copy, event.serial) + logged_match(event.about) + logged_details(copy, event);
  for (const auto& [key, text] :
       {std::pair{"mode", act.mode}, {"region", act.region}, {"message", act.message}}) {
    if (!text.empty()) line += logged_text(key, text);
  }
  const duration length = act.ban ? act.ban->length : event.cooldown;
  if (length > duration::zero()) line += fmt::format(" seconds={}", to_seconds(length));
  if (act.ban) {
    for (const std::string& mode : act.ban->modes) line += logged_text("mode", mode);
    line += logged_text("reason", act.ban->reason);
  }
  spdlog::info("{}{}{}", to_string(event.kind), line, logged_text("by", act.by));
}

void log_outcome(const ledger& copy, const command& asked, const outcome& result) {
  const std::string line = logged_command(copy, asked);
  if (line.empty() || std::holds_alternative<hall_request_id>(result.subject)) return;
  spdlog::debug("{} outcome={}", line, result.refused ? to_string(*result.refused) : "ok");
}

}  // namespace greenroom
