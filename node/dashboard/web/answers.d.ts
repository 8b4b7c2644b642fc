// The node's answers, as far as the dashboard reads them. A time is in seconds on the cluster's
// clock, which stands still through an outage, and a date is in seconds since 1970.

interface Overview {
  history_report: { state: string; trouble?: string; behind: number };
  history_down?: Onset;
  history_behind?: Onset;
  node: string;
  sequencer: string;
  nodes: Member[];
  departures: { date: number; node: string; drained: boolean }[];
  queues: Queue[];
  present: PackedMoment;
  history: PackedMoment[];
  open_halls: number;
  halls: Hall[];
  open_parties: number;
  parties: Party[];
  matches: RecentMatch[];
  chosen?: { id: number; matches: RecentMatch[] };
  quality: { recent_span: number; queues: Quality[]; warnings: QualityWarning[] };
}

interface Onset {
  since: number;
  or_earlier?: boolean;
}

interface Member {
  name: string;
  address: string;
  draining: boolean;
}

interface Queue {
  id: number;
  mode: string;
  region: string;
  node: string;
  waiting: number;
  state: "open" | "paused" | "closed";
  message: string;
  shortage?: { since: string; cause: string };
  paused?: Onset;
  uneven?: Onset;
}

interface PackedMoment {
  time: number;
  date: number;
  waiting: number;
  tickets: number;
  matches: number;
  queues: [id: number, waiting: number, median: number, longest: number, ...ratings: number[]][];
}

interface Hall {
  id: string;
  mode: string;
  region: string;
  private: boolean;
  size: number;
  waited?: number;
  members: (GroupMember & { idol?: string; team: string })[];
}

interface GroupMember {
  id: string;
  state: "present" | "playing" | "away";
  ready: boolean;
}

interface Party {
  id: string;
  leader: string;
  ticket_id?: string;
  members: GroupMember[];
}

interface Seat {
  id: string;
  ticket_id: string;
  rating?: number;
  role?: string;
  idol?: string;
}

interface Team {
  name: string;
  bots: number;
  players: Seat[];
}

interface RecentMatch {
  id: string;
  mode: string;
  region: string;
  date: number;
  teams: Team[];
  server?: string;
  ranks?: number[];
}

interface Match {
  id: string;
  state: string;
  mode: string;
  region: string;
  teams: Team[];
  server?: { id: string; host: string };
}

type Spread = { mean: number; p50: number; p90: number; p99: number; max: number } | null;

interface Tally {
  counts: { matches: number; matched: number; cancelled: number; expired: number };
  wait: Spread;
  rating_gap: Spread;
  ping: Spread;
  cancel_rate: number | null;
  expiry_rate: number | null;
  failed_accept_rate: number | null;
  failed_allocation_rate: number | null;
  rematch_rate: number | null;
}

interface Band {
  band: string;
  games: number;
  sides: { side: string; win_rate: number }[];
}

/** One for each of the overview's queues, in the same order. */
interface Quality {
  recent: Tally;
  win_rates: Band[];
}

interface QualityWarning {
  mode: string;
  region: string;
  side: string;
  band: string;
  win_rate: number;
  games: number;
}

interface Ticket {
  id: string;
  state: string;
  at: string;
  waited: number;
  match?: Match;
  hall?: { id: string; members: { id: string }[] };
  ready?: { expires_in: number; accepted: number; needed: number };
  reason?: { code: string; message: string };
}

interface Player {
  id: string;
  last_ticket: Ticket | null;
  last_match: Match | null;
  ratings: Record<string, { rating: number }>;
  cooldown: number | null;
  ban: { for?: number; modes?: string[]; reason?: string } | null;
}

interface QueueExplanation {
  mode: string;
  region: string;
  summary: string;
  candidates: number;
  turned_away: Record<string, number>;
  blamed: { rule: string }[];
  window?: number;
  widens_in?: number;
  expected_wait?: number;
  short_of_servers?: boolean;
}

interface StoryEvent {
  type: string;
  at: string;
  match_id?: string;
  player_id?: string;
  by?: string;
}

type Attribute = string | number | boolean | (string | number | boolean)[] | Record<string, number>;

interface PlayerRequest {
  id: string;
  rating?: number;
  ratings?: Record<string, number>;
  roles?: string[];
  idols?: string[];
  latency?: Record<string, number>;
  blocks?: string[];
  attributes?: Record<string, Attribute>;
}

interface TicketRequest {
  mode?: string;
  also?: string[];
  region?: string;
  party?: string;
  players: PlayerRequest[];
  attributes?: Record<string, Attribute>;
  fill?: false;
  backfill?: false;
  private?: true;
}

interface Explained {
  ticket: Ticket;
  request?: TicketRequest;
  queues: QueueExplanation[];
  story: StoryEvent[];
}

interface PastMatch extends Match {
  result?: {
    ranks?: number[];
    leavers?: string[];
    ratings?: { id: string; before: number; after: number }[];
    void?: true;
  };
}

interface Past {
  tickets: (Ticket & { mode: string; match_id?: string })[];
  matches: PastMatch[];
  events: { type: string; at: string; by?: string; ban?: { reason?: string } }[];
  next: string | null;
  behind?: true;
}
