-- regions.lua SCENE: each prints the same with and without the profiler, unless it says otherwise.
local ipp = require "ipp"
local scenes = {}

local function region(name)
	ipp.enter(name)
	ipp.leave()
end

local function fails()
	ipp.enter("failing")
	error("on purpose", 0)
end

function scenes.balanced()
	local function descend(depth)
		ipp.enter("descend")
		if depth > 1 then descend(depth - 1) end
		ipp.leave("descend")
	end
	local function begin(name) ipp.enter(name, nil, 2) end
	local function finish() ipp.leave() end

	ipp.enter("outer", "io amg")
	for _ = 1, 100 do region("step") end
	descend(3)
	begin("helped")
	region("step")
	finish()
	print(ipp.call("called", nil, function(...) region("step") return ... end, 1, nil, 3))
	print(pcall(ipp.call, "called", "io", fails))
	local thrown = {}
	print(select(2, pcall(ipp.call, "thrown", error, thrown)) == thrown)
	package.loaded.ipp = nil
	collectgarbage()
	require("ipp").leave()
	for _, wrong in ipairs { {}, { {} }, { "a", {} }, { "a", "b", 0 } } do
		print((pcall(ipp.enter, wrong[1], wrong[2], wrong[3])))
	end
end

function scenes.errors()
	ipp.enter("outer")
	for _ = 1, 3 do print(pcall(fails)) end
	pcall(function() region("sibling") end)
	print(coroutine.resume(coroutine.create(fails)))
	collectgarbage()
	region("after")
	ipp.leave()
	region("outside")
end

function scenes.unmatched()
	ipp.leave()
	ipp.enter("outer")
	ipp.leave("other")
	ipp.call("called", function() ipp.leave() region("inner") end)
	ipp.leave()
end

function scenes.forgotten()
	ipp.enter("forgotten")
end

local function interleave(yield)
	local function task(name)
		ipp.enter(name)
		for i = 1, 3 do
			region("step")
			print(yield(name, i))
		end
		ipp.leave()
	end
	local a, b, abandoned = coroutine.wrap(task), coroutine.wrap(task), coroutine.wrap(task)

	ipp.enter("scheduler")
	abandoned("abandoned")
	abandoned = nil
	for i = 1, 4 do
		print(a("a", i))
		collectgarbage()
		print(b("b", i))
		region("between")
	end
	ipp.leave()
end

function scenes.yields() interleave(ipp.yield) end
function scenes.yields_unseen() interleave(coroutine.yield) end

function scenes.suspended()
	local task = coroutine.wrap(function()
		ipp.enter("task")
		ipp.yield()
		os.execute("sleep 0.05")
		ipp.leave()
	end)
	task()
	os.execute("sleep 0.4")
	task()
end

-- The collector runs these at any allocation, the module's own included.
local function litter(finalizer)
	if newproxy then
		getmetatable(newproxy(true)).__gc = finalizer
	else
		setmetatable({}, { __gc = finalizer })
	end
end

function scenes.finalizers()
	local function finalizer() region("finalizer") end
	collectgarbage("setpause", 100)
	ipp.lines(true)
	for _ = 1, 5000 do
		litter(finalizer)
		coroutine.wrap(function() region("task") end)()
	end
	collectgarbage()
end

-- Every allocation runs a whole collection, so a finalizer is the first to have a region in each coroutine,
-- from inside the module. It prints how often that happened.
function scenes.eager_finalizers()
	local is_wanted, runs = false, 0
	local function finalizer()
		if is_wanted then
			is_wanted, runs = false, runs + 1
			region("finalizer")
		end
	end
	local function task()
		litter(finalizer)
		is_wanted = true
		ipp.enter("task")
		is_wanted = false
		collectgarbage()
		ipp.leave()
	end
	region("task")
	if _VERSION == "Lua 5.4" then
		collectgarbage("incremental", 1, 1000, 40)
	else
		collectgarbage("setpause", 0)
		collectgarbage("setstepmul", 10000000)
	end
	collectgarbage()
	for _ = 1, 100 do coroutine.wrap(task)() end
	print(runs)
end

-- From Lua 5.2 on.
function scenes.yields_in_call()
	local task = coroutine.wrap(function()
		print(ipp.call("called", function() return ipp.yield(1) end))
		print(pcall(ipp.call, "called", function() ipp.yield(2) fails() end))
	end)
	for i = 1, 3 do
		print(task(i))
		region("between")
	end
end

-- Lua 5.4.
function scenes.scopes()
	assert(load([[
		local ipp, region, fails = ...
		do local _ <close> = ipp.scope("scope") region("inner") end
		print(pcall(function() local _ <close> = ipp.scope("scope") fails() end))
		region("outside")
	]]))(ipp, region, fails)
end

-- Differs under the profiler.
function scenes.queries()
	ipp.call("outer", "io", function() for i = 1, 300 do region("step " .. i) end end)
	ipp.stop()
	region("outer")
	ipp.start()
	local found = ipp.find("outer") or {}
	print(ipp.is_present(), found.hits, found.total and found.total > found.self, ipp.find("none"))
	io.write(ipp.report(), ipp.report("groups"), ipp.report("hits", "step 7", 1))
	print(ipp.lines(false))
	print(ipp.dump("asked.gz"))
	ipp.reset()
	region("later")
end

scenes[...]()
