/* calibration.c - measures the part of a debug hook's cost that the hook cannot time itself. */
#include "lib/lua/module.h"

#include <stdlib.h>

enum { SAMPLES = 255 };

static __thread struct trial {
	const struct ipp_script_interface *script;
	uint64_t left, gaps[SAMPLES];
	unsigned count;
} * running;

static void hook(lua_State *L, lua_Debug *event)
{
	struct trial *trial = running;
	uint64_t entered = trial->script->now();

	(void)L, (void)event;
	if (trial->left && entered > trial->left && trial->count < SAMPLES)
		trial->gaps[trial->count++] = entered - trial->left;
	trial->left = trial->script->now();
}

static int compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

uint64_t calibration_hook_ticks(lua_State *L, const struct ipp_script_interface *script)
{
	struct trial trial = { .script = script };
	int top = lua_gettop(L);

	if (luaL_loadstring(L, "for _ = 1, ... do end") == 0) {
		lua_pushinteger(L, SAMPLES);
		running = &trial;
		lua_sethook(L, hook, LUA_MASKLINE, 0);
		lua_pcall(L, 1, 0, 0);
		lua_sethook(L, NULL, 0, 0);
		running = NULL;
	}
	lua_settop(L, top);
	qsort(trial.gaps, trial.count, sizeof(*trial.gaps), compare);
	return trial.gaps[trial.count / 2];
}
