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
