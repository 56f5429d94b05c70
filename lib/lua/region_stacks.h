/* region_stacks.h - the regions that each coroutine is in. */
#ifndef LIB_LUA_REGION_STACKS_H
#define LIB_LUA_REGION_STACKS_H

#include "lib/lua/module.h"

#include <pthread.h>

struct region {
	uint32_t id;
	char name[];
};

enum warning { LEFT_OPEN, NONE_OPEN, NOT_OPEN, YIELDED, MOVED, NO_MEMORY, WARNING_COUNT };

struct context {
	const struct ipp_interface *ipp; /* NULL unless regions are recorded */
	struct region_stack *top;
	pthread_t thread;
	uint64_t serial;
	bool is_said[WARNING_COUNT];
};

void region_stacks_start(lua_State *L);

/* The region belongs to the function at `level`; 0 is ipp.call() itself. Returns the visit's serial, or 0. */
uint64_t region_stacks_begin(lua_State *L, struct context *context, const struct region *region, int level);

void region_stacks_leave(lua_State *L, struct context *context, const char *name);

/* What is still open inside ends with it, which after an error is on time. */
void region_stacks_end(lua_State *L, struct context *context, uint64_t serial, bool has_failed);

void region_stacks_suspend(lua_State *L, struct context *context);

/* Makes the running coroutine's strand the top one. */
struct region_stack *region_stacks_switch_to(lua_State *L, struct context *context);

#endif
