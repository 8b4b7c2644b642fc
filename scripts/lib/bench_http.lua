-- For wrk, on one thread: makes duel tickets over HTTP, and prints those that it saw matched, a
-- second. Its argument says how it learns of that: "polls" long-polls each ticket, and "feed" has
-- one connection at a time read the event feed.
local reads, first, last = {}, 1, 0
local made, by_feed = 0, false
counted, failed = 0, 0

local create = "POST /v1/tickets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
  .. "Content-Length: %d\r\n\r\n%s"
local ticket = '{"id":"t%d","mode":"duel","players":[{"id":"p%d","rating":%d}]}'
local poll = "GET /v1/tickets/%s?after_version=%s HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
local page = "GET /v1/events?cursor=%s&wait=1&limit=4096 HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"

local function read_next(call)
  last = last + 1
  reads[last] = call
end

-- Normal, as `greenroom load` draws them.
local function rating()
  local radius = math.sqrt(-2 * math.log(1 - math.random()))
  return math.floor(1500.5 + 200 * radius * math.cos(2 * math.pi * math.random()))
end

function init(arguments)
  by_feed = arguments[1] == "feed"
end

function request()
  if first <= last then
    local due = reads[first]
    reads[first], first = nil, first + 1
    return due
  end
  made = made + 1
  -- Not at once, because wrk throws away the first request that it is given.
  if by_feed and made == 2 then read_next(page:format("")) end
  local body = ticket:format(made, made, rating())
  return create:format(#body, body)
end

function response(status, _, body)
  if status >= 300 then
    if status ~= 503 then failed = failed + 1 end
  elseif by_feed then
    local cursor = body:sub(-60):match('"next":"([%x-]+)"')
    if not cursor then return end
    local at = body:find('"ticket_matched"', 1, true)
    while at do
      counted = counted + 1
      at = body:find('"ticket_matched"', at + 1, true)
    end
    read_next(page:format(cursor))
  elseif body:find('"state":"matched"', 1, true) then
    counted = counted + 1
  else
    read_next(poll:format(body:match('"id":"(.-)".-"version":(%d+)')))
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
