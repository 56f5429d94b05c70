/* region_stacks.c - regions from scripts.
 *
 * The library has one stack of regions for a thread, and Lua has a stack for each coroutine, which errors cut
 * short without telling anybody. So each region remembers the function that it belongs to, and each call here
 * first puts right what has happened since the last. */
#include "lib/lua/region_stacks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct visit {
	const struct region *region;
	uint64_t ticket, serial;
	const void *function; /* its owner, */
	int depth;            /* and how many frames the coroutine had up to that */
	bool is_call;         /* from ipp.call(), which alone may end it */
};

/* The regions that one coroutine is in. */
struct strand {
	struct context *context;
	lua_State *coroutine;
	struct visit *visits;
	size_t count, capacity;
	int depth; /* as last measured */

	/* While its regions are open in the library: */
	bool is_active;
	struct strand *below;
};

/* Registry entries. */
static char strands; /* by coroutine, weakly: struct strand */
static char anchors; /* by active strand: its coroutine, which must not be collected */

#define ABOUT_REGION(text) "Lua: region '%s' " text "; more such cases are not reported"

static void warn(struct context *context, enum mishap mishap, const char *name)
{
	static const char *const formats[MISHAPS] = {
		[LEFT_OPEN] = ABOUT_REGION("was left open by an error or a return, and was ended late"),
		[NONE_OPEN] = "Lua: ipp.leave() found no region to end, and did nothing",
		[NOT_OPEN] = ABOUT_REGION("is not open in this function or its callers, so it was not left"),
		[YIELDED] = ABOUT_REGION(
			"was open in a coroutine that yielded without ipp.yield(), so its time is inexact"),
		[MOVED] =
			ABOUT_REGION("was open when its state moved to another thread, so its time is wrong"),
		[NO_MEMORY] = ABOUT_REGION("was not recorded, for lack of memory"),
	};
	char shown[64];

	if (context->is_said[mishap]) /* the library would take system calls to find that out */
		return;
	context->is_said[mishap] = true;
	snprintf(shown, sizeof(shown), "%s", name ? name : "");
	context->ipp->script->warn(formats[mishap], shown);
}

static void close_in_library(const struct context *context, struct visit *visit)
{
	if (visit->ticket)
		context->ipp->leave(visit->ticket);
	visit->ticket = 0;
}

static void end_down_to(struct strand *strand, size_t count)
{
	while (strand->count > count)
		close_in_library(strand->context, &strand->visits[--strand->count]);
}

static void end_left_open(struct strand *strand, size_t count)
{
	if (strand->count > count)
		warn(strand->context, LEFT_OPEN, strand->visits[count].region->name);
	end_down_to(strand, count);
}

static void set_anchor(lua_State *L, struct strand *strand, bool is_held)
{
	module_get(L, &anchors);
	lua_pushlightuserdata(L, strand);
	if (is_held)
		lua_pushthread(L);
	else
		lua_pushnil(L);
	lua_rawset(L, -3);
	lua_pop(L, 1);
}

static void suspend_top(lua_State *L, struct context *context)
{
	struct strand *strand = context->top;

	for (size_t i = strand->count; i--;)
		close_in_library(context, &strand->visits[i]);
	strand->is_active = false;
	context->top = strand->below;
	set_anchor(L, strand, false);
}

static void activate(lua_State *L, struct strand *strand)
{
	struct context *context = strand->context;

	set_anchor(L, strand, true);
	strand->is_active = true;
	strand->below = context->top;
	context->top = strand;
	for (size_t i = 0; i < strand->count; i++)
		strand->visits[i].ticket = context->ipp->begin_defined(strand->visits[i].region->id, false);
}

static void check_thread(struct context *context)
{
	if (pthread_equal(context->thread, pthread_self()))
		return;
	context->thread = pthread_self();
	for (struct strand *strand = context->top; strand; strand = strand->below) {
		if (strand->count)
			warn(context, MOVED, strand->visits[0].region->name);
		for (size_t i = 0; i < strand->count; i++)
			strand->visits[i].ticket = 0;
	}
}

/* An active strand is collected only when its whole state is closed. One that is suspended has been
 * abandoned, which is in order: its regions ended when it yielded. */
static int collect_strand(lua_State *L)
{
	struct strand *strand = lua_touserdata(L, 1);

	check_thread(strand->context);
	if (strand->is_active && strand->count && lua_status(strand->coroutine) == LUA_YIELD)
		warn(strand->context, YIELDED, strand->visits[0].region->name);
	else if (strand->is_active)
		end_left_open(strand, 0);
	end_down_to(strand, 0);
	free(strand->visits);
	strand->visits = NULL;
	strand->capacity = 0;
	return 0;
}

/* The table of strands is at that index. */
static struct strand *find_strand(lua_State *L, int table)
{
	lua_pushthread(L);
	lua_rawget(L, table);

	struct strand *strand = lua_touserdata(L, -1);

	lua_pop(L, 1);
	return strand;
}

static struct strand *strand_of(lua_State *L, struct context *context)
{
	module_get(L, &strands);

	const int table = lua_gettop(L);
	struct strand *strand = find_strand(L, table);

	if (!strand) {
		lua_pushthread(L);

		struct strand *made = module_new_object(L, sizeof(*made), "__gc", collect_strand);

		*made = (struct strand){ .context = context, .coroutine = L };
		strand = find_strand(L, table); /* that allocation may have run a finalizer with a region */
		if (!strand) {
			strand = made;
			lua_rawset(L, table);
		}
	}
	lua_settop(L, table - 1);
	return strand;
}

struct strand *region_stacks_switch_to(lua_State *L, struct context *context)
{
	check_thread(context);
	if (context->top && context->top->coroutine == L)
		return context->top;

	struct strand *strand = strand_of(L, context);

	for (struct strand *top; (top = context->top) && top != strand &&
				 (strand->is_active || !module_is_under_way(top->coroutine));) {
		if (lua_status(top->coroutine) != LUA_YIELD && !module_is_under_way(top->coroutine))
			end_left_open(top, 0);
		else if (top->count)
			warn(context, YIELDED, top->visits[0].region->name);
		suspend_top(L, context);
	}
	if (!strand->is_active)
		activate(L, strand);
	return strand;
}

/* Lua counts from the top only, and takes as long to find a frame as that is deep; so begin at the last
 * answer. */
static int measure_depth(lua_State *L, int guess)
{
	lua_Debug frame;
	int low = guess, high = guess + 1; /* in the end there is a frame at `low` and none at `high` */

	for (int step = 1; low > 0 && !lua_getstack(L, low, &frame); step *= 2) {
		high = low;
		low = low > step ? low - step : 0;
	}
	for (int step = 1; high > guess && step < 1 << 29 && lua_getstack(L, high, &frame); step *= 2) {
		low = high;
		high += step;
	}
	while (high - low > 1) {
		int middle = low + (high - low) / 2;

		*(lua_getstack(L, middle, &frame) ? &low : &high) = middle;
	}
	return low;
}

static const void *function_at(lua_State *L, int level)
{
	lua_Debug frame;

	if (!lua_getstack(L, level, &frame) || !lua_getinfo(L, "f", &frame))
		return NULL;

	const void *function = lua_topointer(L, -1);

	lua_pop(L, 1);
	return function;
}

/* Also ends the regions whose functions are gone. strand->depth is then that of the caller. */
static struct strand *catch_up(lua_State *L, struct context *context)
{
	struct strand *strand = region_stacks_switch_to(L, context);
	size_t kept = strand->count;

	strand->depth = measure_depth(L, strand->depth);
	for (; kept; kept--) {
		const struct visit *visit = &strand->visits[kept - 1];

		if (visit->depth <= strand->depth &&
		    function_at(L, strand->depth - visit->depth + 1) == visit->function)
			break;
	}
	end_left_open(strand, kept);
	return strand;
}

static bool make_room(struct strand *strand)
{
	size_t capacity = 2 * strand->capacity + 4;
	struct visit *visits = realloc(strand->visits, capacity * sizeof(*visits));

	if (visits) {
		strand->visits = visits;
		strand->capacity = capacity;
	}
	return visits;
}

uint64_t region_stacks_begin(lua_State *L, struct context *context, const struct region *region, int level)
{
	struct strand *strand = catch_up(L, context);
	struct visit visit = { .region = region,
			       .serial = ++context->serial,
			       .function = function_at(L, level),
			       .depth = level > strand->depth ? 0 : strand->depth - level + 1,
			       .is_call = !level };

	/* A function that is called again after an error looks just like the call that failed. */
	for (size_t i = strand->count; i && strand->visits[i - 1].depth == visit.depth; i--) {
		if (strand->visits[i - 1].region == region) {
			end_left_open(strand, i - 1);
			break;
		}
	}
	if (strand->count == strand->capacity && !make_room(strand)) {
		warn(context, NO_MEMORY, region->name);
		return 0;
	}
	visit.ticket = context->ipp->begin_defined(region->id, true);
	strand->visits[strand->count++] = visit;
	return visit.serial;
}

void region_stacks_leave(lua_State *L, struct context *context, const char *name)
{
	struct strand *strand = catch_up(L, context);

	for (size_t i = strand->count; i && !strand->visits[i - 1].is_call; i--) {
		if (!name || !strcmp(name, strand->visits[i - 1].region->name)) {
			end_left_open(strand, i);
			end_down_to(strand, i - 1);
			return;
		}
	}
	warn(context, name ? NOT_OPEN : NONE_OPEN, name);
}

void region_stacks_end(lua_State *L, struct context *context, uint64_t serial, bool has_failed)
{
	if (!serial)
		return;

	struct strand *strand = region_stacks_switch_to(L, context);
	size_t count = strand->count;

	while (count && strand->visits[count - 1].serial > serial)
		count--;
	if (!count || strand->visits[count - 1].serial != serial)
		return;
	if (!has_failed)
		end_left_open(strand, count);
	end_down_to(strand, count - 1);
}

void region_stacks_suspend(lua_State *L, struct context *context)
{
	catch_up(L, context);
	suspend_top(L, context);
}

void region_stacks_start(lua_State *L)
{
	module_new_table(L, &strands, "k");
	module_new_table(L, &anchors, NULL);
}
