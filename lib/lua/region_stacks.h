/* region_stacks.h - keeps the regions that each coroutine is in, and opens and closes them in the library.
 * Only region_stacks_start() may be called if context->ipp is null. L is always the running coroutine. */
#ifndef LIB_LUA_REGION_STACKS_H
#define LIB_LUA_REGION_STACKS_H

#include "lib/lua/module.h"

#include <pthread.h>

/* A region that has been defined in the library. It is userdata, and lives as long as the Lua state. */
struct region {
	uint32_t id;
	char name[];
};

enum warning { LEFT_OPEN, NONE_OPEN, NOT_OPEN, YIELDED, MOVED, NO_MEMORY, WARNING_COUNT };

/* There is one for each Lua state. `top` is the innermost of the stacks whose regions are open in the
 * library. */
struct context {
	const struct ipp_interface *ipp; /* NULL unless regions are recorded */
	struct region_stack *top;
	pthread_t thread;
	uint64_t serial;
	bool is_said[WARNING_COUNT];
};

void region_stacks_start(lua_State *L);

/* Enters a region that belongs to the function at `level` of Lua's stack; level 0 is ipp.call() itself.
 * Returns a serial number for region_stacks_end(), or 0 if there is no memory. */
uint64_t region_stacks_begin(lua_State *L, struct context *context, const struct region *region, int level);

/* ipp.leave(): ends the innermost region of that name, or of any name if `name` is null. */
void region_stacks_leave(lua_State *L, struct context *context, const char *name);

/* Ends the region with that serial number, if it is open, and the regions inside it. Those cause a warning
 * unless an error is ending them, as `has_failed` says. */
void region_stacks_end(lua_State *L, struct context *context, uint64_t serial, bool has_failed);

/* Closes the coroutine's regions in the library before it yields. They open again at the next switch to
 * it. */
void region_stacks_suspend(lua_State *L, struct context *context);

/* Makes the running coroutine's stack the top one, and returns it. */
struct region_stack *region_stacks_switch_to(lua_State *L, struct context *context);

#endif
