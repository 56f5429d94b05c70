#include "lib/lua/module.h"

#include <string.h>

/* Registry entries. */
static char functions; /* by function, weakly: its frame, or before that the name that a module has for it */
static char definitions; /* by place of definition, which closures share: the frame */

/* The table is on top of the stack, above its name. */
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

/* Lua itself knows a function only by the variable through which it was called. */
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

/* Names alone would not do: many functions have none, and many methods the same. */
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
