/* lua-host.c - a program that embeds Lua, as simulation codes do: lua-host SCRIPT [FUNCTION...].
 * It calls the script's functions by name, and rests between the calls. Those that are given as arguments it
 * calls in one state, on the main thread and on another in turn. */
#include "lib/ipp.h"

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <unistd.h>

enum { REST_US = 300000 };

static int solve(lua_State *L)
{
	IPP_FUNC();
	lua_call(L, lua_gettop(L) - 1, 0);
	return 0;
}

static int stray(lua_State *L)
{
	(void)L;
	IPP_END();
	return 0;
}

static void call(lua_State *L, const char *name)
{
	lua_getglobal(L, name);
	lua_pcall(L, 0, 0, 0);
	lua_settop(L, 0);
}

static void resume(lua_State *coroutine)
{
#if LUA_VERSION_NUM == 501
	lua_resume(coroutine, 0);
#elif LUA_VERSION_NUM < 504
	lua_resume(coroutine, NULL, 0);
#else
	lua_resume(coroutine, NULL, 0, &(int){ 0 });
#endif
}

static void *run(void *script)
{
	IPP_FUNC();
	lua_State *L = luaL_newstate();

	luaL_openlibs(L);
	lua_register(L, "solve", solve);
	if (luaL_dofile(L, script)) {
		puts(lua_tostring(L, -1));
		return NULL;
	}
	usleep(REST_US);
	call(L, "fails");
	usleep(REST_US);
	call(L, "succeeds");

	lua_State *coroutine = lua_newthread(L);

	lua_getglobal(coroutine, "yields");
	resume(coroutine);
	usleep(REST_US);
	resume(coroutine);
	lua_close(L);
	return NULL;
}

static lua_State *shared;

static void *call_shared(void *name)
{
	call(shared, name);
	return NULL;
}

static int take_turns(const char *script, char **names)
{
	pthread_t other;

	shared = luaL_newstate();
	luaL_openlibs(shared);
	lua_register(shared, "stray", stray);
	if (luaL_dofile(shared, script))
		return 1;
	for (int i = 0; names[i]; i++) {
		if (i % 2 == 0)
			call_shared(names[i]);
		else if (pthread_create(&other, NULL, call_shared, names[i]) != 0 ||
			 pthread_join(other, NULL) != 0)
			return 1;
	}
	lua_close(shared);
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t other;

	if (argc > 2)
		return take_turns(argv[1], argv + 2);
	if (argc != 2 || pthread_create(&other, NULL, run, argv[1]) != 0)
		return 1;
	run(argv[1]);
	return pthread_join(other, NULL);
}
