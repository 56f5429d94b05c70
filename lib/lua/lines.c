/* lines.c - ipp.lines(): times each line of a script, from Lua's debug hook.
 *
 * The time to walk Lua's stack grows with the square of its depth. So this file keeps a copy of the stack, in
 * which a coroutine's activations lie on top of those of its resumer. Errors and yields send no hook event.
 * Instead, each event looks for its own activation in the copy, and drops what lies above. */
#include "lib/lua/module.h"

#include <stdlib.h>

static const char hook_replaced[] = "Lua: another debug hook took over, so not all lines were timed";

enum { EVENTS = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE, CACHED_LINES = 4096, MAX_WALK = 1000 };

struct activation {
	lua_State *coroutine;
	uintptr_t id;
	const void *function;
	uint32_t definition;
};

struct lines {
	const struct ipp_script_interface *script;
	bool is_on, is_started;
	lua_CFunction yield, sethook;
	uint64_t hook_ticks; /* the time from the end of one call of the hook to the start of the next */

	/* The copy of Lua's stack, and for each activation the frame of its present line. */
	struct activation *stack;
	uint32_t *frames;
	size_t depth, capacity;

	struct cached_line {
		uint32_t definition, line, frame;
	} cache[CACHED_LINES];
};

/* The addresses of these variables are keys in Lua's registry. */
static char state;      /* struct lines */
static char coroutines; /* weak, by address: the coroutines that have been in the copy and still exist */
#if LUA_VERSION_NUM == 501
static char main_thread;
#endif

static void hook(lua_State *L, lua_Debug *event);

/* i_ci tells one coroutine's activations apart. It is private to Lua, but all versions have it, and it is
 * only compared here. */
static uintptr_t id_of(const lua_Debug *activation)
{
	return (uintptr_t)activation->i_ci;
}

static uint32_t frame_at(struct lines *lines, uint32_t definition, int line)
{
	struct cached_line *slot =
		&lines->cache[(definition * 2654435761U / 65536 + (uint32_t)line) % CACHED_LINES];

	if (line <= 0)
		return definition;
	if (slot->definition != definition || slot->line != (uint32_t)line)
		*slot = (struct cached_line){ definition, (uint32_t)line,
					      lines->script->frame_at(definition, (unsigned)line) };
	return slot->frame;
}

static bool grow(struct lines *lines)
{
	size_t capacity = 2 * lines->capacity + 64;
	struct activation *stack = realloc(lines->stack, capacity * sizeof(*stack));
	uint32_t *frames = stack ? realloc(lines->frames, capacity * sizeof(*frames)) : NULL;

	if (stack)
		lines->stack = stack;
	if (frames) {
		lines->frames = frames;
		lines->capacity = capacity;
	} else {
		lines->script->warn("Lua: lines are no longer timed, for lack of memory", NULL);
		lines->is_on = false;
	}
	return frames;
}

/* Adds an activation to the copy. Its function is on top of Lua's stack, and is popped. */
static void push(lua_State *L, struct lines *lines, lua_Debug *info, int line)
{
	struct activation activation = { L, id_of(info), lua_topointer(L, -1),
					 frames_of_function(L, lines->script, info) };

	lua_pop(L, 1);
	if (lines->depth == lines->capacity && !grow(lines))
		return;
	lines->stack[lines->depth] = activation;
	lines->frames[lines->depth++] = frame_at(lines, activation.definition, line);
}

static lua_State *top_coroutine(const struct lines *lines)
{
	return lines->depth ? lines->stack[lines->depth - 1].coroutine : NULL;
}

static void drop_top_coroutine(struct lines *lines)
{
	for (const lua_State *top = top_coroutine(lines); top && top_coroutine(lines) == top;)
		lines->depth--;
}

static bool has_coroutine(const struct lines *lines, const lua_State *coroutine)
{
	for (size_t i = lines->depth; i--;)
		if (lines->stack[i].coroutine == coroutine)
			return true;
	return false;
}

/* Drops coroutines from the copy until the top one is L or, if L is not in the copy, the one that has resumed
 * L. */
static void switch_to(lua_State *L, struct lines *lines)
{
	bool is_in_copy = has_coroutine(lines, L);

	module_get(L, &coroutines);
	while (lines->depth && top_coroutine(lines) != L) {
		lua_pushlightuserdata(L, top_coroutine(lines));
		lua_rawget(L, -2);

		bool is_resumer =
			!is_in_copy && lua_isthread(L, -1) && module_is_under_way(lua_tothread(L, -1));

		lua_pop(L, 1);
		if (is_resumer)
			break;
		drop_top_coroutine(lines);
	}
	lua_pushlightuserdata(L, L);
	lua_pushthread(L);
	lua_rawset(L, -3);
	lua_pop(L, 1);
}

/* Makes the activation at `level` of L the top of the copy. If it is not in the copy, L's stack is walked
 * anew. */
static void find(lua_State *L, struct lines *lines, int level, uintptr_t id)
{
	lua_Debug info;
	int outermost = level;

	for (; top_coroutine(lines) == L; lines->depth--)
		if (lines->stack[lines->depth - 1].id == id)
			return;
	while (outermost < MAX_WALK && lua_getstack(L, outermost + 1, &info))
		outermost++;
	for (int i = outermost; i >= level && lua_getstack(L, i, &info); i--)
		if (id_of(&info) && lua_getinfo(L, "fl", &info)) /* Lua 5.1 has stand-ins for tail calls */
			push(L, lines, &info, info.currentline);
}

static void hook_if_coroutine(lua_State *L)
{
	lua_State *coroutine = lua_tothread(L, -1);

	if (coroutine && !lua_gethook(coroutine))
		lua_sethook(coroutine, hook, EVENTS, 0);
	lua_pop(L, 1);
}

/* New coroutines inherit the hook. Older ones get it when they are handed to coroutine.resume(), or when the
 * function that coroutine.wrap() has made of them is called. */
static void pass_hook_on(lua_State *L, const lua_Debug *event)
{
	if (lua_getupvalue(L, -1, 1))
		hook_if_coroutine(L);
	if (lua_getlocal(L, event, 1))
		hook_if_coroutine(L);
}

static void on_call(lua_State *L, struct lines *lines, lua_Debug *event, uint64_t stopped)
{
	unsigned flags = 0;
	lua_Debug caller;

	if (lua_getstack(L, 1, &caller)) {
		find(L, lines, 1, id_of(&caller));
	} else if (top_coroutine(lines) == L) {
		/* An error has unwound the stack into the host's C code, so the time since then was not the
		 * script's. */
		flags = SCRIPT_UNKNOWN;
		drop_top_coroutine(lines);
	}
	lua_getinfo(L, "f", event);

	lua_CFunction native = lua_tocfunction(L, -1);

	if (native && native == lines->sethook) { /* it may remove this hook before it returns */
		lines->script->warn(hook_replaced, NULL);
		lines->script->move(stopped, NULL, 0, flags);
		lua_pop(L, 1);
		return;
	}
	if (native)
		pass_hook_on(L, event);
	push(L, lines, event, 0);
	if (native && (native == lines->yield || native == regions_yield) && top_coroutine(lines) == L)
		drop_top_coroutine(lines); /* no event follows a yield to the host's C code */
	else if (native)
		flags |= SCRIPT_HIT;

	/* Until a Lua function's first line, the time is its caller's. */
	lines->script->move(stopped, lines->frames, lines->depth - (!native && lines->depth), flags);
}

static void on_line(lua_State *L, struct lines *lines, lua_Debug *event, uint64_t stopped)
{
	int line = event->currentline;

	find(L, lines, 0, id_of(event));
	if (top_coroutine(lines) != L)
		return;

	const struct activation *top = &lines->stack[lines->depth - 1];

	lua_getinfo(L, "f", event);
	if (top->function == lua_topointer(L, -1)) {
		lines->frames[lines->depth - 1] = frame_at(lines, top->definition, line);
		lua_pop(L, 1);
	} else { /* a tail call has taken its place */
		lines->depth--;
		push(L, lines, event, line);
	}
	lines->script->move(stopped, lines->frames, lines->depth, SCRIPT_HIT);
}

static void on_return(lua_State *L, struct lines *lines, const lua_Debug *event, uint64_t stopped)
{
	find(L, lines, 0, id_of(event));
	lines->depth -= top_coroutine(lines) == L;
	lines->script->move(stopped, lines->frames, lines->depth, 0);
}

static void stop_timing(struct lines *lines, unsigned flags)
{
	lines->is_on = false;
	lines->depth = 0;
	lines->script->move(lines->script->now(), NULL, 0, flags);
}

/* The hook reads the clock through this pointer first, so that looking up its state is not charged to the
 * script. */
static const struct ipp_script_interface *_Atomic library;

static void hook(lua_State *L, lua_Debug *event)
{
	uint64_t stopped = library->now();

	module_get(L, &state);

	struct lines *lines = lua_touserdata(L, -1);

	lua_pop(L, 1);
	if (!lines || !lines->is_on) {
		lua_sethook(L, NULL, 0, 0);
		return;
	}
#if LUA_VERSION_NUM == 501
	if (event->event == LUA_HOOKTAILRET)
		return;
#endif
	stopped -= lines->hook_ticks;
	if (top_coroutine(lines) != L)
		switch_to(L, lines);
	if (event->event == LUA_HOOKLINE)
		on_line(L, lines, event, stopped);
	else if (event->event == LUA_HOOKRET)
		on_return(L, lines, event, stopped);
	else
		on_call(L, lines, event, stopped);
	if (!lines->is_on)
		stop_timing(lines, 0);
}

/* Stops timing lines. If the hook has been removed or replaced, the time since its last call is dropped.
 * collect() drops it too, since an error has ended whatever is still in the copy. */
static void finish(lua_State *L, struct lines *lines, unsigned flags)
{
	if (!lines->is_on)
		return;
	if (lua_gethook(L) && lua_gethook(L) != hook)
		lines->script->warn(hook_replaced, NULL);
	if (lua_gethook(L) == hook)
		lua_sethook(L, NULL, 0, 0);
	else
		flags = SCRIPT_UNKNOWN;
	stop_timing(lines, flags);
}

static int collect(lua_State *L)
{
	struct lines *lines = lua_touserdata(L, 1);

	finish(L, lines, SCRIPT_UNKNOWN);
	free(lines->stack);
	free(lines->frames);
	lines->script = NULL;
	return 0;
}

static lua_CFunction find_standard(lua_State *L, const char *module, const char *name)
{
	lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
	if (lua_istable(L, -1))
		lua_getfield(L, -1, module);
	if (lua_istable(L, -1))
		lua_getfield(L, -1, name);
	return lua_tocfunction(L, -1);
}

static void start(lua_State *L, struct lines *lines)
{
	if (!lines->is_started) {
		frames_start(L);
		module_new_table(L, &coroutines, "v");
		lines->yield = find_standard(L, "coroutine", "yield");
		lines->sethook = find_standard(L, "debug", "sethook");
		lines->hook_ticks = calibration_hook_ticks(L, lines->script);
		lines->is_started = true;
	}
	library = lines->script;
	lines->is_on = true;
	lua_sethook(L, hook, EVENTS, 0);
#if LUA_VERSION_NUM >= 502
	lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
#else
	module_get(L, &main_thread);
#endif
	hook_if_coroutine(L);
}

static int refuse(lua_State *L, const char *reason)
{
	lua_pushnil(L);
	lua_pushstring(L, reason);
	return 2;
}

static int switch_lines(lua_State *L)
{
	struct lines *lines = lua_touserdata(L, lua_upvalueindex(1));

	luaL_checktype(L, 1, LUA_TBOOLEAN);
	if (!lines->script)
		return refuse(L, "not running under ipp --regions");
	if (!lua_toboolean(L, 1)) {
		finish(L, lines, 0);
	} else if (lua_gethook(L) && lua_gethook(L) != hook) {
		lines->script->warn("Lua: lines are not timed, because another debug hook is set", NULL);
		return refuse(L, "another debug hook is set");
	} else {
		start(L, lines);
	}
	lua_pushboolean(L, true);
	return 1;
}

void lines_register(lua_State *L)
{
	const struct ipp_interface *ipp = module_recorder();
	struct lines *lines = module_new_object(L, sizeof(*lines), "__gc", collect);

	lines->script = ipp ? ipp->script : NULL;
	lua_pushvalue(L, -1);
	module_set(L, &state);
	lua_pushcclosure(L, switch_lines, 1);
	lua_setfield(L, -2, "lines");
#if LUA_VERSION_NUM == 501
	if (lua_pushthread(L)) /* Lua 5.1 has no other way to find the main thread */
		module_set(L, &main_thread);
	else
		lua_pop(L, 1);
#endif
}
