#include "node/api/operator_operations.hpp"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>

#include "node/api/paging.hpp"
#include "node/codec/ticket_requests.hpp"

namespace greenroom {
namespace {

std::string read_message(const record& fields, std::string_view name) {
  const auto given = fields.find(name);
  return given ? std::string{given->text(limits::message_bytes)} : std::string{};
}

duration read_penalty_length(const field& value) {
  const duration length = value.seconds(limits::penalty);
  if (length == duration::zero()) value.refuse("must be above 0");
  return length;
}

calendar_time read_date(const field& value) {
  std::string text{value.text(limits::name_bytes)};
  // A query makes a space of a plus that is not encoded.
  if (const std::size_t space = text.rfind(' ');
      space != std::string::npos && text.find(':') < space)
    text[space] = '+';
  if (const std::size_t space = text.find(' '); space != std::string::npos) text[space] = 'T';
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) &&
      !absl::ParseTime("%Y-%m-%d", text, &time, nullptr)) {
    value.refuse(
        "must be a time such as 2026-12-31T18:00:00Z, or a date in UTC such as 2026-12-31");
  }
  return calendar_time{absl::ToUnixMillis(time)};
}

}  // namespace

api::operation read_queue_state(const call_arguments& given) {
  const addressed_call call{given, {"state", "region", "message"}, "mode"};
  const field state = call.fields.need("state");
  const auto* const named = std::ranges::find(queue_state_names, state.name());
  if (named == queue_state_names.end()) state.refuse("must be open, paused or closed");
  return set_queue_state{.mode = call.id,
                         .region = call.fields.find("region") ? call.name("region") : "",
                         .state = static_cast<queue_state>(named - queue_state_names.begin()),
                         .message = read_message(call.fields, "message"),
                         .by = given.by()};
}

api::operation read_ticket_listing(const call_arguments& given) {
  const record fields{given.body, {"mode", "region", "older_than", "cursor", "limit"}};
  api::list_tickets asked{.mode = query_text(fields, "mode"),
                          .region = query_text(fields, "region")};
  if (const auto age = find_in_query(fields, "older_than"))
    asked.older_than = age->seconds(limits::penalty);
  if (const std::string cursor = query_text(fields, "cursor"); !cursor.empty()) {
    std::uint64_t after = 0;
    require_cursor(fields, absl::SimpleAtoi(cursor, &after));
    asked.after = ticket_serial{after};
  }
  read_page_limit(fields, asked.limit);
  return asked;
}

api::operation read_cancel(const call_arguments& given) {
  const addressed_call call{given, {"penalty"}};
  const std::optional<bool> penalty = call.read_if_given("penalty", &field::flag);
  if (penalty && given.studio == nullptr)
    call.fields.need("penalty").refuse("is for backends", errors::forbidden);
  return cancel_ticket{.id = call.id,
                       .excused_by = penalty.value_or(!given.is_operator) ? "" : given.by()};
}

api::operation read_ban(const call_arguments& given) {
  const addressed_call call{given, {"for", "modes", "reason"}};
  ban_terms terms{.length = call.read_if_given("for", read_penalty_length).value_or(duration{}),
                  .reason = read_message(call.fields, "reason")};
  if (const auto modes = call.fields.find("modes")) {
    terms.modes = read_names(*modes, limits::entries);
    if (terms.modes.empty()) modes->refuse("must name a mode; leave it out to ban from all");
  }
  return set_ban{call.id, std::move(terms), given.by()};
}

api::operation read_ban_lifting(const call_arguments& given) {
  return set_ban{.player = addressed_call{given, {}}.id, .by = given.by()};
}

api::operation read_player_cooldown(const call_arguments& given) {
  const addressed_call call{given, {"for"}};
  return set_cooldown{call.id, read_penalty_length(call.fields.need("for")), given.by()};
}

api::operation read_cooldown_lifting(const call_arguments& given) {
  return set_cooldown{.player = addressed_call{given, {}}.id, .by = given.by()};
}

api::operation read_history_query(const call_arguments& given) {
  const addressed_call call{given, {"since", "cursor", "limit"}};
  api::read_history asked{.player = call.id};
  if (const auto since = find_in_query(call.fields, "since")) asked.since = read_date(*since);
  if (const std::string cursor = query_text(call.fields, "cursor"); !cursor.empty()) {
    require_cursor(call.fields, absl::SimpleAtoi(cursor, &asked.before.emplace()));
  }
  read_page_limit(call.fields, asked.limit);
  return asked;
}

api::operation read_erasure(const call_arguments& given) {
  return erase_player{addressed_call{given, {}}.id, given.by()};
}

}  // namespace greenroom
