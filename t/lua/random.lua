-- random.lua SEED: calls, errors and coroutines at random. Prints the chains of regions that must have hits.
local ipp = require "ipp"
local state, hits, budget = tonumber((...)), {}, 3000

local function random(n)
	state = state * 16807 % 2147483647
	return state % n
end

-- `inside` is the chain of this coroutine's own regions, and place.outside that of its resumer's.
local function work(place, inside, depth)
	local name = "r" .. depth .. "-" .. budget
	local path = inside .. name .. ";"
	local tasks = {}

	budget = budget - 1
	hits[place.outside .. path] = true
	ipp.enter(name)
	while depth < 8 and budget > 0 and random(5) > 0 do
		local choice = random(8)
		if choice == 0 and depth > 0 then
			error("on purpose")
		elseif choice == 1 and place.may_yield then
			ipp.yield()
		elseif choice == 2 then
			pcall(work, { outside = place.outside }, path, depth + 1)
		elseif choice == 3 then
			local task = { may_yield = true }
			task.coroutine = coroutine.create(function() work(task, "", depth + 1) end)
			tasks[#tasks + 1] = task
		elseif choice <= 5 and #tasks > 0 then
			local task = tasks[random(#tasks) + 1]
			task.outside = place.outside .. path
			coroutine.resume(task.coroutine)
			if random(20) == 0 then collectgarbage() end
		else
			work(place, path, depth + 1)
		end
		ipp.enter("next") -- without it, a second call of work() could pass for the one that failed
		ipp.leave()
		hits[place.outside .. path .. "next;"] = true
	end
	ipp.leave(name)
end

ipp.lines(true)
while budget > 0 do
	pcall(work, { outside = "" }, "", 0)
	ipp.call("next", function() end)
	hits["next;"] = true
end
for path in pairs(hits) do print(path:sub(1, -2)) end
