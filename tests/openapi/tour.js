// A conversation that uses every route and socket operation, and meets every status. Its modes
// leave no choice of teams, so each run has the same answers but for ids and times.

import { ask, until } from "../processes/conversation.js";

export const config = `retention = "1h"
wrong_codes = { per_player = 1, within = "1h" }

[modes.hunt]
teams = [{ name = "monster", size = 1 }, { name = "hunters", roles = { scout = 1, medic = 1 } }]
strategy = "oldest_first"
window = { start = 100, step = 25, every = "1h", max = 300 }
timeout = "24h"
regions = ["eu", "us"]
max_latency = 80
same = ["build"]
overlap = ["maps"]
ready_check = "1h"
cooldown = { start = "1h", max = "2h" }
allocator = { kind = "webhook", url = "{allocator}" }
backfill = true
ratings = "glicko2"
match_timeout = "24h"

[modes.race]
teams = 1
team_size = 1
window = false

[modes.live]
kind = "hall"
size = 3
timeout = "24h"
idle_timeout = "24h"
away_timeout = "24h"

[modes.custom]
kind = "hall"
teams = [{ name = "red", size = 1 }, { name = "blue", size = 1 }]
spectators = 1
require_ready = true
`;

export const operator = { as: { role: "operator" } };
const player = (sub) => ({ as: { role: "player", sub, rating: 1500 } });
const server = { as: { role: "server", sub: "{hunt}" } };
const refused = (error, more) => ({ reply: { error }, ...more });

export function hunters(id, [scout, medic], build = "1.4") {
  const latency = { eu: 30, us: 120 };
  const players = [
    {
      id: scout,
      rating: 1510,
      roles: ["scout"],
      latency,
      blocks: ["eve"],
      data: { skin: [7, "é"] },
    },
    { id: medic, rating: 1, ratings: { "hunt:medic": 1490 }, roles: ["medic"], latency },
  ];
  return { id, mode: "hunt", attributes: { build, maps: ["dust", "ice"] }, players };
}

export function monster(id, build = "1.4") {
  const players = [{ id, rating: 1500, latency: { eu: 40 } }];
  return { id: `t-${id}`, mode: "hunt", attributes: { build, maps: ["ice"] }, players };
}

export function answer(verb, ticket, playerId, match, more) {
  const body = { player_id: playerId, match_id: match };
  return ask(200, `POST /v1/tickets/${ticket}/${verb}`, body, more);
}

const party = hunters("t-party", ["ana", "ben"]);
const accepting = { state: "accepting" };

const tickets = [
  ask(201, "POST /v1/tickets", party),
  ask(200, "POST /v1/tickets", party),
  ask(409, "POST /v1/tickets", { ...party, lease: 3600 }, refused("id_in_use")),
  ask(409, "POST /v1/tickets", { ...party, id: "t-again" }, refused("player_busy")),
  ask(201, "POST /v1/tickets", { ...monster("old", "1.3"), lease: 3600 }),
  until("/v1/tickets/t-party/explain", { queues: [{ candidates: 1 }] }),
  ask(200, "GET /v1/tickets/t-old?after_version=1&wait=0.01"),
  ask(200, "DELETE /v1/tickets/t-old"),
  ask(404, "DELETE /v1/tickets/never%2Fmade", undefined, refused("unknown_ticket")),

  ask(201, "POST /v1/tickets", monster("shy")),
  until("/v1/tickets/t-shy?after_version=1", accepting, { keep: { declined: "match.id" } }),
  answer("decline", "t-shy", undefined, "{declined}", player("shy")),
  ask(409, "POST /v1/tickets", { ...monster("shy"), id: "t-shy-2" }, refused("on_cooldown")),
  ask(200, "GET /v1/players/shy"),
];

const match = [
  ask(201, "POST /v1/tickets", monster("cal"), player("cal")),
  until("/v1/tickets/t-cal", accepting, { keep: { hunt: "match.id" }, ...player("cal") }),
  ask(409, "POST /v1/tickets/t-cal/accept", { player_id: "cal", match_id: "{declined}" }),
  ask(409, "POST /v1/matches/{hunt}/result", { void: true }, refused("match_not_started")),
  answer("accept", "t-party", "ana", "{hunt}"),
  answer("accept", "t-party", "ben", "{hunt}"),
  answer("accept", "t-cal", "cal", "{hunt}", { reply: { state: "reserved" } }),
  until("/v1/matches/{hunt}?after_version=1", { state: "playing" }, server),
  { allocator: true, expect: { body: { id: "{hunt}" } } },
  ask(200, "GET /v1/tickets/t-cal", undefined, player("cal")),
  ask(409, "DELETE /v1/tickets/t-cal", undefined, refused("too_late")),

  ask(
    200,
    "POST /v1/matches/{hunt}/leave",
    { player_id: "cal", ticket_id: "t-cal", bar: true },
    server,
  ),
  ask(201, "POST /v1/tickets", monster("dee")),
  until("/v1/tickets/t-dee", accepting),
  answer("accept", "t-dee", "dee", "{hunt}", { reply: { state: "matched" } }),
  ask(200, "POST /v1/matches/{hunt}/backfill", { open: false }, server),
  ask(400, "POST /v1/matches/{hunt}/result", { ranks: [1] }, refused("wrong_rank_count")),
  ask(200, "POST /v1/matches/{hunt}/result", { ranks: [2, 1], leavers: ["cal"] }, server),
  ask(409, "POST /v1/matches/{hunt}/result", { ranks: [1, 2] }, refused("result_conflict")),
  ask(200, "GET /v1/players/ana"),
  ask(404, "GET /v1/matches/none", undefined, refused("unknown_match")),
];

export function seat(id, idol, where) {
  return { id: `t-${id}`, players: [{ id, idols: [idol] }], ...where };
}

const withCode = { code: "{code}" };

const halls = [
  ask(201, "POST /v1/tickets", seat("fay", "subaru", { mode: "live" })),
  until("/v1/tickets/t-fay", { state: "seated" }, { keep: { public: "hall.id" } }),
  ask(201, "POST /v1/tickets", seat("gus", "rei", { mode: "live", private: true }), {
    keep: { hall: "hall.id", code: "hall.code" },
  }),
  ask(409, "POST /v1/tickets", seat("hal", "rei", withCode), refused("idol_taken")),
  ask(201, "POST /v1/tickets", seat("hal", "mao", withCode)),
  ask(404, "POST /v1/tickets", seat("eve", "mao", { code: "ACDEFHJKMN" }), refused("unknown_hall")),
  ask(429, "POST /v1/tickets", seat("eve", "mao", withCode), refused("rate_limited")),
  ask(403, "POST /v1/halls/{hall}/start", { round: 1 }, refused("not_master", player("hal"))),
  ask(
    200,
    "POST /v1/halls/{hall}/start",
    { player_id: "gus", round: 1 },
    { keep: { round: "id" } },
  ),
  ask(200, "GET /v1/halls/{hall}?after_version=1", undefined, { keep: { seen: "version" } }),
  ask(200, "POST /v1/halls/{hall}/remove", {
    player_id: "gus",
    target_id: "hal",
    version: "{seen}",
  }),
  ask(200, "POST /v1/matches/{round}/result", { void: true }),
];

const ofParty = (path = "") => `/v1/parties/p1${path}`;
const invited = { code: "{invitation}", lease: 3600 };
const lea = {
  id: "lea",
  rating: 1400,
  ratings: { hunt: 1450 },
  idols: ["mao"],
  latency: { eu: 9 },
};

const parties = [
  ask(
    201,
    "POST /v1/parties",
    { id: "p1", lease: 3600 },
    { keep: { invitation: "code" }, ...player("kim") },
  ),
  ask(200, "POST /v1/parties/join", { ...invited, player: lea }),
  ask(200, "POST /v1/parties/join", invited, player("max")),
  ask(
    200,
    `PATCH ${ofParty("/members/max")}`,
    { ready: true, attributes: { build: "1.4" }, data: { hat: 3 } },
    player("max"),
  ),
  ask(403, `PATCH ${ofParty()}`, { leader: "max" }, refused("not_leader", player("max"))),
  ask(200, `PATCH ${ofParty()}`, { leader: "max" }, player("kim")),
  ask(
    201,
    "POST /v1/tickets",
    { id: "t-p1", mode: "custom", private: true, party: "p1" },
    { keep: { lobby: "hall.id", lobby_code: "hall.code" }, ...player("max") },
  ),
  ask(200, `GET ${ofParty("?after_version=1")}`, undefined, { reply: { ticket_id: "t-p1" } }),
  ask(200, "PATCH /v1/halls/{lobby}", { settings: { map: "ice" }, locked: true }, player("max")),
  ask(
    409,
    "PATCH /v1/halls/{lobby}/members/kim",
    { team: "blue" },
    refused("team_full", player("kim")),
  ),
  ask(200, "PATCH /v1/halls/{lobby}/members/kim", { ready: true, data: 7 }, player("kim")),
  ask(409, "POST /v1/halls/{lobby}/start", { round: 1 }, refused("not_ready", player("max"))),
  ask(200, "PATCH /v1/halls/{lobby}/members/lea", { ready: true, idols: ["rei"] }),
  ask(
    200,
    "POST /v1/halls/{lobby}/start",
    { round: 1 },
    { reply: { you: { team: "spectators" } }, keep: { custom: "id" }, ...player("max") },
  ),
  ask(
    200,
    `POST ${ofParty("/remove")}`,
    { target_id: "lea", version: 99, bar: true },
    player("max"),
  ),
  ask(200, "GET /v1/players/kim", undefined, { reply: { party: { id: "p1" } } }),
];

const say = (socket, status, id, op, body, more) => ({
  socket,
  send: { id, op, body },
  expect: { status },
  ...more,
});
const pushed = (socket, push, body, more) => ({ socket, expect: { push, body }, ...more });
const ivy = { id: "ivy", attributes: { likes: { ice: 2 } }, data: 1.5 };
const race = { mode: "race", fill: true, players: [ivy] };
const packed = { msgpack: true };

const sockets = [
  say("game", 401, 1, "get_player", { id: "ivy" }),
  say("game", 200, 2, "hello", {}, player("ivy")),
  say("game", 200, "three", "follow", { player: "ivy" }),
  say("backend", 200, 1, "hello", { join_tokens: true }, { as: { role: "backend" }, ...packed }),
  say("backend", 201, 2, "create_ticket", race, { keep: { made: "id" }, ...packed }),
  pushed("backend", "ticket", { state: "matched" }, { keep: { race: "match.id" } }),
  pushed("game", "ticket", { id: "{made}", state: "matched" }),
  say("game", 200, 4, "follow", { match: "{race}" }),
  say("backend", 200, 3, "report_result", { id: "{race}", ranks: [1] }, packed),
  pushed("game", "match", { state: "closed" }),
  say("backend", 200, 4, "follow", { hall: "{hall}" }),
  pushed("backend", "hall", { id: "{hall}" }),
  say("backend", 200, 5, "unfollow", { hall: "{hall}" }),
  say("backend", 200, "party", "follow", { party: "p1" }),
  pushed("backend", "party", { id: "p1" }),
  say("backend", 200, 6, "export_ratings", { mode: "hunt" }),
  say("backend", 429, 7, "create_ticket", seat("eve", "mao", withCode)),
  say("backend", 400, 8, "no_such_op", {}),
  {
    socket: "backend",
    send: ["t-fay", "t-old"].map((id) => ({ id, op: "get_ticket", body: { id } })),
    expect: { status: 200 },
  },
  { socket: "backend", send: "not a message", expect: { status: 400 } },
];

const ban = { for: 3600, modes: ["hunt"], reason: "aimbot" };
const closing = { state: "closed", message: "Back on Friday." };

const acts = [
  ask(201, "POST /v1/tickets", { ...monster("lee", "1.1"), backfill: false }),
  ask(201, "POST /v1/tickets", monster("moe", "1.2")),
  ask(200, "GET /v1/tickets?mode=hunt&region=eu&older_than=0&limit=1", undefined, {
    keep: { rest: "next" },
  }),
  ask(200, "GET /v1/tickets?mode=hunt&cursor={rest}", undefined, { reply: { next: null } }),
  ask(200, "DELETE /v1/tickets/t-moe", { penalty: false }),
  ask(200, "PUT /v1/players/lee/ban", ban, { reply: { ticket: null } }),
  ask(403, "POST /v1/tickets", { ...monster("lee"), id: "t-lee-2" }, refused("banned")),
  ask(200, "DELETE /v1/players/lee/ban", undefined, { reply: { ban: null } }),
  ask(200, "PUT /v1/players/lee/cooldown", { for: 3600 }),
  ask(200, "DELETE /v1/players/lee/cooldown", undefined, { reply: { cooldown: null } }),
  ask(200, "GET /v1/players/lee/history?since=2020-01-01&limit=5"),
  ask(200, "GET /v1/players/shy/history"),
  ask(200, "DELETE /v1/players/nobody"),
  ask(200, "PUT /v1/queues/race", closing, operator),
  ask(409, "POST /v1/tickets", { mode: "race", players: [{ id: "lee" }] }, refused("queue_closed")),
  ask(200, "GET /v1/queues", undefined, player("lee")),
  ask(200, "PUT /v1/queues/race", { state: "open" }, operator),
  ask(200, "POST /v1/matches/{hunt}/result", { void: true }, { reply: { result: { void: true } } }),
];

const deep = Array.from({ length: 33 }).reduce((inner) => [inner], []);

const refusals = [
  ask(400, "POST /v1/tickets", { mode: "race", players: [{ id: "jo", rating: "high" }] }),
  ask(401, "GET /v1/players/ana", undefined, { as: null }),
  ask(403, "GET /v1/tickets/t-fay", undefined, player("eve")),
  ask(404, "GET /v1/nothing", undefined, refused("unknown_route")),
  ask(405, "PUT /v1/tickets", {}, refused("wrong_method")),
  ask(410, "GET /v1/events?cursor=999999", undefined, refused("cursor_expired")),
  ask(413, "POST /v1/tickets", { mode: "race", players: [{ id: "jo", data: deep }] }),
  ask(400, "GET /v1/ws"),
];

const imported = [{ id: "kit", rating: 1720.5, deviation: 60, volatility: 0.05, games: 31 }];
/** Its body is free to change. */
const unpromised = { unpromised: true, ...operator };

const operating = [
  ask(200, "POST /v1/ratings/hunt", { players: imported }),
  ask(200, "GET /v1/ratings/hunt?limit=4", undefined, { keep: { page: "next" } }),
  ask(200, "GET /v1/ratings/hunt?cursor={page}"),
  ask(200, "GET /v1/events?limit=2", undefined, { keep: { cursor: "next" } }),
  ask(200, "GET /v1/events?cursor={cursor}&wait=1"),
  ask(200, "GET /v1/events?limit=8&compact=true"),
  ask(200, "GET /v1/keys", undefined, { as: null }),
  ask(200, "GET /v1/cluster", undefined, operator),
  ask(200, "GET /v1/quality", undefined, operator),
  ask(200, "GET /v1/overview", undefined, unpromised),
  ask(200, "GET /metrics", undefined, unpromised),
  ask(200, "GET /openapi.json", undefined, { ...unpromised, as: null }),
  ask(200, "GET /", undefined, unpromised),
  ask(200, "GET /v1/rules", undefined, operator),
  ask(200, "PUT /v1/rules", { text: "[modes.duel]", version: 1 }, operator),
  ask(409, "PUT /v1/rules", { text: "[modes.race]", version: 1 }, operator),
  ask(200, "GET /v1/tickets/t-fay", undefined, { reply: { state: "expired" } }),
  ask(200, "GET /healthz"),
  ask(200, "GET /readyz"),
  ask(200, "POST /v1/drain", undefined, { reply: { drained: true }, patient: true, ...operator }),
  ask(503, "GET /readyz"),
  ask(503, "POST /v1/tickets", { mode: "duel", players: [{ id: "jo", rating: 1500 }] }),
];

export const tour = [
  ...tickets,
  ...match,
  ...halls,
  ...parties,
  ...sockets,
  ...acts,
  ...refusals,
  ...operating,
];
