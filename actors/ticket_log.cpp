#include "actors/ticket_log.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

std::string trail_text(std::string_view key, std::string_view text) {
  return fmt::format(" {}={:?}", key, text);
}

std::string trail_match(match_id id) {
  return id == match_id{} ? "" : trail_text("match", to_string(id));
}

/// Empty if the same batch has made the ledger forget it.
std::string trail_ticket(const ledger& copy, ticket_serial serial) {
  const std::optional<ticket_summary> ticket = copy.summary_of(serial);
  return !ticket ? "" : trail_text("ticket", ticket->body.id());
}

std::string trail_tickets(const ledger& copy, const lineup& players) {
  std::string fields;
  for (const ticket_serial serial : players.tickets()) fields += trail_ticket(copy, serial);
  return fields;
}

std::string trail_queue(const ledger& copy, queue_id queue) {
  const queue_name& name = copy.nodes().queue(queue).name;
  return trail_text("queue", name.mode + '/' + name.region);
}

std::string trail_particulars(const ledger& copy, const event_view& event) {
  std::string fields;
  if (!event.player.empty()) {
    fields += trail_text("player", event.player);
  }
  const std::optional<ticket_summary> ticket = copy.summary_of(event.serial);
  if (ticket && event.kind == event_kind::ticket_created) {
    for (const std::string_view player : ticket->body.names().players) {
      fields += trail_text("player", player);
    }
  }
  const bool is_end =
      event.kind == event_kind::ticket_cancelled || event.kind == event_kind::ticket_expired;
  if (ticket && is_end) fields += trail_text("reason", ticket->reason->code);
  return fields;
}

/// Empty for a command that is about no ticket or match.
std::string trail_command(const ledger& copy, const command& asked) {
  return std::visit(
      overloaded{
          [&](const create_ticket& it) {
            std::string line = "create_ticket" + trail_text("ticket", it.body.id());
            for (const queue_id queue : it.queues) line += trail_queue(copy, queue);
            return line;
          },
          [](const cancel_ticket& it) { return "cancel_ticket" + trail_text("ticket", it.id); },
          [&](const drop_ticket& it) {
            return "drop_ticket" + trail_ticket(copy, it.ticket) + trail_queue(copy, it.queue);
          },
          [&](const seat_tickets& it) {
            std::string line = "seat_tickets" + trail_text("hall", to_string(it.hall));
            for (const hall_place& place : it.places) line += trail_ticket(copy, place.ticket);
            return line;
          },
          [&](const claim_tickets& it) {
            return "claim_tickets" + trail_match(it.match) + trail_queue(copy, it.proposed.queue) +
                   trail_tickets(copy, it.proposed.players);
          },
          [](const answer_check& it) {
            return (it.accept ? "accept" : "decline") + trail_text("ticket", it.ticket) +
                   trail_match(it.match) + trail_text("player", it.player);
          },
          [](const commit_match& it) {
            return "commit_match" + trail_match(it.match) +
                   (it.server ? trail_text("server", it.server->id) : "");
          },
          [](const release_claim& it) { return "release_claim" + trail_match(it.match); },
          [](const leave_match& it) {
            return "leave_match" + trail_text("ticket", it.ticket) + trail_match(it.match);
          },
          [](const report_result& it) { return "report_result" + trail_match(it.match); },
          [](const auto& /*other*/) { return std::string{}; },
      },
      asked);
}

}  // namespace

bool is_trail_wanted() {
  return spdlog::default_logger_raw()->should_log(spdlog::level::debug);
}

void log_events(const ledger& copy, event_id after) {
  for (event_id id = std::max(after, copy.feed_start()); id < copy.last_event();) {
    const event_view event = copy.view(next_id(id));
    spdlog::debug("{}{}{}{} event={}", to_string(event.kind), trail_ticket(copy, event.serial),
                  trail_match(event.about), trail_particulars(copy, event), number_of(id));
  }
}

void log_outcome(const ledger& copy, const command& asked, const outcome& result) {
  const std::string line = trail_command(copy, asked);
  if (line.empty()) return;
  spdlog::debug("{} outcome={}", line, result.refused ? to_string(*result.refused) : "ok");
}

}  // namespace greenroom
