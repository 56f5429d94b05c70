/* calibration.h - measures the part of a debug hook's cost that the hook cannot time itself. */
#ifndef LIB_LUA_CALIBRATION_H
#define LIB_LUA_CALIBRATION_H

#include "lib/lua/module.h"

/* The usual time, by script->now(), from the end of one call of a line hook to the start of the next, when
 * the line does nothing. 0 where hooks do not run, as in a finalizer. L must have no hook. */
uint64_t calibration_hook_ticks(lua_State *L, const struct ipp_script_interface *script);

#endif
