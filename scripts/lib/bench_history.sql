-- For scripts/bench: copies a history's tickets, seats and matches into 500 further runs.
PRAGMA busy_timeout = 10000;
PRAGMA cache_size = -2000000;
PRAGMA synchronous = OFF;
BEGIN;
CREATE TEMP TABLE copies AS
  WITH RECURSIVE counted (run) AS (SELECT 1 UNION ALL SELECT run + 1 FROM counted WHERE run < 500)
  SELECT run << 44 AS base, 'm' || run AS prefix FROM counted;
CREATE TEMP TABLE first_tickets AS SELECT * FROM tickets;
CREATE TEMP TABLE first_players AS SELECT * FROM ticket_players;
CREATE TEMP TABLE first_matches AS SELECT * FROM matches;
INSERT INTO tickets
  SELECT base + ticket, ticket_id, created_at, players, mode, region, state, reason, waited,
    prefix || substr(match_id, instr(match_id, '-')), base + last_event, shown_bytes, packed
  FROM copies CROSS JOIN first_tickets;
INSERT INTO ticket_players
  SELECT base + ticket, place, 'p' || (abs(random()) % 200000), prefix || substr(match_id, instr(match_id, '-')),
    team, role, idol, rating, latency, came_late, has_left, rank, outcome
  FROM copies CROSS JOIN first_players;
INSERT INTO matches
  SELECT prefix || substr(match_id, instr(match_id, '-')), started_at, mode, region, server_id, version,
    base + last_event, shown_bytes, packed
  FROM copies CROSS JOIN first_matches;
COMMIT;
PRAGMA wal_checkpoint(TRUNCATE);
