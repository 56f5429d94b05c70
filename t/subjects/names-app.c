/* names-app.c [PLUGIN...] - allocates a different size in each kind of function, so the size tells the right
 * name. */
#include <dlfcn.h>
#include <stdlib.h>

void library_entry(void);

static void *volatile block;

__attribute__((noinline)) static void file_static(void)
{
	block = malloc(1001);
}

__attribute__((always_inline)) static inline void inner_inline(void)
{
	block = malloc(1002); /* line of inner_inline */
}

__attribute__((always_inline)) static inline void outer_inline(void)
{
	inner_inline(); /* line of outer_inline */
}

__attribute__((noinline)) static void holds_inlines(void)
{
	outer_inline(); /* line of holds_inlines */
	block = malloc(1003);
}

__attribute__((noinline, cold)) static void rare(void)
{
	block = malloc(1004);
}

__attribute__((noinline)) static void has_cold_part(int arguments)
{
	if (arguments < 99) {
		rare();
		block = NULL;
	}
	block = NULL;
}

__attribute__((noinline, noreturn)) static void leave(void)
{
	block = malloc(1005);
	exit(0);
}

/* Its return address is the first byte past its end. */
__attribute__((noinline)) static void ends_in_call(void)
{
	leave();
}

int main(int argc, char **argv)
{
	file_static();
	holds_inlines();
	has_cold_part(argc);
	library_entry();
	for (int i = 1; i < argc; i++) {
		void *plugin = dlopen(argv[i], RTLD_NOW);
		void (*entry)(void) = plugin ? (void (*)(void))dlsym(plugin, "library_entry") : NULL;

		if (!entry)
			return 1;
		entry();
		dlclose(plugin);
	}
	ends_in_call();
}
