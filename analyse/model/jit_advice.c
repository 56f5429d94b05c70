/* jit_advice.c - recognises runtimes by the base names of their files. A new runtime is one row. */
#include "analyse/model/jit_advice.h"

#include <fnmatch.h>

#define ANY_RUNTIME \
	"Names come from a perf map, a jitdump file or GDB's JIT interface, if the runtime offers one."

struct runtime {
	const char *files[4]; /* patterns, up to a NULL */
	const char *advice;
};

static const struct runtime runtimes[] = {
	{ { "libCling.so*", "libcling.so*", "cling" },
	  "For ROOT's cling, set CLING_PROFILE=1; with it, some releases cannot compile the strings of an "
	  "RDataFrame." },
	{ { "libllvmlite.so*", "_dispatcher.cpython-*" }, "For numba, set NUMBA_ENABLE_PROFILING=1." },
	{ { "libjulia*.so*", "julia" }, "For Julia, set ENABLE_GDBLISTENER=1." },
	{ { "libnode.so*", "node", "nodejs" }, "For node, add --perf-basic-prof." },
	{ { "libjvm.so" },
	  "For Java 17 and later, add -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit." },
};

/* Python generates little code itself, so what runs inside it is more likely to be a module's. */
static const struct runtime python = {
	{ "python3.1[2-9]*", "libpython3.1[2-9]*" },
	"For Python's own functions, add -X perf. " ANY_RUNTIME,
};

static bool is_present(const struct profile *profile, const struct runtime *runtime)
{
	for (uint32_t i = 1; i < profile->objects.count; i++)
		for (const char *const *pattern = runtime->files; *pattern; pattern++)
			if (fnmatch(*pattern, path_base(profile->objects.items[i].path), 0) == 0)
				return true;
	return false;
}

const char *jit_advice(const struct profile *profile)
{
	const char *advice = NULL;

	for (size_t i = 0; i < LENGTH(runtimes); i++)
		if (is_present(profile, &runtimes[i]))
			advice = strings_format(profile->strings, "%s%s%s", advice ?: "", advice ? " " : "",
						runtimes[i].advice);
	return advice
		       ?: strings_intern(profile->strings,
					 is_present(profile, &python) ? python.advice : ANY_RUNTIME);
}
