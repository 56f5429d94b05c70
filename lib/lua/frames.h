/* frames.h - gives Lua's functions the library's frames, under names that people know them by. */
#ifndef LIB_LUA_FRAMES_H
#define LIB_LUA_FRAMES_H

#include "lib/lua/module.h"

/* Once for a state, before frames_of_function(). */
void frames_start(lua_State *L);

/* The frame of the definition of the function that is on top of the stack and is running in `activation`. */
uint32_t frames_of_function(lua_State *L, const struct ipp_script_interface *script, lua_Debug *activation);

#endif
