/* regions.c - the functions with which a script marks regions: ipp.enter(), leave(), call(), scope() and
 * yield(). */
#include "lib/lua/region_stacks.h"

#include <limits.h>
#include <string.h>

/* The address of this variable is the key of a table in Lua's registry. That table holds each struct region,
 * by its groups and then by its name. */
static char definitions;

/* Finds a region, or defines it with the file and line at which it is first entered. Lua's stack stays as it
 * was. */
static const struct region *define(lua_State *L, const struct context *context, const char *name,
				   const char *groups, int level)
{
	int top = lua_gettop(L);

	module_get(L, &definitions);
	lua_getfield(L, -1, groups);
	if (lua_isnil(L, -1)) {
		lua_newtable(L);
		lua_pushvalue(L, -1);
		lua_setfield(L, top + 1, groups);
	}
	lua_getfield(L, -1, name);

	struct region *region = lua_touserdata(L, -1);

	if (!region) {
		lua_Debug frame;

		region = lua_newuserdata(L, sizeof(*region) + strlen(name) + 1);
		memcpy(region->name, name, strlen(name) + 1);
		lua_pushvalue(L, -1); /* kept even if a finalizer has meanwhile defined the same name */
		lua_pushboolean(L, true);
		lua_rawset(L, top + 1);

		const int made = lua_gettop(L);
		const char *file = lua_getstack(L, level, &frame) && lua_getinfo(L, "Sl", &frame)
					   ? module_push_file(L, &frame)
					   : NULL;

		region->id = context->ipp->define(
			name, groups, file, file && frame.currentline > 0 ? (unsigned)frame.currentline : 0);
		lua_settop(L, made);
		lua_setfield(L, -3, name);
	}
	lua_settop(L, top);
	return region;
}

static uint64_t begin(lua_State *L, const char *name, const char *groups, int level)
{
	struct context *context = lua_touserdata(L, lua_upvalueindex(1));

	if (!context->ipp)
		return 0;
	return region_stacks_begin(L, context, define(L, context, name, groups, level ? level : 1), level);
}

static int enter(lua_State *L)
{
	const char *name = luaL_checkstring(L, 1), *groups = luaL_optstring(L, 2, "");
	lua_Integer level = luaL_optinteger(L, 3, 1);

	luaL_argcheck(L, level >= 1 && level <= INT_MAX, 3, "a level is 1 or more");
	begin(L, name, groups, (int)level);
	return 0;
}

static int leave(lua_State *L)
{
	struct context *context = lua_touserdata(L, lua_upvalueindex(1));
	const char *name = luaL_optstring(L, 1, NULL);

	if (context->ipp)
		region_stacks_leave(L, context, name);
	return 0;
}

/* Ends ipp.call(). The first value on the stack is the region's serial number, and the rest are the results
 * or an error. */
static int finish_call(lua_State *L, int status)
{
	bool has_failed = status != 0 && status != LUA_YIELD;

	if (!lua_checkstack(L, LUA_MINSTACK))
		return luaL_error(L, "too many results");
	region_stacks_end(L, lua_touserdata(L, lua_upvalueindex(1)), (uintptr_t)lua_touserdata(L, 1),
			  has_failed);
	return has_failed ? lua_error(L) : lua_gettop(L) - 1;
}

#if LUA_VERSION_NUM == 501
#define PROTECTED_CALL(L, arguments) lua_pcall(L, arguments, LUA_MULTRET, 0)
#else
#define PROTECTED_CALL(L, arguments) lua_pcallk(L, arguments, LUA_MULTRET, 0, 0, continue_call)
#if LUA_VERSION_NUM == 502
static int continue_call(lua_State *L)
{
	return finish_call(L, lua_getctx(L, NULL));
}
#else
static int continue_call(lua_State *L, int status, lua_KContext unused)
{
	(void)unused;
	return finish_call(L, status);
}
#endif
#endif

/* ipp.call() makes a protected call even without the profiler, so that a script behaves the same with and
 * without it. */
static int call(lua_State *L)
{
	const char *name = luaL_checkstring(L, 1);
	bool has_groups = lua_type(L, 2) == LUA_TSTRING || lua_isnil(L, 2);

	luaL_checkany(L, 2 + has_groups);

	const char *groups = has_groups ? luaL_optstring(L, 2, "") : "";

	lua_pushlightuserdata(L, (void *)(uintptr_t)begin(L, name, groups, 0));
	lua_replace(L, 1);
	if (has_groups)
		lua_remove(L, 2);
	return finish_call(L, PROTECTED_CALL(L, lua_gettop(L) - 2));
}

#if LUA_VERSION_NUM >= 504
struct scope {
	struct context *context;
	uint64_t serial;
};

static int close_scope(lua_State *L)
{
	const struct scope *scope = lua_touserdata(L, 1);

	region_stacks_end(L, scope->context, scope->serial, !lua_isnoneornil(L, 2));
	return 0;
}

static int scope(lua_State *L)
{
	const char *name = luaL_checkstring(L, 1), *groups = luaL_optstring(L, 2, "");
	struct scope *scope = module_new_object(L, sizeof(*scope), "__close", close_scope);

	scope->context = lua_touserdata(L, lua_upvalueindex(1));
	scope->serial = begin(L, name, groups, 1);
	return 1;
}
#endif

int regions_yield(lua_State *L)
{
	struct context *context = lua_touserdata(L, lua_upvalueindex(1));

	if (context->ipp)
		region_stacks_suspend(L, context);
	return lua_yield(L, lua_gettop(L));
}

static int after_yield(lua_State *L)
{
	struct context *context = lua_touserdata(L, lua_upvalueindex(1));

	if (context->ipp)
		region_stacks_switch_to(L, context);
	return lua_gettop(L);
}

static void push_function(lua_State *L, int context, lua_CFunction function)
{
	lua_pushvalue(L, context);
	lua_pushcclosure(L, function, 1);
}

void regions_register(lua_State *L)
{
	/* ipp.yield() is written in Lua, since in Lua 5.1 a C function cannot go on after it has yielded. */
	static const char yield[] = "local away, back = ... return function(...) return back(away(...)) end";
	static const luaL_Reg functions[] = {
		{ "enter", enter },
		{ "leave", leave },
		{ "call", call },
#if LUA_VERSION_NUM >= 504
		{ "scope", scope },
#endif
	};
	struct context *context = lua_newuserdata(L, sizeof(*context));
	int at = lua_gettop(L);

	*context = (struct context){ .ipp = module_recorder(), .thread = pthread_self() };
	module_new_table(L, &definitions, NULL);
	region_stacks_start(L);
	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++) {
		push_function(L, at, functions[i].func);
		lua_setfield(L, at - 1, functions[i].name);
	}
	if (luaL_loadbuffer(L, yield, strlen(yield), "=ipp.yield") != 0)
		lua_error(L);
	push_function(L, at, regions_yield);
	push_function(L, at, after_yield);
	lua_call(L, 2, 1);
	lua_setfield(L, at - 1, "yield");
	module_set(L, context); /* the stacks point to it, and may outlive the functions */
}
