// The API's objects, with the field names of the wire. Durations are seconds.

export type Scalar = string | number | boolean;
export type Attributes = Record<string, Scalar | Scalar[] | Record<string, number>>;

export interface PlayerRequest {
  /** Needed, unless the token is this player's. */
  id?: string;
  rating?: number;
  /** By `MODE` or `MODE:ROLE`. */
  ratings?: Record<string, number>;
  /** In order of preference, like `idols`. */
  roles?: string[];
  idols?: string[];
  /** Milliseconds, by region. */
  latency?: Record<string, number>;
  /** Players never to be matched with. */
  blocks?: string[];
  /** They win over the ticket's. */
  attributes?: Attributes;
  /** Comes back in the match. */
  data?: unknown;
}

export interface TicketRequest {
  /** Left out, the client makes one. */
  id?: string;
  /** Needed, unless there is a `code`. */
  mode?: string;
  region?: string;
  /** Needed, unless the token is a player's or there is a `party`. Several play together. */
  players?: PlayerRequest[];
  /** The id of the party whose members are the players. */
  party?: string;
  attributes?: Attributes;
  /** Further modes to wait in at the same time. */
  also?: string[];
  /** False keeps strangers out of this party's team. */
  fill?: boolean;
  /** False refuses a seat in a match that has begun. */
  backfill?: boolean;
  /** The ticket expires if nobody follows or reads it for this long. */
  lease?: number;
  /** Opens a private hall. */
  private?: boolean;
  /** Joins the private hall that has this share code. */
  code?: string;
}

interface TicketBase {
  id: string;
  version: number;
  waited: number;
  /** When it was made, in UTC, as RFC 3339 writes it. */
  at: string;
  /** Seconds from now. Only a reply about a ticket that waits has it, if like tickets support one. */
  expected_wait?: number;
}

export interface SeatedTicket extends TicketBase {
  state: "seated";
  hall: Hall;
}

export interface AcceptingTicket extends TicketBase {
  state: "accepting";
  ready: { expires_in: number; accepted: number; needed: number };
  match: MatchGlimpse;
}

export interface EndedTicket extends TicketBase {
  state: "cancelled" | "expired";
  reason: { code: string; message: string };
}

export type Ticket =
  | (TicketBase & { state: "waiting" })
  | SeatedTicket
  | AcceptingTicket
  | (TicketBase & { state: "reserved"; match: MatchGlimpse })
  | (TicketBase & { state: "matched"; match: Match })
  | EndedTicket;

export interface Match {
  id: string;
  state: "forming" | "playing" | "closed";
  version: number;
  /** When it began. */
  at?: string;
  mode: string;
  region: string;
  attributes: Attributes;
  teams: { name: string; bots: number; players: Seat[] }[];
  spectators?: Seat[];
  /** As a private hall's master set them. */
  settings?: unknown;
  server?: Server;
  backfill?: { open: boolean; server_is_silent?: true };
  result?: {
    ranks?: number[];
    leavers?: string[];
    ratings?: { id: string; before: number; after: number }[];
    void?: true;
    timed_out?: true;
    /** Only history has it, and it moved no rating. */
    late?: true;
    /** A player is not shown it. */
    data?: unknown;
  };
  /** For a player's token only. */
  you?: { team: string; role?: string; join_token?: string };
}

/** A player sees little of a match before its commit, or after leaving it. */
export type MatchGlimpse = Partial<Match> & { id: string };

/** A player is shown only the `id`, `role` and `idol` of others. */
export interface Seat {
  id: string;
  ticket_id?: string;
  rating?: number;
  role?: string;
  idol?: string;
  data?: unknown;
  join_token?: string;
}

export interface Server {
  id: string;
  host: string;
  ports: Record<string, number>;
  data: unknown;
}

/** One rank for each team. The lowest wins, and equal ranks tie. */
export type Result = ({ ranks: number[]; leavers?: string[] } | { void: true }) & {
  /** Anything of the studio's own, for history. */
  data?: unknown;
};

export interface Hall {
  id: string;
  version: number;
  mode: string;
  /** None once it has ended. */
  members: HallMember[];
  /** A private hall's, like the fields that follow. */
  code?: string;
  master?: string;
  round?: number;
  locked?: boolean;
  settings?: unknown;
}

export interface HallMember {
  id: string;
  idol?: string;
  state: MemberState;
  ready: boolean;
  /** A team's name, or `"spectators"`. */
  team: string;
  data?: unknown;
}

export type MemberState = "present" | "playing" | "away";

/** What is left out stays as it is, here and in the other changes. */
export interface HallChange {
  /** They go into the match, and new ones clear the ready marks. */
  settings?: unknown;
  master?: string;
  locked?: boolean;
}

export interface HallMemberChange {
  idols?: string[];
  team?: string;
  ready?: boolean;
  /** The other members see it. */
  data?: unknown;
}

export interface PartyEntry {
  /** Needed, unless the token is a player's. The other members see `roles`, `idols` and `data`. */
  player?: PlayerRequest;
  /** The member is away once nobody has followed or read for them for this long. */
  lease?: number;
}

export interface Party {
  id: string;
  version: number;
  /** Longest-standing first. None once it has ended, or the player has left it. */
  members: PartyMember[];
  code?: string;
  leader?: string;
  /** Its live ticket. */
  ticket_id?: string;
  /** Its latest ticket, live or not. */
  last_ticket_id?: string;
}

/** A player is shown only their own `rating`, `ratings`, `latency` and `attributes`. */
export interface PartyMember extends Omit<PlayerRequest, "blocks"> {
  id: string;
  state: MemberState;
  ready: boolean;
  roles: string[];
}

export interface PartyMemberChange extends Omit<PlayerRequest, "id"> {
  ready?: boolean;
}

export interface Player {
  id: string;
  ticket: Ticket | null;
  /** The newest that is kept, live or not. */
  last_ticket: (ListedTicket & { reason?: EndedTicket["reason"]; match_id?: string }) | null;
  last_match: MatchGlimpse | null;
  /** The latest in which they still have a seat, with a fresh join token. */
  running_match: Match | null;
  party: Party | null;
  /** By mode. */
  ratings: Record<
    string,
    { rating: number; deviation?: number; volatility?: number; games: number }
  >;
  cooldown: number | null;
  ban: Ban | null;
}

export interface Ban {
  /** Left out, for good. When it is read, what is left of it. */
  for?: number;
  /** Left out, all. */
  modes?: string[];
  /** A player's token is not shown it. */
  reason?: string;
}

export interface QueueChange {
  state: "open" | "paused" | "closed";
  /** Left out, all of the mode's. */
  region?: string;
  /** For players. */
  message?: string;
}

export interface Queue extends QueueChange {
  mode: string;
  region: string;
  players: number;
  /** Seconds. Left out where nothing supports one. */
  expected_wait?: number;
  /** Those who would take each role, and the wait of a solo player who takes no other. */
  roles: Record<string, { players: number; expected_wait?: number }>;
}

export interface TicketFilter {
  mode?: string;
  region?: string;
  older_than?: number;
}

export type ListedTicket = Pick<Ticket, "id" | "state" | "version" | "waited" | "at"> & {
  mode: string;
  players: { id: string }[];
};

export interface HistoryFilter {
  /** A time as RFC 3339 writes it, or a date in UTC. */
  since?: string;
  /** The `next` of the page before. */
  cursor?: string;
  limit?: number;
}

/** A page of one player's past, newest first. */
export interface History {
  tickets: (ListedTicket & { match_id?: string; reason?: EndedTicket["reason"] })[];
  /** Of those tickets. */
  matches: Match[];
  /** On the first page: their latest cooldowns, bans and leavings. */
  events: (Happening & { ban?: Ban })[];
  next: string | null;
  /** History is catching up, so the newest may be missing. */
  behind?: true;
}

export interface Explanation {
  ticket: Ticket;
  /** A player's token is not shown it. */
  request?: TicketRequest;
  queues: {
    mode: string;
    region: string;
    summary: string;
    candidates: number;
    /** By rule. */
    turned_away: Record<string, number>;
    blamed: { rule: string; attribute?: string; role?: string; gives_way_in?: number }[];
    short_of_servers: boolean;
    window?: number;
    widens_in?: number;
    expected_wait?: number;
  }[];
  story: (Happening & { ago: number })[];
}

export interface Happening {
  type: string;
  time: number;
  at: string;
  match_id?: string;
  player_id?: string;
  cooldown?: number;
  /** The operator or backend who did it, such as `operator:ana`. */
  by?: string;
}

/** Its ticket or match is shown as it is now, not as it was then. */
export interface FeedEvent extends Happening {
  cursor: string;
  ticket?: Ticket;
  request?: TicketRequest;
  match?: Match;
  mode?: string;
  region?: string;
  server?: Server;
  message?: string;
  ban?: Ban;
}

export interface CallOptions {
  signal?: AbortSignal;
}
