#include "lib/python/interpreter.h"

#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"
#include "lib/process/process.h"

#include <string.h>
#include <sys/auxv.h>

#define EVAL_NAME "_PyEval_EvalFrameDefault"

struct python python;

static bool may_be_unloaded;

/* An executable that refers to a library's variable has the copy that counts. */
void *python_symbol(const char *name)
{
	struct link_map object = lookup_object_of(&python.image);
	struct definition own = lookup_in(&object, name);

	return own.is_function ? own.address : lookup_first(name).address ?: own.address;
}

static bool find_functions(void)
{
	struct python_functions *call = &python.call;

	python.code_type = (uintptr_t)python_symbol("PyCode_Type");
	python.collect = (uintptr_t)python_symbol("PyGC_Collect");
	return (call->state_of_this_thread = python_symbol("PyGILState_GetThisThreadState")) &&
	       (call->is_finalizing =
			python_symbol("_Py_IsFinalizing") ?: python_symbol("Py_IsFinalizing")) &&
	       (call->first_interpreter = python_symbol("PyInterpreterState_Head")) &&
	       (call->main_interpreter = python_symbol("PyInterpreterState_Main")) &&
	       (call->next_interpreter = python_symbol("PyInterpreterState_Next")) &&
	       (call->first_state = python_symbol("PyInterpreterState_ThreadHead")) &&
	       (call->next_state = python_symbol("PyThreadState_Next")) && python.code_type;
}

/* `version` is such as "3.12.1 (main, ...". The structures may still change in an alpha or a beta. Returns
 * NULL, or why the frames cannot be read. */
static const char *examine(const char *version)
{
	bool has_functions = find_functions();
	size_t digits = text_starts_with(version, "3.") ? strspn(version + 2, "0123456789") : 0;
	unsigned minor = 0;

	for (size_t i = 0; i < digits && digits <= 2; i++)
		minor = 10 * minor + (unsigned)(version[2 + i] - '0');

	uint64_t mask = fault_guard_open();
	const char *problem = python_layout_find(&python.layout, minor, python.code_type,
						 (uintptr_t)python_symbol("_PyRuntime"));

	fault_guard_close(mask);
	if (problem)
		return problem;
	if (strcspn(version, "ab") < strcspn(version, " "))
		return "it is no final release";
	return has_functions ? NULL : "it does not export the functions that ipp needs";
}

static bool has_pythons_name(const struct slots_object *object)
{
	char path[PATH_MAX];
	bool is_executable = object->image.segments == (const void *)getauxval(AT_PHDR);
	const char *name = text_base_name(
		is_executable && sys_readlink("/proc/self/exe", path, sizeof(path)) > 0 ? path
											: object->name);

	return text_starts_with(name, "python") || text_starts_with(name, "libpython");
}

/* Python 2 has no function of the first name. Py_GetVersion() works before the interpreter has started. */
static void consider(struct slots_object *object, enum slots_occasion occasion)
{
	struct link_map map = lookup_object_of(&object->image);
	void *eval = lookup_in(&map, EVAL_NAME).address ?: lookup_in(&map, "PyEval_EvalFrameEx").address;
	const char *(*get_version)(void) = eval ? lookup_in(&map, "Py_GetVersion").address : NULL;

	if (!get_version || python.is_loaded)
		return;
	python.image = object->image;
	python.eval = (uintptr_t)eval;
	python.is_loaded = true;
	python.serial++;
	may_be_unloaded = occasion != SLOTS_AT_START;

	const char *version = get_version(), *problem = examine(version);
	int (*is_initialized)(void) = python_symbol("Py_IsInitialized");

	if (problem) {
		log_warning("stacks lack the functions of Python %.*s, and show the interpreter's in their "
			    "place: %s",
			    (int)strcspn(version, " "), version, problem);
		return;
	}
	python.is_alone = has_pythons_name(object);
	python.was_running = !is_initialized || is_initialized();
	if (SYS(getcwd, python.folder, sizeof(python.folder)) < 0 || *python.folder != '/')
		*python.folder = '\0';
	python.is_on = true;
}

void python_look_for_interpreter(enum slots_occasion occasion)
{
	static unsigned long long loads_seen;

	if (!process.options.no_python && !python.is_loaded)
		slots_visit_new(&loads_seen, occasion, consider);
}

bool python_hold(void)
{
	bool holds = may_be_unloaded;

	python.holds += holds;
	return holds;
}

static int is_the_interpreter(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct image image = image_of(info);
	struct link_map map = lookup_object_of(&image);

	(void)size, (void)unused;
	return image.segments == python.image.segments && lookup_in(&map, "Py_GetVersion").address;
}

/* This runs under the lock of dl_iterate_phdr(), as consider() does. */
static int forget_if_unloaded(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info, (void)size;
	if (!dl_iterate_phdr(is_the_interpreter, unused))
		python.is_on = python.is_loaded = may_be_unloaded = false;
	return 1;
}

void python_release(void)
{
	dl_iterate_phdr(forget_if_unloaded, NULL);
	python.holds--;
}
