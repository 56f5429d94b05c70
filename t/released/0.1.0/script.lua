-- A script written against the Lua module of release 0.1.0.
local ipp = require "ipp"

ipp.call("forgotten", function() end)
ipp.reset()
ipp.stop()
ipp.call("paused", function() end)
ipp.start()

local function begin(name)
  ipp.enter(name, "helped", 2)
end
print("call", ipp.call("outer", "solver", function(a, b)
  begin("inner")
  ipp.leave("inner")
  return a + b
end, 2, 3))

local task = coroutine.wrap(function()
  ipp.enter("task")
  print("resumed", ipp.yield("away"))
  ipp.leave()
end)
print("yielded", task())
ipp.call("between", function() end)
task("back")

if _VERSION == "Lua 5.4" then
  load("local ipp = ...; local _ <close> = ipp.scope('scope', 'closed')")(ipp)
end

local region = ipp.find("inner")
print("find", region.hits, region.self <= region.total, ipp.find("absent"))
for _, kind in ipairs { "tree", "self", "total", "hits" } do
  local text = ipp.report(kind, "outer", 0)
  print(kind, text:find("inner") ~= nil, text:find("task") ~= nil)
end
print("groups", ipp.report("groups"):find("solver") ~= nil)
print("present", ipp.is_present(), ipp.dump("early.gz"), ipp.dump("missing/early.gz"), ipp.lines(true))
ipp.lines(false)
