/* walk-compare.c - linked into a copy of the library, around both kinds of walk. It unwinds each stack again
 * with plain libunwind, and follows those frames one by one down the tree; they must lead to the node that
 * the walk gave. IPP_TEST_HIDE hides the tables of objects from the library alone, to measure its guesses:
 * `program` those of the executable, and `all` those of the libraries too, apart from glibc's. */
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/loader/objects.h"
#include "lib/process/lookup.h"
#include "lib/unwind/object_tables.h"
#include "lib/unwind/step.h"
#include "lib/unwind/walk.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { MAX_FRAMES = 1024 };

bool __real_walk_keep_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);
bool __wrap_walk_keep_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);
struct path *__real_walk_find_in_cache(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);
struct path *__wrap_walk_find_in_cache(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp);
struct path *__real_walk_from_signal(struct walk *walk, const ucontext_t *context);
struct path *__wrap_walk_from_signal(struct walk *walk, const ucontext_t *context);

bool __real_object_tables_find(const struct image *image, uintptr_t address, struct cfi_entry *entry);
bool __wrap_object_tables_find(const struct image *image, uintptr_t address, struct cfi_entry *entry);
bool __real_object_tables_find_in_file(const struct object *object, uintptr_t address,
				       struct cfi_entry *entry);
bool __wrap_object_tables_find_in_file(const struct object *object, uintptr_t address,
				       struct cfi_entry *entry);
enum step __real_step_salvage(const struct stepper *stepper, size_t *count);
enum step __wrap_step_salvage(const struct stepper *stepper, size_t *count);

extern void *__libc_stack_end;

static _Atomic unsigned long stacks, frames, wrong, broken;
static THREAD_LOCAL bool comparing, is_broken;

static bool is_hidden(const struct image *image, uintptr_t address)
{
	const char *wanted = getenv("IPP_TEST_HIDE");

	return wanted && ((uintptr_t)image->segments == getauxval(AT_PHDR) ||
			  (!strcmp(wanted, "all") && !exports_own_address(address) &&
			   !range_holds(&objects_loader, address) &&
			   !image_readable(image, (uintptr_t)lookup_libc()->l_ld)));
}

bool __wrap_object_tables_find(const struct image *image, uintptr_t address, struct cfi_entry *entry)
{
	*entry = (struct cfi_entry){ 0 };
	return !is_hidden(image, address) && __real_object_tables_find(image, address, entry);
}

bool __wrap_object_tables_find_in_file(const struct object *object, uintptr_t address,
				       struct cfi_entry *entry)
{
	return !is_hidden(&object->image, address) &&
	       __real_object_tables_find_in_file(object, address, entry);
}

enum step __wrap_step_salvage(const struct stepper *stepper, size_t *count)
{
	enum step end = __real_step_salvage(stepper, count);

	if (!comparing)
		is_broken = end == STEP_FAILED && getenv("IPP_TEST_HIDE");
	return end;
}

static bool is_site_of(uint32_t id, uintptr_t address)
{
	if (id >= MARKER_FIRST)
		return false;
	if (!sites_get(id)->file) /* an emulator's signal trampoline */
		return sites_get(id)->offset == address;

	uintptr_t in_file = objects_file(sites_get(id)->file)->vaddr + sites_get(id)->offset;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		if (map->l_addr == address - in_file)
			return true;
	return false;
}

static bool leads_to(uint32_t first, const uintptr_t *addresses, size_t count, uint32_t goal)
{
	for (uint32_t id = first; id; id = tree_node(id)->next_sibling)
		if (is_site_of(tree_node(id)->site, addresses[count - 1]) &&
		    (count == 1 ? id == goal
				: leads_to(tree_node(id)->first_child, addresses, count - 1, goal)))
			return true;
	return false;
}

static void show_frame(const char *whose, size_t index, uintptr_t address)
{
	Dl_info info = { .dli_fname = "" };

	dladdr((const void *)address, &info);
	dprintf(2, "differs: %s frame %zu is at %s+%#lx\n", whose, index, info.dli_fname,
		address - (uintptr_t)info.dli_fbase);
}

/* After a hit in the stack cache, or a sample during the comparison, our frames are those of another walk. */
static void show_difference(const struct walk *walk, const uintptr_t *addresses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		show_frame("libunwind's", i, addresses[i]);
	for (uint32_t i = 0; i < walk->depth; i++)
		show_frame("our", i, walk_frame(walk, walk->depth - i).at.pc - 1);
}

static int has_tables(struct dl_phdr_info *info, size_t size, void *address)
{
	struct image image = image_of(info);
	struct cfi_entry entry;

	(void)size;
	return __real_object_tables_find(&image, *(const uintptr_t *)address, &entry);
}

/* libunwind guesses badly where an object has no tables, as in _init() and _fini(). Such a stack is no
 * measure, and t/135 checks those functions. */
static bool passes_code_without_tables(uintptr_t *addresses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (objects_cover(addresses[i]) && !range_holds(&objects_loader, addresses[i]) &&
		    !arch_is_trampoline(addresses[i] + 1) && !dl_iterate_phdr(has_tables, &addresses[i]))
			return true;
	return false;
}

static void compare(struct walk *walk, uint32_t node, unw_cursor_t *cursor, bool interrupted,
		    uintptr_t from_sp)
{
	uintptr_t addresses[MAX_FRAMES] = { 0 };
	unw_word_t ip, sp;
	size_t count = 0;
	bool found = false;

	for (bool more = true; more && count < MAX_FRAMES;) {
		unw_get_reg(cursor, UNW_REG_IP, &ip);
		unw_get_reg(cursor, UNW_REG_SP, &sp);
		if (sp >= from_sp && !exports_own_address(ip))
			addresses[count++] = ip - !interrupted;
		/* On Arm libunwind's signal frame is the trampoline, and on x86 the frame after it. */
		interrupted = !ARCH_CALL_PUSHES && unw_is_signal_frame(cursor) > 0;
		/* Beyond the loader's entry point, which has no tables, libunwind would guess. */
		more = !(range_holds(&objects_loader, ip) && sp + 64 >= (uintptr_t)__libc_stack_end) &&
		       unw_step(cursor) > 0;
		interrupted |= ARCH_CALL_PUSHES && more && unw_is_signal_frame(cursor) > 0;
	}
	for (uint32_t root = walk->tree.first_root; root && count && !found;
	     root = tree_node(root)->next_sibling)
		found = leads_to(tree_node(root)->first_child, addresses, count, node);
	if (!found && passes_code_without_tables(addresses, count)) {
		is_broken = false;
		return;
	}
	stacks++;
	frames += count;
	broken += is_broken;
	if (!found && !is_broken && wrong++ < 3)
		show_difference(walk, addresses, count);
	is_broken = false;
}

static void compare_call(struct walk *walk, const struct path *path, uintptr_t sp)
{
	unw_context_t context;
	unw_cursor_t cursor;

	comparing = true;
	unw_getcontext(&context);
	unw_init_local(&cursor, &context);
	compare(walk, path->node, &cursor, false, sp);
	comparing = false;
}

/* The path is found by way of a trail, as the heap's hooks find it. They then have to refill their own. */
bool __wrap_walk_keep_from_call(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	const bool is_kept = __real_walk_keep_from_call(walk, pc, sp, fp);
	struct trail trail;

	walk_empty_trail(walk, &trail);

	const uint32_t leaf = walk_add_to_trail(walk, &trail);

	compare_call(walk, leaf ? trail_path(&trail, &walk->tree, leaf) : walk_kept_path(walk), sp);
	walk_empty_trail(walk, &trail);
	return is_kept;
}

struct path *__wrap_walk_find_in_cache(struct walk *walk, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct path *path = __real_walk_find_in_cache(walk, pc, sp, fp);

	if (path)
		compare_call(walk, path, sp);
	return path;
}

struct path *__wrap_walk_from_signal(struct walk *walk, const ucontext_t *context)
{
	struct path *path = __real_walk_from_signal(walk, context);
	unw_cursor_t cursor;

	if (!comparing) {
		comparing = true; /* libunwind sets the signal mask, and our hook lets samples in */
		unw_init_local2(&cursor, (unw_context_t *)context, UNW_INIT_SIGNAL_FRAME);
		compare(walk, path->node, &cursor, true, 0);
		/* One of those may have moved the path. */
		sys_signal_mask(SIG_BLOCK, SIGNAL_BIT(SIGPROF));
		path = __real_walk_from_signal(walk, context);
		comparing = false;
	}
	return path;
}

__attribute__((destructor)) static void report(void)
{
	dprintf(2, "compared: %lu stacks %lu frames %lu broken %lu wrong\n", stacks, frames, broken, wrong);
}
