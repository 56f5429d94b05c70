#include "lib/record/team_frames.h"

#include "lib/base/text.h"
#include "lib/loader/objects.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

enum wait { WAIT_NONE, WAIT_BARRIER, WAIT_CRITICAL, WAIT_IDLE, WAITS };

static uint32_t wait_sites[WAITS];

void team_frames_start(void)
{
	static const char *const names[WAITS] = { NULL, "[OpenMP barrier]", "[OpenMP critical]",
						  "[OpenMP idle]" };

	for (enum wait wait = WAIT_BARRIER; wait < WAITS; wait++)
		wait_sites[wait] =
			named_site(&(struct named_frame){ .kind = NAMED_MARKER, .name = names[wait] });
}

/* Each asm keeps the call from being a jump, and their difference keeps the two functions apart. */
NOINLINE uintptr_t team_frames_wait_at_barrier(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
					       team_wait_function *next)
{
	uintptr_t result = next(a, b, c, d);

	__asm__ volatile("/* barrier */");
	return result;
}

NOINLINE uintptr_t team_frames_wait_for_lock(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
					     team_wait_function *next)
{
	uintptr_t result = next(a, b, c, d);

	__asm__ volatile("/* lock */");
	return result;
}

static const struct site *site_at(const struct walk *walk, uint32_t depth)
{
	return sites_get(site_id(walk_frame(walk, depth).entry));
}

static bool is_own(const struct walk *walk, uint32_t depth)
{
	return walk_frame(walk, depth).entry & QUICK_OWN;
}

/* Python's wheels bring copies with names such as libgomp-a34b3233.so.1. */
static bool is_runtime(const struct site *site)
{
	static const char *const names[] = { "libgomp.", "libgomp-", "libomp.",
					     "libomp-",  "libiomp5", "libnvomp." };
	const char *name = site->file ? text_base_name(objects_file(site->file)->path) : "";

	for (size_t i = 0; i < COUNT(names); i++)
		if (text_starts_with(name, names[i]))
			return true;
	return false;
}

/* Whether a runtime that waits may call this function. Any other that it calls is the program's, if only
 * because a task has ended in a jump to it. */
static bool is_means_of_waiting(const struct site *site)
{
	static const char *const names[] = { "syscall",   "sched_yield",   "pthread_",     "sem_", "usleep",
					     "nanosleep", "clock_gettime", "gettimeofday", "vdso_" };
	const char *name = site->name ? site->name + strspn(site->name, "_") : "";

	for (size_t i = 0; i < COUNT(names); i++)
		if (text_starts_with(name, names[i]))
			return true;
	return site->file && !strcmp(objects_file(site->file)->path, "[vdso]");
}

/* The names are the beginnings of those functions that keep a frame while they wait, and so need no hook. */
static enum wait wait_of(const struct walk *walk, uint32_t depth)
{
	static const struct {
		char name[24];
		enum wait wait;
	} waits[] = {
		{ "GOMP_taskwait", WAIT_BARRIER },         { "GOMP_taskgroup_end", WAIT_BARRIER },
		{ "__kmpc_barrier", WAIT_BARRIER },        { "__kmpc_copyprivate", WAIT_BARRIER },
		{ "__kmpc_reduce", WAIT_BARRIER },         { "__kmpc_end_reduce", WAIT_BARRIER },
		{ "__kmpc_omp_wait_deps", WAIT_BARRIER },  { "__kmpc_omp_taskwait", WAIT_BARRIER },
		{ "__kmpc_end_taskgroup", WAIT_BARRIER },  { "GOMP_doacross", WAIT_CRITICAL },
		{ "__kmpc_doacross_wait", WAIT_CRITICAL },
	};
	const struct site *site = site_at(walk, depth);
	const uintptr_t start = walk_frame(walk, depth).at.pc - 1 - site->function_offset;

	if (start == (uintptr_t)team_frames_wait_at_barrier)
		return WAIT_BARRIER;
	if (start == (uintptr_t)team_frames_wait_for_lock)
		return WAIT_CRITICAL;
	for (size_t i = 0; site->name && i < COUNT(waits); i++)
		if (text_starts_with(site->name, waits[i].name))
			return waits[i].wait;
	return WAIT_NONE;
}

/* Returns the outermost frame that the context does not replace, or 0 if the stack does not fit. */
static uint32_t first_inner_frame(struct team_place place, const struct walk *walk, uint32_t depth)
{
	for (uint32_t i = 1; i <= depth; i++) {
		if (!place.outer_sp && is_runtime(site_at(walk, i)))
			return i;
		if (walk_frame(walk, i).at.sp == place.outer_sp)
			return i < depth && (is_own(walk, i + 1) || !place.has_hook_frame) ? i + 1 : 0;
	}
	return 0;
}

/* Returns the library's frame that has called the body, as the opener has it below its hook and the runtime,
 * or else `first`. It is the innermost frame if the body has ended in a jump to a hook. */
static uint32_t caller_of_body(struct team_place place, const struct walk *walk, uint32_t first,
			       uint32_t depth)
{
	uint32_t i = first;

	if (place.phase != TEAM_WORKING || !place.has_hook_frame)
		return first;
	while (i <= depth && is_own(walk, i))
		i++;
	while (i <= depth && is_runtime(site_at(walk, i)))
		i++;
	return i <= depth && is_own(walk, i) ? i : first;
}

/* Returns the outermost of the frames from `first` on that end the stack, and are the runtime's or what it
 * calls to wait. Returns depth + 1 if the stack ends in the program's code. */
static uint32_t first_of_last_call(const struct walk *walk, uint32_t first, uint32_t depth)
{
	uint32_t start = depth, callee = 0;

	for (; start >= first && !is_runtime(site_at(walk, start)); start--)
		callee = is_own(walk, start) ? callee : start;
	if (start < first || (callee && !is_means_of_waiting(site_at(walk, callee))))
		return depth + 1;
	while (start > first && (is_own(walk, start - 1) || is_runtime(site_at(walk, start - 1))))
		start--;
	return start;
}

/* Whether the first of the frames that are shown is the body. It is not if the body has ended in a jump, or
 * the thread has left it. */
static bool begins_with_body(const struct team_cut *cut, const struct walk *walk)
{
	const struct site *body = sites_get(tree_node(cut->context)->site);

	for (uint32_t i = cut->first; i <= cut->last; i++) {
		const struct site *site = site_at(walk, i);

		if (!is_own(walk, i) && !is_runtime(site))
			return site->file == body->file &&
			       site->offset - site->function_offset == body->offset - body->function_offset;
	}
	return false;
}

struct team_cut team_frames_cut(struct team_place place, const struct walk *walk, uint32_t depth,
				bool may_wait)
{
	const struct team_cut whole = { .first = 1, .last = depth };
	const uint32_t first = place.context ? first_inner_frame(place, walk, depth) : 0;

	if (!first)
		return whole;

	const uint32_t call = first_of_last_call(walk, caller_of_body(place, walk, first, depth), depth);
	struct team_cut cut = { place.context, first, depth, .hides_before = call };
	enum wait wait = WAIT_NONE;

	if (place.phase == TEAM_IDLE)
		return may_wait && call == first ? (struct team_cut){ .first = 1,
								      .last = first - 1,
								      .wait_site = wait_sites[WAIT_IDLE] }
						 : whole;
	for (uint32_t i = call; may_wait && !wait && i <= depth; i++)
		wait = wait_of(walk, i);
	if (may_wait && !wait && call == first && place.phase != TEAM_WORKING)
		wait = WAIT_BARRIER;
	if (wait) {
		cut.last = call - 1;
		cut.wait_site = wait_sites[wait];
	}
	if (begins_with_body(&cut, walk))
		cut.context = tree_node(cut.context)->parent;
	return cut;
}

bool team_frames_hide(const struct team_cut *cut, uint32_t depth, site_entry entry)
{
	return depth < cut->hides_before && is_runtime(sites_get(site_id(entry)));
}

struct team_place team_frames_place_in_copy(const struct walk *walk, const void *bytes, size_t size)
{
	const uintptr_t start = walk->depth ? walk_frame(walk, walk->depth).at.sp : 0;

	for (uint32_t i = walk->depth; i > 1; i--) {
		const uintptr_t outer_sp = walk_frame(walk, i - 1).at.sp;

		for (uintptr_t at = walk_frame(walk, i).at.sp - start;
		     is_own(walk, i) && at < outer_sp - start && at + sizeof(uint64_t) <= size;
		     at += sizeof(uint64_t)) {
			uint64_t word;

			memcpy(&word, (const char *)bytes + at, sizeof(word));
			if (word >> POOL_ID_BITS == TEAMS_MARK >> POOL_ID_BITS)
				return (struct team_place){ (uint32_t)(word - TEAMS_MARK), TEAM_WORKING,
							    outer_sp, true };
		}
	}
	return (struct team_place){ 0 };
}
