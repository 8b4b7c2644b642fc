#pragma once

// What a client sends and is told, under the names of the API. A string that is left out is empty.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace greenroom::client {

using clock = std::chrono::steady_clock;
using duration = std::chrono::milliseconds;

using scalar = std::variant<bool, double, std::string>;
using attribute =
    std::variant<bool, double, std::string, std::vector<scalar>, std::map<std::string, double>>;

struct player {
  std::string id;
  std::optional<double> rating;
  std::map<std::string, double> ratings;        ///< By "MODE" or "MODE:ROLE".
  std::vector<std::string> roles;               ///< In order of preference.
  std::map<std::string, double> latency;        ///< Milliseconds, by region.
  std::vector<std::string> blocks;              ///< Ids of players never to be matched with.
  std::vector<std::string> idols;               ///< In order of preference.
  std::string data;                             ///< JSON, which comes back in the match.
  std::map<std::string, attribute> attributes;  ///< They win over the ticket's.
};

struct ticket_request {
  std::string id;  ///< Left out, the client makes one.
  std::string mode;
  std::string region;
  std::vector<player> players;  ///< Several play together. With a player's token, none is needed.
  std::map<std::string, attribute> attributes;
  std::vector<std::string> also;  ///< Further modes to wait in.
  bool fill = true;               ///< Whether strangers may join this party's team.
  std::optional<duration> lease;  ///< How long the ticket outlives whoever follows it.
  bool is_private = false;        ///< Opens a private hall.
  std::string code;               ///< Joins a private hall.
  std::string party;              ///< In place of `players`: the party whose members they are.
  bool backfill = true;           ///< Whether it takes a seat in a match that has begun.
};

/// A player's token is shown `ticket_id`, `rating`, `data` and `join_token` for its own seat only.
struct seat {
  std::string id;  ///< The player's.
  std::string ticket_id;
  std::optional<double> rating;
  std::string role;
  std::string idol;
  std::string data;        ///< JSON.
  std::string join_token;  ///< Proves this seat to the game server.
};

struct team {
  std::string name;
  std::uint32_t bots = 0;
  std::vector<seat> players;
};

struct game_server {
  std::string id;
  std::string host;
  std::map<std::string, std::uint16_t> ports;
  std::string data;  ///< JSON.
};

struct match_result {
  std::vector<std::uint32_t> ranks;  ///< One for each team. The best is 1, and ties are equal.
  std::vector<std::string> leavers;
  bool is_void = false;  ///< The match counts for nothing, and has no ranks or leavers.
  std::string data;  ///< JSON of the studio's own, for history. A player's token is not shown it.
};

struct rating_change {
  std::string id;  ///< The player's.
  double before = 0;
  double after = 0;
};

enum class match_state : std::uint8_t { forming, playing, closed };

/// Until it is committed, a player's token is shown only its id.
struct match {
  std::string id;
  match_state state{};
  std::uint32_t version = 0;
  std::string mode;
  std::string region;
  std::map<std::string, attribute> attributes;
  std::vector<team> teams;
  std::optional<game_server> server;   ///< If the mode has an allocator.
  std::optional<bool> backfill_open;   ///< If the mode has backfill.
  std::optional<match_result> result;  ///< Once it is closed, unless it timed out.
  std::vector<rating_change> ratings;  ///< What the result did.
  std::vector<seat> spectators;
  std::string settings;           ///< JSON, as a private hall's master set them.
  bool server_is_silent = false;  ///< So nobody is backfilled, in a mode with `server_lease`.
  std::string at;                 ///< When it began, in UTC, as RFC 3339 writes it.
  bool result_is_late = false;    ///< Only history has the result, which moved no rating.

  /// Null if the player neither plays nor watches.
  [[nodiscard]] const seat* seat_of(std::string_view player_id) const;
};

struct hall_member {
  std::string id;
  std::string idol;
  bool playing = false;
  bool away = false;  ///< One who is neither playing nor away is present.
  bool ready = false;
  std::string team;  ///< A team's name, or "spectators".
  std::string data;  ///< JSON, which the member has shared.
};

struct hall {
  std::string id;
  std::uint32_t version = 0;
  std::string mode;
  std::vector<hall_member> members;  ///< None once it has ended.
  std::string code;                  ///< Of a private hall, like the fields that follow.
  std::string master;
  std::uint32_t round = 0;  ///< The next to start.
  bool locked = false;
  std::string settings;  ///< JSON.
};

/// What is left out stays as it is, here and in the other changes.
struct hall_change {
  std::optional<std::string> settings;  ///< JSON. New ones clear the ready marks.
  std::optional<std::string> master;
  std::optional<bool> locked;
};

struct hall_member_change {
  std::optional<std::vector<std::string>> idols;
  std::optional<std::string> team;
  std::optional<bool> ready;
  std::optional<std::string> data;  ///< JSON, which the other members see.
};

/// How one player comes into a party.
struct party_entry {
  /// With a player's token its id is not needed. The others see its roles, idols and data.
  client::player player;
  std::optional<duration> lease;  ///< How long they stay present when nobody follows for them.
};

/// A player's token is shown only that player's ratings, latency and attributes.
struct party_member {
  client::player player;
  bool playing = false;
  bool away = false;
  bool ready = false;
};

struct party {
  std::string id;
  std::uint32_t version = 0;
  std::vector<party_member> members;  ///< None once it has ended, or the player has left it.
  std::string code;
  std::string leader;
  std::string ticket_id;       ///< Its live ticket.
  std::string last_ticket_id;  ///< Its latest, live or not.
};

/// New roles, idols, attributes or blocks end a ticket that waits.
struct party_member_change {
  std::optional<std::vector<std::string>> roles;
  std::optional<std::vector<std::string>> idols;
  std::optional<std::vector<std::string>> blocks;
  std::optional<std::map<std::string, double>> latency;
  std::optional<std::map<std::string, attribute>> attributes;
  std::optional<double> rating;  ///< From a backend, like `ratings`. A token has its player's own.
  std::optional<std::map<std::string, double>> ratings;
  std::optional<bool> ready;
  std::optional<std::string> data;  ///< JSON.
};

struct ready_check {
  duration expires_in{};
  std::uint32_t accepted = 0;
  std::uint32_t needed = 0;
};

struct end_reason {
  std::string code;
  std::string message;
};

enum class ticket_state : std::uint8_t {
  waiting,
  seated,
  accepting,
  reserved,
  matched,
  cancelled,
  expired,
};

[[nodiscard]] constexpr bool has_ended(ticket_state state) {
  return state >= ticket_state::matched;
}

struct ticket {
  std::string id;
  ticket_state state{};
  std::uint32_t version = 0;
  duration waited{};
  std::optional<client::hall> hall;    ///< While it is seated.
  std::optional<ready_check> ready;    ///< While it is accepting.
  std::optional<client::match> match;  ///< From accepting on. Only once matched is it certain.
  std::optional<end_reason> reason;    ///< When it is cancelled or expired.
  std::string at;                      ///< When it was made, in UTC, as RFC 3339 writes it.
  /// From now. Only a reply about a ticket that waits has it, and only if like tickets support one.
  std::optional<duration> expected_wait;
};

struct ban {
  std::optional<duration> length;  ///< Left out, for good. When it is read, what is left of it.
  std::vector<std::string> modes;  ///< Left out, all.
  std::string reason;              ///< A player's token is not shown it.
};

/// Where a player is, and what keeps them from queueing.
struct player_status {
  std::string id;
  std::optional<client::ticket> ticket;  ///< Their live one.
  /// The latest in which they still have a seat, with a fresh join token: the way back after a
  /// crash.
  std::optional<match> running_match;
  std::optional<match> last_match;
  std::optional<client::party> party;
  std::map<std::string, double> ratings;  ///< By mode.
  std::optional<duration> cooldown;       ///< What is left of it.
  std::optional<client::ban> ban;
  std::optional<client::ticket> last_ticket;  ///< The newest that is kept, without its match.
};

enum class queue_state : std::uint8_t { open, paused, closed };

struct role_outlook {
  std::uint64_t players = 0;              ///< Who wait, and would take the role.
  std::optional<duration> expected_wait;  ///< Of a solo player who takes no other.
};

struct queue {
  std::string mode;
  std::string region;  ///< In a change, left out for all of the mode's.
  queue_state state{};
  std::string message;  ///< The operator's, for players.
  std::uint64_t players = 0;
  std::optional<duration> expected_wait;  ///< Left out where nothing supports one.
  std::map<std::string, role_outlook> roles;
};

/// What is left out does not narrow the list.
struct ticket_filter {
  std::string mode;
  std::string region;
  std::optional<duration> older_than;
  std::string cursor;  ///< The `next` of the page before.
  std::optional<std::uint32_t> limit;
};

struct ticket_page {
  struct entry {
    client::ticket ticket;
    std::string mode;
    std::vector<std::string> players;
    std::string match_id;  ///< In a history, if it was matched.
  };

  std::vector<entry> tickets;  ///< Oldest first.
  std::string next;            ///< Empty on the last page.
};

/// What is left out does not narrow the history.
struct history_filter {
  std::string since;   ///< A time as RFC 3339 writes it, or a date in UTC.
  std::string cursor;  ///< The `next` of the page before.
  std::optional<std::uint32_t> limit;
};

/// A page of one player's past, newest first.
struct history_page {
  /// A cooldown, a ban, or leaving a match.
  struct event {
    std::string type;
    std::string at;
    std::string by;  ///< The operator or backend who did it, if one did.
  };

  std::vector<ticket_page::entry> tickets;
  std::vector<match> matches;  ///< Of those tickets.
  std::vector<event> events;   ///< On the first page.
  std::string next;            ///< Empty on the last page.
  bool is_behind = false;      ///< History is catching up, so the newest may be missing.
};

struct erasure {
  bool is_complete = false;  ///< Otherwise the cluster is still at it, and finishes by itself.
};

/// What a genuine join token says.
struct join_claims {
  std::string player_id;
  std::string match_id;
  std::string team;
  std::string role;
  std::string server_id;
  std::chrono::system_clock::time_point expires;
};

struct error {
  /// The API's `error`, such as "player_busy", or one of the client's own three below.
  std::string code;
  std::string message;
  std::map<std::string, std::string> details;
  std::optional<duration> retry_after;

  /// No node answered in time, so the outcome is unknown.
  static constexpr std::string_view unreachable = "unreachable";
  /// A node's reply could not be read.
  static constexpr std::string_view bad_reply = "bad_reply";
  static constexpr std::string_view bad_join_token = "bad_join_token";
};

/// How a call was sent. The outcome of every try but the last is unknown.
struct attempts {
  unsigned count = 0;
  clock::time_point asked;
  clock::time_point last_sent;
};

/// A value, or else an error.
template <class Value>
struct reply {
  std::optional<Value> value;
  client::error error;
  unsigned status = 0;  ///< As in HTTP. Zero if no node gave one.
  attempts tries;

  explicit operator bool() const { return value.has_value(); }
  const Value& operator*() const { return value.value(); }
  const Value* operator->() const { return &value.value(); }
};

template <class Value>
using handler = std::function<void(const reply<Value>&)>;

}  // namespace greenroom::client
