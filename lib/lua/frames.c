/* frames.c - gives each Lua function a frame in the library, under the name that people know it by. */
#include "lib/lua/module.h"

#include <string.h>

/* The addresses of these variables are the keys of two tables in Lua's registry. */
static char functions;   /* weak, by function: its frame or, until it has one, its name in a module */
static char definitions; /* by file and line, which closures share: the frame */

/* Enters the C functions of a module in the table at index `names`. The module's table is on top of the
 * stack. A name such as string.format is preferred to that of a global variable. */
static void name_members(lua_State *L, int names, const char *module)
{
	bool is_global = !strcmp(module, "_G");

	for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
		if (lua_type(L, -2) != LUA_TSTRING || !lua_iscfunction(L, -1))
			continue;
		lua_pushvalue(L, -1);
		lua_rawget(L, names);

		bool is_named = !lua_isnil(L, -1);

		lua_pop(L, 1);
		if (is_global && is_named)
			continue;
		lua_pushvalue(L, -1);
		lua_pushfstring(L, "%s%s%s", is_global ? "" : module, is_global ? "" : ".",
				lua_tostring(L, -3));
		lua_rawset(L, names);
	}
}

/* Lua knows a function only by the variable through which it was called, so the names of C functions are
 * taken from the loaded modules. */
void frames_start(lua_State *L)
{
	int top = lua_gettop(L);

	module_new_table(L, &functions, "k");
	module_new_table(L, &definitions, NULL);
	module_get(L, &functions);
	lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
	if (lua_istable(L, -1))
		for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
			if (lua_type(L, -2) == LUA_TSTRING && lua_istable(L, -1))
				name_members(L, top + 1, lua_tostring(L, -2));
	lua_settop(L, top);
}

/* A frame's name includes the file and the line, since many functions have no name and many methods share
 * one. */
static uint32_t new_lua_frame(lua_State *L, const struct ipp_script_interface *script, const lua_Debug *info)
{
	const char *file = module_push_file(L, info), *slash = file ? strrchr(file, '/') : NULL;
	const char *chunk = slash ? slash + 1 : info->short_src;

	if (*info->what == 'm')
		return script->frame(lua_pushfstring(L, "main chunk (%s)", chunk), file, 0);
	return script->frame(lua_pushfstring(L, "%s (%s:%d)", info->name ? info->name : "function", chunk,
					     info->linedefined),
			     file, (unsigned)info->linedefined);
}

uint32_t frames_of_function(lua_State *L, const struct ipp_script_interface *script, lua_Debug *activation)
{
	const int function = lua_gettop(L), by_function = function + 1, by_definition = function + 3,
		  definition = function + 4;

	module_get(L, &functions);
	lua_pushvalue(L, function);
	lua_rawget(L, by_function);
	if (lua_type(L, -1) == LUA_TNUMBER) {
		uint32_t frame = (uint32_t)lua_tointeger(L, -1);

		lua_settop(L, function);
		return frame;
	}
	lua_getinfo(L, "Sn", activation);

	bool is_c = lua_iscfunction(L, function);
	const char *name = lua_isnil(L, -1) ? activation->name : lua_tostring(L, -1);

	module_get(L, &definitions);
	if (is_c)
		lua_pushfstring(L, "%s [C]", name ? name : "function");
	else
		lua_pushfstring(L, "%s:%d",
				*activation->source == '@' ? activation->source : activation->short_src,
				activation->linedefined);
	lua_pushvalue(L, definition);
	lua_rawget(L, by_definition);

	uint32_t frame = (uint32_t)lua_tointeger(L, -1);

	if (!frame) {
		frame = is_c ? script->frame(lua_tostring(L, definition), NULL, 0)
			     : new_lua_frame(L, script, activation);
		lua_pushvalue(L, definition);
		lua_pushinteger(L, frame);
		lua_rawset(L, by_definition);
	}
	if (name || !is_c) {
		lua_pushvalue(L, function);
		lua_pushinteger(L, frame);
		lua_rawset(L, by_function);
	}
	lua_settop(L, function);
	return frame;
}
