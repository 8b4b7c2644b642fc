# Sourced by scripts/bench: one function for each row of its table that is about time.

duels='retention = "1m"
history = false
[modes.duel]'
# For tickets that are to wait. Those that end are soon forgotten, so the node keeps its size.
patient_duels='retention = "2s"
history = false
max_waiting = 2000000
[modes.duel]
timeout = "1h"'

at_most() { echo $(($1 < $2 ? $1 : $2)); }

# flat_out: tickets matched a second. `load` fails if one is lost or booked twice.
flat_out() {
  timeout --foreground --preserve-status --signal INT "$seconds" \
    "$greenroom" load --url "$urls" --mode duel --tickets 1e9 --json | jq .tickets_per_second
}

# over_http polls|feed: HTTP answers a connection's requests in turn, and a long poll would
# hold up those behind it. So each of the 64 x 16 requests in flight has a connection of its own.
over_http() {
  wrk --threads 1 --connections 1024 --duration "$seconds" --timeout 60 \
    --script scripts/lib/bench_http.lua "$urls" -- "$1" | tail -n 1
}

# against_redis START DRIVE WHAT TARGET [RULES]. Redis has no retention to wait for, and a short turn is
# kind to it: it has fewer keys, and fewer rewrites of its log.
against_redis() {
  local rate
  measure_redis "$(at_most "$seconds" 15)"
  figure "the Redis script, tickets/s" "$redis_rate"
  "$1" "${5:-$duels}"
  rate=$($2)
  figure "$3, tickets/s" "$rate"
  figure "times the Redis script" "$(calc "$rate / $redis_rate")" ">=" "$4"
}

row_sockets() { against_redis one_node flat_out "one node on SQLite, msgpack sockets" 1.75; }
row_cluster() { against_redis three_nodes flat_out "three nodes on etcd, msgpack sockets" 0.75; }
row_postgres() { against_redis three_on_postgres flat_out "three nodes on PostgreSQL, msgpack sockets" 0.75; }

# History may fall behind a flood, and catches up from what the ledger retains.
row_history() {
  local report start made
  against_redis one_node flat_out "one node on SQLite with history" 1 '[modes.duel]'
  start=$(calc "$EPOCHREALTIME - $seconds")
  made=$(curl -sf "$urls/v1/cluster" | jq .counts.tickets)
  while sleep 1 && report=$(curl -sf "$urls/v1/cluster" | jq .history); [ "$(jq '.behind > 0' <<<"$report")" = true ]; do :; done
  figure "history's own rate, until it had caught up, tickets/s" "$(calc "$made / ($EPOCHREALTIME - $start)")" ">=" 10000
  figure "events lost" "$(jq .lost_events <<<"$report")" "<=" 0
}

# Real rows, copied 500 times over, and dealt to 200,000 players at random.
row_past() {
  local player
  one_node '[modes.duel]'
  "$greenroom" load --url "$urls" --mode duel --tickets 20000 >/dev/null
  curl -sf "$urls/v1/players/nobody/history" >/dev/null
  kill -STOP "${nodes[0]}"
  sqlite3 "$folder/journal.db-history" <scripts/lib/bench_history.sql >/dev/null
  sync # Or reads would wait behind the writing of those 7 GB.
  kill -CONT "${nodes[0]}"
  await "${nodes[0]}" "$folder/n0.log" curl -sf --max-time 5 "$urls/v1/players/nobody/history"
  figure "tickets in history" "$(sqlite3 "$folder/journal.db-history" 'SELECT count(*) FROM tickets')" ">=" 10000000
  for player in {1..200}; do
    curl -sf -o /dev/null -w '%{time_total}\n' "$urls/v1/players/p$player/history"
  done | sort -g >"$folder/times"
  figure "a page of up to 50 tickets with their matches, the median of 200 players, ms" \
    "$(calc "1000 * $(sed -n 100p "$folder/times")")"
  figure "the slowest of them, ms" "$(calc "1000 * $(tail -n 1 "$folder/times")")" "<" 50
}

row_http() {
  against_redis one_node "over_http polls" "one node, POSTs and a long poll for each" 0.5
  figure "the busiest thread's share of the node's CPU, %" "$(busiest_share "${nodes[0]}")" "<" 40
  stop_servers
  against_redis one_node "over_http feed" "one node, POSTs and the event feed" 0.5
  figure "the busiest thread's share of the node's CPU, %" "$(busiest_share "${nodes[0]}")" "<" 40
}

# players_at PROGRAM RULES: sets `player_rate`, `player_cost` in microseconds of the node's CPU, and
# `player_share`. They all come from one address, which a real game's players do not.
players_at() {
  local greenroom=$1 counts first last cpu ticks i span
  local -x GREENROOM_SECRET
  GREENROOM_SECRET=$(openssl rand -hex 32)
  span=$(at_most "$seconds" 30)
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$folder/key.pem" -out "$folder/chain.pem" 2>/dev/null
  flags=(--tls-cert "$folder/chain.pem" --tls-key "$folder/key.pem" --address-rate 0) scheme=https
  one_node "$2"
  exec {counts}< <(exec "$programs/bench_crowd" players "$urls" duel 10000 "$folder/chain.pem")
  helpers+=($!)
  read -r -u $counts first
  cpu=$(cpu_seconds "${nodes[0]}") ticks=$(thread_ticks "${nodes[0]}")
  for ((i = 0; i < span; i++)); do read -r -u $counts last; done
  player_rate=$(calc "($last - $first) / $span")
  player_cost=$(calc "1e6 * ($(cpu_seconds "${nodes[0]}") - $cpu) / ($last - $first)")
  player_share=$(busiest_share "${nodes[0]}" "$ticks")
  stop_servers
  exec {counts}<&-
}

row_players() {
  local before
  if [ ! -x "$released" ]; then
    mkdir -p build/released
    git archive 2b679ef | tar -x -C build/released
    build/released/scripts/build >&2
  fi
  players_at "$released" "$(grep -v history <<<"$duels")"
  before=$player_cost
  figure "0.1.0, tickets/s" "$player_rate"
  figure "its microseconds of CPU a ticket" "$before"
  figure "its busiest thread's share, %" "$player_share"
  players_at "$greenroom" "$duels"
  figure "this build, tickets/s" "$player_rate"
  figure "its microseconds of CPU a ticket" "$player_cost"
  figure "times as much" "$(calc "$player_cost / $before")" "<=" 0.5
  figure "its busiest thread's share, %" "$player_share" "<" 40
}

# latency_on START STORE P50 [P99]. The default strategy may choose to wait for a closer opponent,
# and this one never does.
latency_on() {
  local report
  "$1" "$duels"$'\nstrategy = "oldest_first"'
  report=$("$greenroom" load --url "$urls" --mode duel --rate 5000 --for "${seconds}s" --json)
  figure "from due to both pushes at 5,000/s on $2, p50 ms" "$(jq '1000 * .pushes.p50' <<<"$report")" "<" "$3"
  figure "the same, p99 ms" "$(jq '1000 * .pushes.p99' <<<"$report")" ${4:+"<" "$4"}
}

row_latency() {
  latency_on three_on_postgres PostgreSQL 8 30
  stop_servers
  latency_on three_nodes etcd 15
  figure "snapshots of that run, of which etcd keeps two" "$(
    "$tools/etcdctl" --endpoints "$(url_of 6)" get --prefix /bench/manifests -w json | jq '.count // 0'
  )" ">=" 1
}

searched() { "$programs/bench_search" "$1" | awk -v name="$1${2:-}" '$1 == name { print $2 }'; }

row_simulate() {
  figure "1v1, tickets/s" "$(searched simulate_duel_tickets_per_second)" ">=" 300000
  figure "5v5 with roles and parties, players/s" \
    "$(searched simulate_teams_players_per_second)" ">=" 100000
}

row_cold() {
  figure "95% of 100,000 tickets matched in 1v1, s" "$(searched cold_duel _seconds)" "<" 0.3
  figure "the same in 5v5, s" "$(searched cold_teams _seconds)" "<" 1
}

row_crowds() {
  local slow fast
  figure "four who share a map, behind 10,000 who share none, s" "$(searched maps_10000_seconds)" "<" 0.01
  figure "the same behind 1,000,000" "$(searched maps_1000000_seconds)" "<" 0.01
  figure "ten who suit each other, behind 30,000 short of a role, s" "$(searched starved_seconds)" "<" 0.5
  figure "5v5 without roles, microseconds a ticket" "$(searched no_roles_microseconds)"
  figure "the same with roles and 80% damage" "$(searched scarce_roles_microseconds)" "<" 300
  slow=$(searched backfill_20_microseconds)
  fast=$(searched backfill_400_microseconds)
  figure "backfill at 20 tickets a second, microseconds a ticket" "$slow"
  figure "the same at 400" "$fast"
  figure "times as much" "$(calc "$fast / $slow")" "<=" 1.5
  figure "a change of rules with 500,000 retained tickets, s" "$(searched rules_change_seconds)" "<" 0.05
}

# Each of the twenty gets 30,000 tickets at most, a quarter of them duos. One player in ten is a
# tank, and the supports are rated far from the rest.
row_quiet() {
  local span rate=4000
  span=$(at_most "$seconds" 150)
  one_node "$(
    printf '[modes.quiet]\nwindow = false\n'
    printf '[modes.starved%d]\nroles = { tank = 1, damage = 3, support = 1 }\n' {0..19}
  )"
  awk -v rate=$rate -v rows=$((rate * span)) 'BEGIN {
    print "time,mode,party,player,rating,roles"
    for (i = 0; i < rows; i++) {
      kind = rand(); rating = 1000 + int(500 * (rand() + rand()))
      start = sprintf("%.3f,starved%d,t%d,p%d", i / rate, i % 20, i, i)
      if (kind < 0.1) { print start ",5000,support"; continue }
      print start "," rating "," (kind < 0.2 ? "tank" : "damage")
      if (kind > 0.75) print start "b," rating ",damage"
    }
  }' >"$folder/starved.csv"
  "$greenroom" load --url "$urls" --trace "$folder/starved.csv" >/dev/null &
  helpers+=($!)
  figure "the quiet mode's worst time from due to both pushes, ms" "$(
    "$greenroom" load --url "$urls" --mode quiet --rate 20 --for "${span}s" --json |
      jq '1000 * .pushes.max'
  )" "<" 100
}

# crowded_node WAITING: sets `bytes_each`, by the growth of the node's resident memory, and
# `new_ticket_cost`, in microseconds of its CPU, with whatever snapshots fall due meanwhile.
crowded_node() {
  local before newcomers=$((10000 * seconds))
  one_node "$patient_duels"
  before=$(resident_bytes "${nodes[0]}")
  "$programs/bench_crowd" wait "$urls" duel "$1"
  await_calm "${nodes[0]}"
  bytes_each=$(calc "($(resident_bytes "${nodes[0]}") - $before) / $1")

  before=$(cpu_seconds "${nodes[0]}")
  "$programs/bench_crowd" pairs "$urls" duel $newcomers "$1"
  new_ticket_cost=$(calc "1e6 * ($(cpu_seconds "${nodes[0]}") - $before) / $newcomers")
}

row_waiting() {
  local among_fewer start
  crowded_node 100000
  among_fewer=$new_ticket_cost
  stop_servers
  crowded_node 1000000
  figure "resident bytes for each of 1,000,000 tickets" "$bytes_each" "<" 600
  figure "a new ticket among 100,000, microseconds of CPU" "$among_fewer"
  figure "the same among 1,000,000" "$new_ticket_cost"
  figure "times as much" "$(calc "$new_ticket_cost / $among_fewer")" "<=" 2

  { kill -KILL "${nodes[0]}" && wait "${nodes[0]}" || true; } 2>/dev/null
  start=$EPOCHREALTIME
  start_node 0
  figure "that node killed and restarted: ready in, s" "$(calc "$EPOCHREALTIME - $start")" "<" 5
  figure "tickets that still wait" "$(waiting_tickets)" "==" 1000000
}

# The node that is killed was the first to start, so it is the sequencer too.
row_failover() {
  local taken
  three_nodes "$patient_duels"
  disown "${nodes[0]}"
  taken=$("$programs/bench_crowd" orphans "$urls" duel 15000 "${nodes[0]}")
  unset 'nodes[0]'
  figure "15,000 sockets all follow again at another node, s" "$taken" "<" 5
}

row_idle() {
  local i before=() span
  span=$(at_most "$seconds" 30)
  three_nodes "$duels"
  sleep 2
  for i in 0 1 2; do before[i]=$(cpu_seconds "${nodes[i]}"); done
  sleep "$span"
  figure "the busiest of three idle nodes, % of a core" "$(for i in 0 1 2; do
    calc "100 * ($(cpu_seconds "${nodes[i]}") - ${before[i]}) / $span" && echo
  done | sort -g | tail -n 1)" "<" 1
}

# royales WINDOW: two modes whose matches take much searching.
royales() {
  printf '[modes.%s]\nteams = 25\nteam_size = 4\nstrategy = "oldest_first"\nwindow = %s\n' \
    east "$1" west "$1"
}

# search_on CORES: sets `search_rate`. Both queues fill with tickets that are out of each other's
# reach, and then new rules widen the window, so no client competes for the cores.
search_on() {
  local mode start left each=$((2000 * $(at_most "$seconds" 90)))
  launcher=(taskset --cpu-list "$1")
  one_node "$(royales 50)"
  for mode in east west; do "$programs/bench_crowd" wait "$urls" $mode $each; done
  await_calm "${nodes[0]}"
  royales 1000000 >"$folder/wide.toml"
  start=$EPOCHREALTIME
  "$greenroom" rules apply --yes --url "$urls" "$folder/wide.toml" >/dev/null
  local deadline=$((SECONDS + 120))
  while left=$(waiting_tickets); ((left > 2 * each / 10)); do
    ((SECONDS < deadline)) || { echo "scripts/bench: $left tickets stay unmatched" >&2 && exit 1; }
    sleep 0.1
  done
  search_rate=$(calc "(2 * $each - $left) / ($EPOCHREALTIME - $start)")
  stop_servers
}

row_spread() {
  local on_one cores
  # The first two that this process may use, from a list such as 0-3,8.
  mapfile -t cores < <(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status | tr , '\n' |
    while IFS=- read -r from to; do seq "$from" "${to:-$from}"; done)
  [ ${#cores[@]} -gt 1 ] || refuse "the row 'spread' needs two cores"
  search_on "${cores[0]}"
  on_one=$search_rate
  search_on "${cores[0]},${cores[1]}"
  figure "two queues of 25 teams of four on one core, tickets/s" "$on_one"
  figure "the same on two cores" "$search_rate"
  figure "times as fast" "$(calc "$search_rate / $on_one")" ">=" 1.7
}
