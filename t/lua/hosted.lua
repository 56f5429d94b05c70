-- For lua-host.
local ipp = require "ipp"
ipp.lines(true)

function fails()
	error("on purpose")
end

function succeeds()
	ipp.enter("script")
	solve(ipp.call, "callback", function() end)
	ipp.leave()
end

function yields()
	coroutine.yield()
	return 1
end

function strays()
	ipp.enter("script")
	stray()
	ipp.call("inside", function() end)
	ipp.leave()
end

local task

function begins()
	task = coroutine.wrap(function(yield)
		ipp.enter("task")
		yield()
		ipp.call("step", function() end)
		ipp.leave()
	end)
	task(ipp.yield)
end

function begins_unseen()
	ipp.yield = coroutine.yield
	begins()
end

function goes_on()
	task()
end
