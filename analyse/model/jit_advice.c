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
	  "RDataFrame, and some abort on a macro that catches an exception." },
	{ { "libjulia*.so*", "julia" }, "For Julia, set ENABLE_GDBLISTENER=1." },
	{ { "libnode.so*", "node", "nodejs" }, "For node, add --perf-basic-prof." },
	{ { "libjvm.so" },
	  "For Java 17 and later, add -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit." },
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
	return advice ?: strings_intern(profile->strings, ANY_RUNTIME);
}
