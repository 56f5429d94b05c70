-- A line that ends in "-- N" runs N times while lines are timed.
local ipp, PAD = require "ipp", ("x"):rep(100000) -- a copy of it outlasts the hooks, whose cost is taken off

local function leaf(x)
	return #(PAD .. x) - #PAD -- 1014
end

local function slow()
	os.execute("sleep 0.2") -- 1
end

local function tail(n)
	if n == 0 then return leaf(0) end -- 5001
	return tail(n - 1) -- 5000
end

local function deep(n)
	if n == 0 then return leaf(0) end -- 5001
	return 1 + deep(n - 1) -- 5000
end

local function fails()
	leaf(0) -- 3
	error("on purpose") -- 3
end

local function task()
	while true do
		leaf(0) -- 6
		coroutine.yield() -- 6
	end
end

local wrapped, created = coroutine.wrap(task), coroutine.create(task)
local from_text = (loadstring or load)("local leaf = ... ; leaf(0)", "=text")

leaf(0) -- 0
ipp.lines(true)
for _ = 1, 1000 do
	leaf(0) -- 1000
end
slow() -- 1
print(tail(5000), deep(5000)) -- 1
for _ = 1, 3 do
	pcall(fails) -- 3
	wrapped() -- 3
	coroutine.resume(created) -- 3
end
from_text(leaf) -- 1
ipp.lines(false)
slow() -- 0
wrapped() -- 0
print(debug.gethook() == nil) -- 0
coroutine.wrap(function() ipp.lines(true) end)()
leaf(0) -- 1
ipp.stop()
slow() -- 0
ipp.start()
table.sort({ 1, 2 }, function() end)
leaf(0) -- 1
