-- For wrk, on one thread: makes duel tickets over HTTP, and long-polls each until it is matched.
-- It prints the tickets that were seen matched, a second. With the argument "unread" it only makes
-- them, and prints those that were taken.
local polls, first, last = {}, 1, 0
local made, reads_back = 0, true
counted, failed = 0, 0

local create = "POST /v1/tickets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
  .. "Content-Length: %d\r\n\r\n%s"
local ticket = '{"id":"t%d","mode":"duel","players":[{"id":"p%d","rating":%d}]}'
local poll = "GET /v1/tickets/%s?after_version=%s HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"

-- Normal, as `greenroom load` draws them.
local function rating()
  local radius = math.sqrt(-2 * math.log(1 - math.random()))
  return math.floor(1500.5 + 200 * radius * math.cos(2 * math.pi * math.random()))
end

function init(arguments)
  reads_back = arguments[1] ~= "unread"
end

function request()
  if first <= last then
    local due = polls[first]
    polls[first], first = nil, first + 1
    return due
  end
  made = made + 1
  local body = ticket:format(made, made, rating())
  return create:format(#body, body)
end

function response(status, _, body)
  if status >= 300 then
    if status ~= 503 then failed = failed + 1 end
  elseif not reads_back or body:find('"state":"matched"', 1, true) then
    counted = counted + 1
  else
    last = last + 1
    polls[last] = poll:format(body:match('"id":"(.-)".-"version":(%d+)'))
  end
end

local driver
function setup(thread)
  driver = thread
end

function done(summary)
  local errors = summary.errors
  local faults = driver:get("failed") + errors.connect + errors.read + errors.write
  if faults > 0 then
    io.stderr:write(faults, " requests failed\n")
    os.exit(1)
  end
  print(driver:get("counted") / summary.duration * 1e6)
end
