# Sourced by scripts/bench: the rows of its table that count instructions and bytes.

# It waits until the tickets have been forgotten too. Under Valgrind a node is so slow that clients
# repeat requests, which is safe only within the retention.
row_budget() {
  local tickets=20000 name budget instructions allocations copies messages calls
  launcher=(valgrind --quiet --tool=callgrind --collect-systime=yes --compress-strings=no
    --compress-pos=no --callgrind-out-file="$folder/counts" '--separate-callers99=operator new*'
    '--separate-callers99=__mem*_avx*' '--separate-callers99=caf::scheduled_actor::enqueue*'
    '--separate-callers99=clock_gettime*')
  one_node "${duels/1m/10s}"
  callgrind_control --zero "${nodes[0]}" &>/dev/null
  "$greenroom" load --url "$urls" --mode duel --tickets $tickets >/dev/null
  sleep 11
  callgrind_control --dump "${nodes[0]}" &>/dev/null
  awk -v tickets=$tickets -f scripts/lib/bench_stages.awk "$folder/counts.1" >"$folder/stages"
  while IFS=$'\t' read -r name budget instructions allocations copies messages calls; do
    figure "$name: instructions a ticket" "$instructions" "<=" "$budget"
    printf '%-9s   %.1f allocations, %.1f copies, %.3f messages, %.3f system calls\n' \
      "" "$allocations" "$copies" "$messages" "$calls"
  done <"$folder/stages"
}

# bytes_for_each COUNT COMMAND...: by how much the node's resident memory grows for each of the
# things that the command adds. It runs twice, and only the second time counts.
bytes_for_each() {
  local before
  "${@:2}" "$1" first >/dev/null
  await_calm "${nodes[0]}"
  before=$(resident_bytes "${nodes[0]}")
  "${@:2}" "$1" second >/dev/null
  await_calm "${nodes[0]}"
  calc "($(resident_bytes "${nodes[0]}") - $before) / $1"
}

match_duels() { "$greenroom" load --url "$urls" --mode duel --tickets "$1"; }

import_ratings() {
  awk -v rows="$1" -v name="$2" 'BEGIN {
    print "player,rating,deviation,volatility,games"
    for (i = 0; i < rows; i++) printf "%s-%09d,%.6f,%.6f,0.06,%d\n", name, i, 1000 + 1000 * rand(), 50 + 300 * rand(), i % 500
  }' >"$folder/ratings.csv"
  "$greenroom" ratings import --url "$urls" --mode duel "$folder/ratings.csv"
}

# Each waits in 24 regions, with 1,000 blocks, and is rated too far from the others to match.
add_blockers() {
  jq -nr --arg name "$2" --argjson count "$1" --arg url "$urls/v1/tickets" '
    ([range(24) | {key: "r\(.)", value: 20}] | from_entries) as $pings | [range(1000) | "b\(.)"] as $blocks
    | range($count) | {mode: "duel", players: [{id: "\($name)\(.)", latency: $pings, blocks: $blocks,
        rating: (1000 * (2 * . + ($name | length)))}]}
    | "next\nurl = \($url)\nfail\ndata = \(tojson | tojson)"' | tail -n +2 | curl -s --config -
}

# The allocator gives freed pages back at once here, where it would usually take ten seconds.
row_size() {
  local -x MALLOC_CONF=dirty_decay_ms:0
  local each counted
  one_node "${duels/1m/1h}"
  figure "a retained duel ticket, with its events and half a match, bytes" "$(bytes_for_each 1000000 match_duels)" "<=" 250
  stop_servers
  one_node "$duels"$'\nratings = "glicko2"'
  figure "a kept rating, bytes" "$(bytes_for_each 500000 import_ratings)" "<=" 120
  stop_servers
  one_node "$patient_duels"$'\n'"regions = [$(printf '"r%d",' {0..23})]"
  each=$(bytes_for_each 1000 add_blockers)
  counted=$(curl -sf "$urls/v1/cluster" | jq '.counts | .ticket_bytes / .tickets')
  figure "a ticket with 1,000 blocks in 24 queues, bytes" "$each"
  figure "times what max_ticket_mib counts" "$(calc "$each / $counted")" "<=" 1.1
}

row_large() {
  one_node $'[modes.royale]\nteams = 100\nwindow = false\nready_check = "30s"'
  figure "a ready check of 100 who answer over 10 s, to their backend, MB" \
    "$(calc "$("$programs/bench_crowd" check "$urls" royale 100 10) / 1e6")" "<" 1
}
