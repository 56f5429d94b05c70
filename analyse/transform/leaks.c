#include "analyse/transform/leaks.h"

#include <fnmatch.h>
#include <string.h>

/* A block is a runtime's own if the dynamic loader or one of caching_functions is among the frames that
 * follow the program's innermost frame. So the result of strdup() is the program's, and so is what a
 * constructor or a callback allocates. */
static const char *const loaders[] = { "ld-linux*.so*", "ld-[0-9]*.so", "ld64.so*", NULL };

static const char *const runtimes[] = {
	"libc.so*",        "libc-[0-9]*.so",  "libpthread[.-]*",
	"libdl[.-]*",      "libm[.-]*",       "librt[.-]*",
	"libnss_*",        "libresolv[.-]*",  "libstdc++.so*",
	"libc++.so*",      "libc++abi.so*",   "libgcc_s.so*",
	"libgfortran.so*", "libgomp.so*",     "libquadmath.so*",
	"libipp.so*",      "libipp-core.so*", NULL,
};

/* The C++ library is in the program itself when it is linked statically. */
static const char *const standard_library[] = { "_ZNSt*", "_ZNKSt*", "_ZN9__gnu_cxx*", NULL };

/* These functions keep memory until the process ends. Most are exported names, so that they are found without
 * debug files. Leading underscores are ignored. */
static const char *const caching_functions[] = {
	/* The buffers of streams; an unclosed FILE itself is a leak. */
	"IO_file_doallocate",
	"IO_wfile_doallocate",
	"IO_doallocbuf",
	"IO_wdoallocbuf",
	/* Threads and handlers. */
	"pthread_create*",
	"pthread_setspecific",
	"cxa_atexit",
	"on_exit",
	"cxa_at_quick_exit",
	"cxa_thread_atexit*",
	"register_atfork",
	"register_frame*",
	"Unwind_Find_FDE",
	/* The functions that call the dynamic loader. */
	"dlopen",
	"dlmopen",
	"dlsym",
	"dlvsym",
	"dlerror",
	"dl_catch_*",
	"backtrace",
	/* Locales, messages and time zones. */
	"setlocale",
	"nl_*",
	"gconv_load_conf",
	"gconv_find_transform",
	"wcsmbs_load_conv",
	"*gettext",
	"textdomain",
	"bindtextdomain",
	"bind_textdomain_codeset",
	"strerror",
	"strerror_l",
	"strsignal",
	"tzset*",
	"tz_convert",
	"tzfile_read",
	"localtime",
	"localtime_r",
	"gmtime",
	"gmtime_r",
	"mktime",
	"timelocal",
	"timegm",
	"ctime",
	"ctime_r",
	"strftime",
	"strftime_l",
	/* The environment, and name services. */
	"setenv",
	"putenv",
	"add_to_environ",
	"nss_*",
	"getpw*",
	"getgr[gne]*",
	"gethostby*",
	"resolv_conf_*",
	"res_init",
	/* libstdc++: the standard streams and the locale's caches. */
	"ZNSt8ios_base15sync_with_stdioEb",
	"ZNSt8ios_base4Init*",
	"ZNSt6locale13_S_initializeEv",
	"ZNSt*_cacheI*8_M_cacheERKSt6locale",
	"ZNKSt11__use_cacheI*",
	/* Fortran's units and OpenMP's teams. */
	"gfortran_st_*",
	"gfortran_transfer_*",
	"GOMP_*",
	"omp_set_*",
	NULL,
};

/* When libstdc++ is linked statically, this function allocates its emergency pool for exceptions. */
#define EMERGENCY_POOL "_GLOBAL__sub_I_eh_alloc.cc"

static bool matches_any(const char *const *globs, const char *text)
{
	while (*globs && fnmatch(*globs, text, 0) != 0)
		globs++;
	return *globs != NULL;
}

bool leaks_is_runtime_file(const char *path)
{
	return matches_any(loaders, path_base(path)) || matches_any(runtimes, path_base(path));
}

static bool is_suppressed(const struct function *function, const struct suppressions *suppressions)
{
	const char *texts[] = { function->name, function->symbol, function->file, function->source };

	for (uint32_t i = 0; i < suppressions->globs.count; i++)
		for (size_t k = 0; k < LENGTH(texts); k++)
			if (texts[k] && fnmatch(suppressions->globs.items[i], texts[k], 0) == 0)
				return true;
	return false;
}

enum owner leaks_owner(const struct function *function, const struct suppressions *suppressions)
{
	const char *base = path_base(function->file);

	if (is_suppressed(function, suppressions))
		return OWNER_SUPPRESSED;
	if (matches_any(loaders, base) || !strcmp(function->symbol, EMERGENCY_POOL))
		return OWNER_CACHE;
	if (function->role == ROLE_ALLOCATOR)
		return OWNER_RUNTIME;
	if (!matches_any(runtimes, base) && !matches_any(standard_library, function->symbol))
		return OWNER_PROGRAM;
	const char *symbol = function->jumper ?: function->symbol;
	return matches_any(caching_functions, symbol + strspn(symbol, "_")) ? OWNER_CACHE : OWNER_RUNTIME;
}

enum verdict leaks_verdict(enum verdict above, enum owner owner)
{
	if (above == VERDICT_SUPPRESSED || owner == OWNER_SUPPRESSED)
		return VERDICT_SUPPRESSED;
	return owner == OWNER_CACHE || (owner == OWNER_RUNTIME && above == VERDICT_RUNTIME) ? VERDICT_RUNTIME
											    : VERDICT_LEAK;
}

enum verdict *leaks_judge(const struct view *view, const struct suppressions *suppressions)
{
	enum owner *owners = allocate(view->functions.count, sizeof(*owners));
	enum verdict *verdicts = allocate(view->tree.nodes.count, sizeof(*verdicts));

	for (uint32_t i = 1; i < view->functions.count; i++)
		owners[i] = leaks_owner(&view->functions.items[i], suppressions);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct node *own = &view->tree.nodes.items[node];

		if (!view->has_groups || own->parent)
			verdicts[node] = leaks_verdict(verdicts[own->parent], owners[own->key]);
	}
	free(owners);
	return verdicts;
}

void leaks_keep(struct view *view, const struct suppressions *suppressions, bool with_runtimes,
		struct cost removed[VERDICTS])
{
	enum verdict *verdicts = leaks_judge(view, suppressions);

	for (uint32_t node = 0; node < view->tree.nodes.count; node++) {
		if (verdicts[node] == VERDICT_LEAK || (verdicts[node] == VERDICT_RUNTIME && with_runtimes))
			continue;
		if (removed && view_self_value(view, node) > 0)
			cost_add(&removed[verdicts[node]], cost_change(view_self_costs(view, node).sides),
				 COMBINE_SUM);
		for (enum side side = 0; side < SIDES; side++)
			if (node < view->self[side].count)
				view->self[side].items[node] = (struct cost){ 0 };
	}
	free(verdicts);
}

static void drop_lines(struct view *view)
{
	uint32_t *functions = allocate(view->tree.nodes.count, sizeof(*functions));

	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		struct function function = *view_node_function(view, node);

		function.source = NULL;
		function.line = 0;
		functions[node] = view_function(view, &function);
	}
	view_rebuild(view, functions, 0);
	free(functions);
}

void leaks_regroup(struct view *view, const struct keys *keys)
{
	if (!keys_select(keys, false).count)
		return;
	if (!keys_need_lines(keys))
		drop_lines(view);
	uint32_t known = view->functions.count;
	keys_regroup(keys, view, false);
	for (uint32_t i = known; !keys_have(keys, KEY_FUNCTION) && i < view->functions.count; i++)
		view->functions.items[i].name = view->functions.items[i].symbol;
	keys_extend_names(keys, view);
}
