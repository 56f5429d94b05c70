/* jumps.c - ends the regions and the calls of -finst that longjmp() leaves, since it runs no clean-ups. Once
 * functions are inlined, stack addresses cannot tell which those are. So a hook notes what is open at each
 * setjmp(). */
#include "lib/base/arena.h"
#include "lib/loader/exports.h"
#include "lib/modes/calls/finst.h"
#include "lib/modes/regions/regions.h"
#include "lib/process/next.h"
#include "lib/signals/altstack.h"

#include <setjmp.h>

enum { MAX_POINTS = 1024 };

// clang-format off
#define JUMP_FUNCTIONS(X) \
	X(setjmp, note) X(_setjmp, note) X(__sigsetjmp, note) \
	X(longjmp, jump) X(_longjmp, jump) X(siglongjmp, jump) X(__longjmp_chk, jump)
// clang-format on

/* A call of setjmp(). */
struct jump_point {
	const void *buffer;
	uintptr_t sp;
	uint64_t ticket;    /* the last ticket that the thread had given to a region */
	uint64_t functions; /* from finst_mark() */
	uint64_t contents;  /* a hash of the jmp_buf, taken when a later setjmp() overwrites it */
};

/* One thread's calls of setjmp(), outermost first. Like its struct thread, they pass to a later thread. */
struct jump_points {
	struct jump_points *next;
	const struct thread *thread;
	uint32_t count;
	struct jump_point items[MAX_POINTS];
};

static THREAD_LOCAL struct jump_points *own_points;

RARE static struct jump_points *find_points(void)
{
	static struct jump_points *_Atomic all;
	struct jump_points *points = load_acquire(&all);

	while (points && points->thread != threads_self)
		points = points->next;
	if (!points && (points = arena_take_sparse(sizeof(*points)))) {
		points->thread = threads_self;
		points->next = all;
		while (!atomic_compare_exchange_weak(&all, &points->next, points))
			continue;
	}
	if (points)
		points->count = 0;
	return own_points = points;
}

static uint64_t hash_contents(const void *buffer)
{
	return hash_bytes(buffer, sizeof(__jmp_buf));
}

/* The last setjmp() with this buffer or, if the host has copied an earlier one's contents back into it, that
 * earlier one. Returns NULL if there is none. */
static struct jump_point *point_of(struct jump_points *points, const void *buffer)
{
	struct jump_point *found = NULL;

	for (struct jump_point *point = points->items; point < points->items + points->count; point++) {
		if (point->buffer != buffer)
			continue;
		found = point;
		if (point->contents && point->contents == hash_contents(buffer))
			break;
	}
	return found;
}

static void note(const void *buffer, uintptr_t sp)
{
	struct jump_points *points = own_points ?: find_points();

	if (!points)
		return;

	uint32_t count = points->count;

	while (count && points->items[count - 1].sp < sp) /* the caller of that setjmp() has returned */
		count--;
	points->count = count;

	struct jump_point *earlier = point_of(points, buffer);

	if (earlier && !earlier->contents)
		earlier->contents = hash_contents(buffer);

	uint32_t at = count < MAX_POINTS ? count : MAX_POINTS - 1;

	for (uint32_t i = count; i-- && points->items[i].sp == sp;)
		if (points->items[i].buffer == buffer)
			at = i;
	points->items[at] =
		(struct jump_point){ buffer, sp, regions_self ? regions_self->ticket : 0, finst_mark(), 0 };
	points->count = count + (at == count);
}

/* Ends the regions that macros have entered since `point`, and with them all that are inside those. */
static void end_scopes(struct regions_recorder *self, const struct jump_point *point)
{
	uintptr_t interrupted = load_relaxed(&self->recorder.busy);
	struct open_region *outermost = NULL;

	/* If a hook is running, this jump comes from a signal handler that has interrupted it. A jump within
	 * the handler changes nothing. Any other leaves the hook for good, so the recorder is released. */
	if (interrupted && (point->sp < interrupted || point->sp >= self->recorder.thread->stack.high ||
			    altstack_may_be_hosts(point->sp)))
		return;
	recorder_leave(&self->recorder);
	if (!self->top || !recorder_enter(&self->recorder, EVENT_RELEASE))
		return;
	for (struct open_region *open = self->top; open->ticket > point->ticket; open--)
		if (open->function)
			outermost = open;
	if (outermost)
		regions_close(self, outermost);
	recorder_leave(&self->recorder);
}

static void jump(const void *buffer, uintptr_t sp)
{
	const struct jump_point *point = own_points ? point_of(own_points, buffer) : NULL;

	(void)sp;
	if (point)
		finst_jump(point->functions);
	if (point && regions_self)
		end_scopes(regions_self, point);
}

#define AS_HOOK(name, action)                                                      \
	static USED void *before_##name(struct forwarded_call *call)               \
	{                                                                          \
		if (threads_self)                                                  \
			action((const void *)call->arguments[0], call->caller.sp); \
		return NEXT_NAMED(#name);                                          \
	}                                                                          \
	ARCH_FORWARDER(jumps_hook_##name, before_##name);                          \
	HOOK_WITH(regions, name, jumps_hook_##name);                               \
	HOOK_WITH(finst, name, jumps_hook_##name);

JUMP_FUNCTIONS(AS_HOOK)
