# Reads Callgrind's counts for a node. For each stage of a ticket's way it prints, for one ticket:
# its name, its budget of instructions, and its instructions, allocations, calls to copy memory,
# messages to actors and system calls.
#
# The budgets add up to about what a node may spend if it is to be 1.75 times as fast as the Redis script.

function stage(name, budget, functions) {
  names[++stages] = name
  budgets[stages] = budget
  entries[stages] = "greenroom::(" functions ")"
}

BEGIN {
  stage("reading the request", 8000, "socket_session::handle[(]")
  stage("admitting it", 4000, "gateway::called[(]")
  stage("packing commands", 1500, "ledger_actor::submit[(]")
  stage("appending", 3000, "append_batch[(]")
  stage("applying", 16000, "ledger::apply[(]greenroom::batch")
  stage("viewing", 3500, "ledger_actor::applied[(]")
  stage("searching", 13000, "match_queue::(follow|search)[(]")
  stage("routing answers", 3500, "gateway::heard[(]greenroom::ledger_news")
  stage("writing them", 7500, "session_hub::deliver[(]|socket_session::next_frame[(]")
  names[0] = "sockets, actors and the rest"
  budgets[0] = 5000
}

function stage_within(callers, i) {
  for (i = 1; i <= stages; i++) if (callers ~ entries[i]) return i
  return 0
}

/^summary:/ { instructions[0] += $2; system_calls[0] += $3 }
/^cfn=/ { called = substr($0, 5) }

# The line after this one has the cost of those calls, with all that they called in turn.
/^calls=/ {
  times = substr($1, 7)
  getline
  if (called ~ /^operator new/) allocations[stage_within(called)] += times
  else if (called ~ /^__mem(cpy|move)/) copies[stage_within(called)] += times
  else if (called ~ /^caf::scheduled_actor::enqueue/) messages[stage_within(called)] += times
  # Only under Valgrind does reading the clock take a system call.
  else if (called ~ /^clock_gettime/) system_calls[stage_within(called)] -= times
  else for (i = 1; i <= stages; i++) {
    if (called !~ "^" entries[i] || called ~ /lambda|'2$/) continue
    instructions[i] += $2; instructions[0] -= $2
    system_calls[i] += $3; system_calls[0] -= $3
  }
}

function report(i) {
  print names[i], budgets[i], instructions[i] / tickets, allocations[i] / tickets,
    copies[i] / tickets, messages[i] / tickets, system_calls[i] / tickets
}

END {
  OFS = "\t"
  for (i = 1; i <= stages; i++) report(i)
  report(0)
}
