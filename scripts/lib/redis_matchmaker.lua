-- What scripts/bench compares Greenroom with: duels in one atomic Redis script. It turns away a
-- player who is waiting, keeps each ticket and match for five minutes, and pairs ratings that are
-- at most 50 apart. It widens no window, reserves nothing, pushes nothing and has no failover.
--
-- ARGV[1] is the player, and ARGV[2] any number, from which a rating of 1000 to 1999 is made.
local reach, kept_for = 50, 300
local newcomer = ARGV[1]
local skill = tonumber(ARGV[2]) % 1000 + 1000

if redis.call('zscore', 'pool', newcomer) then
  return 0
end

local number = redis.call('incr', 'last_ticket')
redis.call('set', 't/' .. number, newcomer, 'ex', kept_for)

local rivals = redis.call('zrangebyscore', 'pool', skill - reach, skill + reach, 'limit', 0, 1)
if #rivals == 0 then
  redis.call('zadd', 'pool', skill, newcomer)
else
  redis.call('zrem', 'pool', rivals[1])
  redis.call('set', 'm/' .. number, newcomer .. ',' .. rivals[1], 'ex', kept_for)
end
return number
