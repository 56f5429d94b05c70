/* module.h - what the files of the Lua module share. See ipp-lua(3). The module is built once for each of Lua
 * 5.1 to 5.4. A Lua state is used by one thread at a time, so nothing here takes a lock. */
#ifndef LIB_LUA_MODULE_H
#define LIB_LUA_MODULE_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

#include "lib/ipp-script.h"
#include "lib/ipp.h"

__attribute__((visibility("default"))) int luaopen_ipp(lua_State *L);

/* The library's table, or NULL unless this process records regions. */
const struct ipp_interface *module_recorder(void);

/* Each adds its functions to the table on top of the stack. */
void regions_register(lua_State *L);
void lines_register(lua_State *L);

/* The C function inside ipp.yield(). */
int regions_yield(lua_State *L);

/* Push and set the entry of Lua's registry whose key is the address `key`. module_set() pops the value. */
void module_get(lua_State *L, const void *key);
void module_set(lua_State *L, const void *key);

/* Sets that entry to a new, empty table. `mode` is the table's __mode, or NULL. */
void module_new_table(lua_State *L, const void *key, const char *mode);

/* Pushes and returns zeroed userdata, whose metatable has `function` as the metamethod `event`. */
void *module_new_object(lua_State *L, size_t size, const char *event, lua_CFunction function);

/* Pushes and returns the absolute path of a frame's script, or pushes nil if it is not from a file. */
const char *module_push_file(lua_State *L, const lua_Debug *frame);

/* Whether the coroutine is running, or is waiting for another that it has resumed. */
bool module_is_under_way(lua_State *coroutine);

/* The median time, by script->now(), from the end of one call of a line hook to the start of the next, when
 * the line does nothing. Returns 0 where hooks do not run, as in a finalizer. L must have no hook. */
uint64_t calibration_hook_ticks(lua_State *L, const struct ipp_script_interface *script);

/* Call this once for each state, before frames_of_function(). */
void frames_start(lua_State *L);

/* The library's frame for the line that defines a function. That function is on top of Lua's stack, and is
 * running in `activation`. Returns 0 if there is no memory. */
uint32_t frames_of_function(lua_State *L, const struct ipp_script_interface *script, lua_Debug *activation);

#endif
