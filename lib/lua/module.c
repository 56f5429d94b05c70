/* module.c - `require "ipp"`, and the functions that only pass a call on to the library. */
#include "lib/lua/module.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct ipp_interface *module_recorder(void)
{
	const struct ipp_interface *table = ipp_find_interface();

	return table && table->attach() ? table : NULL;
}

void module_get(lua_State *L, const void *key)
{
	lua_pushlightuserdata(L, (void *)key);
	lua_rawget(L, LUA_REGISTRYINDEX);
}

void module_set(lua_State *L, const void *key)
{
	lua_pushlightuserdata(L, (void *)key);
	lua_insert(L, -2);
	lua_rawset(L, LUA_REGISTRYINDEX);
}

void module_new_table(lua_State *L, const void *key, const char *mode)
{
	lua_newtable(L);
	if (mode) {
		lua_newtable(L);
		lua_pushstring(L, mode);
		lua_setfield(L, -2, "__mode");
		lua_setmetatable(L, -2);
	}
	module_set(L, key);
}

void *module_new_object(lua_State *L, size_t size, const char *event, lua_CFunction function)
{
	void *object = memset(lua_newuserdata(L, size), 0, size);

	module_get(L, (const void *)function);
	if (lua_isnil(L, -1)) {
		lua_pop(L, 1);
		lua_newtable(L);
		lua_pushcfunction(L, function);
		lua_setfield(L, -2, event);
		lua_pushboolean(L, false);
		lua_setfield(L, -2, "__metatable");
		lua_pushvalue(L, -1);
		module_set(L, (const void *)function);
	}
	lua_setmetatable(L, -2);
	return object;
}

const char *module_push_file(lua_State *L, const lua_Debug *frame)
{
	char path[PATH_MAX];
	int saved_errno = errno;

	lua_pushstring(L, *frame->source != '@'               ? NULL
			  : realpath(frame->source + 1, path) ? path
							      : frame->source + 1);
	errno = saved_errno;
	return lua_tostring(L, -1);
}

bool module_is_under_way(lua_State *coroutine)
{
	lua_Debug frame;

	return lua_status(coroutine) == 0 && lua_getstack(coroutine, 0, &frame);
}

static int is_present(lua_State *L)
{
	lua_pushboolean(L, ipp_is_present());
	return 1;
}

static int start(lua_State *L)
{
	(void)L;
	ipp_start();
	return 0;
}

static int stop(lua_State *L)
{
	(void)L;
	ipp_stop();
	return 0;
}

static int reset(lua_State *L)
{
	(void)L;
	ipp_reset();
	return 0;
}

static int dump(lua_State *L)
{
	lua_pushboolean(L, ipp_dump(luaL_optstring(L, 1, NULL)) == 0);
	return 1;
}

static int find(lua_State *L)
{
	struct ipp_region region;

	if (!ipp_region_find(luaL_checkstring(L, 1), &region)) {
		lua_pushnil(L);
		return 1;
	}
	lua_newtable(L);
	lua_pushinteger(L, (lua_Integer)region.hits);
	lua_setfield(L, -2, "hits");
	lua_pushnumber(L, region.self);
	lua_setfield(L, -2, "self");
	lua_pushnumber(L, region.total);
	lua_setfield(L, -2, "total");
	return 1;
}

static int report(lua_State *L)
{
	static const char *const kinds[] = {
		[IPP_REPORT_TREE] = "tree", [IPP_REPORT_SELF] = "self",     [IPP_REPORT_TOTAL] = "total",
		[IPP_REPORT_HITS] = "hits", [IPP_REPORT_GROUPS] = "groups", NULL
	};
	enum ipp_report_kind kind = (enum ipp_report_kind)luaL_checkoption(L, 1, "tree", kinds);
	const char *root = luaL_optstring(L, 2, NULL);
	double min_percent = luaL_optnumber(L, 3, 0);

	/* Other threads keep recording, so the report may have grown by the next attempt. */
	for (size_t size = 4096;; lua_pop(L, 1)) {
		char *text = lua_newuserdata(L, size);
		size_t length = ipp_region_report(kind, root, min_percent, text, size);

		if (length < size) {
			lua_pushlstring(L, text, length);
			return 1;
		}
		size = 2 * length;
	}
}

int luaopen_ipp(lua_State *L)
{
	static const luaL_Reg functions[] = {
		{ "is_present", is_present }, { "start", start }, { "stop", stop },
		{ "reset", reset },           { "dump", dump },   { "find", find },
		{ "report", report }
	};

#if LUA_VERSION_NUM >= 502
	luaL_checkversion(L);
#endif
	module_get(L, functions); /* a script that clears package.loaded keeps its open regions */
	if (!lua_isnil(L, -1))
		return 1;
	lua_newtable(L);
	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++) {
		lua_pushcfunction(L, functions[i].func);
		lua_setfield(L, -2, functions[i].name);
	}
	regions_register(L);
	lines_register(L);
	lua_pushvalue(L, -1);
	module_set(L, functions);
	return 1;
}
