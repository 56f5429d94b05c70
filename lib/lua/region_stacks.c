/* region_stacks.c - maps the regions of Lua's coroutines onto the library's.
 *
 * The library has one stack of regions for each thread. Lua has a call stack for each coroutine, which an
 * error cuts short without notice. So each open region remembers the function that it belongs to, and each
 * call here first catches up with the errors, returns and yields since the last. */
#include "lib/lua/region_stacks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct open_region {
	const struct region *region;
	uint64_t ticket, serial;
	const void *function; /* the function that it belongs to */
	int depth;            /* the number of frames up to and including that function */
	bool is_call;         /* from ipp.call(), which alone may end it */
};

/* The regions that one coroutine is in. */
struct region_stack {
	struct context *context;
	lua_State *coroutine;
	struct open_region *entries;
	size_t count, capacity;
	int depth; /* of Lua's call stack, as last measured */

	/* A stack is active while its regions are open in the library. `below` is the active one that it lies
	 * on. */
	bool is_active;
	struct region_stack *below;
};

/* The addresses of these variables are the keys of two tables in Lua's registry. */
static char stacks;  /* weak, by coroutine: its struct region_stack */
static char anchors; /* by active stack: its coroutine, which must not be collected */

#define ABOUT_REGION(text) "Lua: region '%s' " text "; more such cases are not reported"

static void warn(struct context *context, enum warning warning, const char *name)
{
	static const char *const formats[WARNING_COUNT] = {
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

	if (context->is_said[warning]) /* the library drops repeats too, but with system calls */
		return;
	context->is_said[warning] = true;
	snprintf(shown, sizeof(shown), "%s", name ? name : "");
	context->ipp->script->warn(formats[warning], shown);
}

static void close_in_library(const struct context *context, struct open_region *entry)
{
	if (entry->ticket)
		context->ipp->leave(entry->ticket);
	entry->ticket = 0;
}

static void end_down_to(struct region_stack *stack, size_t count)
{
	while (stack->count > count)
		close_in_library(stack->context, &stack->entries[--stack->count]);
}

static void end_left_open(struct region_stack *stack, size_t count)
{
	if (stack->count > count)
		warn(stack->context, LEFT_OPEN, stack->entries[count].region->name);
	end_down_to(stack, count);
}

static void set_anchor(lua_State *L, struct region_stack *stack, bool is_anchored)
{
	module_get(L, &anchors);
	lua_pushlightuserdata(L, stack);
	if (is_anchored)
		lua_pushthread(L);
	else
		lua_pushnil(L);
	lua_rawset(L, -3);
	lua_pop(L, 1);
}

static void suspend_top(lua_State *L, struct context *context)
{
	struct region_stack *stack = context->top;

	for (size_t i = stack->count; i--;)
		close_in_library(context, &stack->entries[i]);
	stack->is_active = false;
	context->top = stack->below;
	set_anchor(L, stack, false);
}

static void activate(lua_State *L, struct region_stack *stack)
{
	struct context *context = stack->context;

	set_anchor(L, stack, true);
	stack->is_active = true;
	stack->below = context->top;
	context->top = stack;
	for (size_t i = 0; i < stack->count; i++)
		stack->entries[i].ticket = context->ipp->begin_defined(stack->entries[i].region->id, false);
}

/* If the state has moved to another thread, this forgets the tickets, which only the old thread could use. */
static void check_thread(struct context *context)
{
	if (pthread_equal(context->thread, pthread_self()))
		return;
	context->thread = pthread_self();
	for (struct region_stack *stack = context->top; stack; stack = stack->below) {
		if (stack->count)
			warn(context, MOVED, stack->entries[0].region->name);
		for (size_t i = 0; i < stack->count; i++)
			stack->entries[i].ticket = 0;
	}
}

/* The __gc of a stack. An active stack is collected only when its whole state is closed. A suspended one
 * belongs to an abandoned coroutine, which is no mistake: its regions were closed when it yielded. */
static int collect_stack(lua_State *L)
{
	struct region_stack *stack = lua_touserdata(L, 1);

	check_thread(stack->context);
	if (stack->is_active && stack->count && lua_status(stack->coroutine) == LUA_YIELD)
		warn(stack->context, YIELDED, stack->entries[0].region->name);
	else if (stack->is_active)
		end_left_open(stack, 0);
	end_down_to(stack, 0);
	free(stack->entries);
	stack->entries = NULL;
	stack->capacity = 0;
	return 0;
}

/* The running coroutine's stack, or NULL. `table` is the index of the table of stacks on Lua's stack. */
static struct region_stack *find_stack(lua_State *L, int table)
{
	lua_pushthread(L);
	lua_rawget(L, table);

	struct region_stack *stack = lua_touserdata(L, -1);

	lua_pop(L, 1);
	return stack;
}

static struct region_stack *stack_of(lua_State *L, struct context *context)
{
	module_get(L, &stacks);

	const int table = lua_gettop(L);
	struct region_stack *stack = find_stack(L, table);

	if (!stack) {
		lua_pushthread(L);

		struct region_stack *made = module_new_object(L, sizeof(*made), "__gc", collect_stack);

		*made = (struct region_stack){ .context = context, .coroutine = L };
		stack = find_stack(L, table); /* that allocation may have run a finalizer with a region */
		if (!stack) {
			stack = made;
			lua_rawset(L, table);
		}
	}
	lua_settop(L, table - 1);
	return stack;
}

struct region_stack *region_stacks_switch_to(lua_State *L, struct context *context)
{
	check_thread(context);
	if (context->top && context->top->coroutine == L)
		return context->top;

	struct region_stack *stack = stack_of(L, context);

	for (struct region_stack *top; (top = context->top) && top != stack &&
				       (stack->is_active || !module_is_under_way(top->coroutine));) {
		if (lua_status(top->coroutine) != LUA_YIELD && !module_is_under_way(top->coroutine))
			end_left_open(top, 0);
		else if (top->count)
			warn(context, YIELDED, top->entries[0].region->name);
		suspend_top(L, context);
	}
	if (!stack->is_active)
		activate(L, stack);
	return stack;
}

/* Returns the depth of Lua's call stack. lua_getstack() counts only from the top, and its time grows with the
 * level. So the search gallops from `guess`, the last result, and then bisects. */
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

/* Switches to the running coroutine's stack, and ends the regions whose functions have returned or failed.
 * stack->depth is then the depth of the Lua function that has called the module. */
static struct region_stack *catch_up(lua_State *L, struct context *context)
{
	struct region_stack *stack = region_stacks_switch_to(L, context);
	size_t kept = stack->count;

	stack->depth = measure_depth(L, stack->depth);
	for (; kept; kept--) {
		const struct open_region *entry = &stack->entries[kept - 1];

		if (entry->depth <= stack->depth &&
		    function_at(L, stack->depth - entry->depth + 1) == entry->function)
			break;
	}
	end_left_open(stack, kept);
	return stack;
}

static bool make_room(struct region_stack *stack)
{
	size_t capacity = 2 * stack->capacity + 4;
	struct open_region *entries = realloc(stack->entries, capacity * sizeof(*entries));

	if (entries) {
		stack->entries = entries;
		stack->capacity = capacity;
	}
	return entries;
}

uint64_t region_stacks_begin(lua_State *L, struct context *context, const struct region *region, int level)
{
	struct region_stack *stack = catch_up(L, context);
	struct open_region entry = { .region = region,
				     .serial = ++context->serial,
				     .function = function_at(L, level),
				     .depth = level > stack->depth ? 0 : stack->depth - level + 1,
				     .is_call = !level };

	/* A function that is called again after an error looks just like the call that failed. So if this
	 * region is already open at this depth, it is taken to have been left open. */
	for (size_t i = stack->count; i && stack->entries[i - 1].depth == entry.depth; i--) {
		if (stack->entries[i - 1].region == region) {
			end_left_open(stack, i - 1);
			break;
		}
	}
	if (stack->count == stack->capacity && !make_room(stack)) {
		warn(context, NO_MEMORY, region->name);
		return 0;
	}
	entry.ticket = context->ipp->begin_defined(region->id, true);
	stack->entries[stack->count++] = entry;
	return entry.serial;
}

void region_stacks_leave(lua_State *L, struct context *context, const char *name)
{
	struct region_stack *stack = catch_up(L, context);

	for (size_t i = stack->count; i && !stack->entries[i - 1].is_call; i--) {
		if (!name || !strcmp(name, stack->entries[i - 1].region->name)) {
			end_left_open(stack, i);
			end_down_to(stack, i - 1);
			return;
		}
	}
	warn(context, name ? NOT_OPEN : NONE_OPEN, name);
}

void region_stacks_end(lua_State *L, struct context *context, uint64_t serial, bool has_failed)
{
	if (!serial)
		return;

	struct region_stack *stack = region_stacks_switch_to(L, context);
	size_t count = stack->count;

	while (count && stack->entries[count - 1].serial > serial)
		count--;
	if (!count || stack->entries[count - 1].serial != serial)
		return;
	if (!has_failed)
		end_left_open(stack, count);
	end_down_to(stack, count - 1);
}

void region_stacks_suspend(lua_State *L, struct context *context)
{
	catch_up(L, context);
	suspend_top(L, context);
}

void region_stacks_start(lua_State *L)
{
	module_new_table(L, &stacks, "k");
	module_new_table(L, &anchors, NULL);
}
