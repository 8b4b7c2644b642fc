// The columns `packed`.

#include "messages/codec.hpp"
#include "node/codec/encoding.hpp"
#include "node/history/rows.hpp"

namespace greenroom {
namespace {

/// What the columns of an event do not say.
struct packed_event {
  event_kind kind{};
  cluster_time time{};
  duration cooldown{};
  std::optional<operator_act> act;
  std::string mode;
  std::string region;
  std::optional<game_server> server;

  GREENROOM_FIELDS(kind, time, cooldown, act, mode, region, server)
};

struct packed_ticket {
  ticket_body body;
  ticket_state state{};
  std::uint32_t version = 0;
  duration waited{};
  std::optional<end_reason> reason;

  GREENROOM_FIELDS(body, state, version, waited, reason)
};

template <class Value>
std::optional<Value> copy_of(const std::shared_ptr<const Value>& shared) {
  return shared ? std::optional{*shared} : std::nullopt;
}

template <class Value>
std::shared_ptr<const Value> shared_from(std::optional<Value> value) {
  return value ? std::make_shared<const Value>(*std::move(value)) : nullptr;
}

}  // namespace

std::string pack_event(const event_view& event) {
  return encode(packed_event{event.kind, event.time, event.cooldown, copy_of(event.act), event.mode,
                             event.region, copy_of(event.server)});
}

event_view unpack_event(const sql_row& row) {
  auto packed = decode<packed_event>(row.text(6));
  return {.id = run_numbers::id_in<event_id>(row.number(0)),
          .kind = packed.kind,
          .time = packed.time,
          .about = parse_match_id(row.text(3)).value_or(match_id{}),
          .player = std::string{row.text(4)},
          .cooldown = packed.cooldown,
          .mode = std::move(packed.mode),
          .region = std::move(packed.region),
          .server = shared_from(std::move(packed.server)),
          .term = row.number(5),
          .serial = run_numbers::id_in<ticket_serial>(row.number(2)),
          .act = shared_from(std::move(packed.act)),
          .date = row.time(1)};
}

std::string pack_ticket(const ticket_view& ticket) {
  return encode(packed_ticket{ticket.body, ticket.state, ticket.version, ticket.waited,
                              copy_of(ticket.reason)});
}

ticket_view unpack_ticket(std::string_view packed) {
  auto kept = decode<packed_ticket>(packed);
  return {.body = std::move(kept.body),
          .state = kept.state,
          .version = kept.version,
          .waited = kept.waited,
          .reason = shared_from(std::move(kept.reason))};
}

std::string pack_match(const packed_match& match) {
  return encode(match);
}

packed_match unpack_match(std::string_view packed) {
  auto match = decode<packed_match>(packed);
  if (!match.players) throw decode_error{"a match has no lineup"};
  return match;
}

std::string pack_ending(const match_ending& ending) {
  return encode(ending);
}

match_ending unpack_ending(std::string_view packed) {
  return decode<match_ending>(packed);
}

sql_value data_of(const match_result& result) {
  return result.data.empty() ? sql_value{} : to_json(result.data);
}

}  // namespace greenroom
