-- Prints the CPU time of one turn of each loop: the least of several attempts.
local ipp = require "ipp"
local TURNS = 200000

local function measure(title, loop)
	local least = math.huge
	for _ = 1, 7 do
		local start = os.clock()
		loop()
		least = math.min(least, os.clock() - start)
	end
	title = _VERSION .. (ipp.is_present() and ", recorded: " or ", without ipp: ") .. title
	print(("%-48s %7.2f ns"):format(title, least / TURNS * 1e9))
end

measure("enter and leave", function()
	for _ = 1, TURNS do ipp.enter("region") ipp.leave() end
end)
ipp.lines(true)
measure("a line", function()
	local sum = 0
	for i = 1, TURNS do sum = sum + i end
end)
