/* jumps.c - ends the regions and -finst's functions that longjmp() leaves, as it runs no clean-ups.
 * Stack addresses cannot tell which those are once functions are inlined, so each setjmp() is noted. */
#include "lib/base/arena.h"
#include "lib/loader/exports.h"
#include "lib/modes/calls/finst.h"
#include "lib/modes/regions/regions.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/signals/altstack.h"

#include <setjmp.h>

enum { MAX_MARKS = 1024 };

// clang-format off
#define JUMP_FUNCTIONS(X) \
	X(setjmp, note) X(_setjmp, note) X(__sigsetjmp, note) \
	X(longjmp, jump) X(_longjmp, jump) X(siglongjmp, jump) X(__longjmp_chk, jump)
// clang-format on

#define AS_NAME(name, action) #name,

/* A call of setjmp(). */
struct jump_mark {
	const void *buffer;
	uintptr_t sp;
	uint64_t ticket; /* the last that had been given out */
	uint64_t functions;
	uint64_t contents; /* a hash of the buffer, once another call has overwritten it */
};

/* Like the thread's state, they pass to a later thread. */
struct jump_marks {
	struct jump_marks *next;
	const struct thread *thread;
	uint32_t count;
	struct jump_mark items[MAX_MARKS];
};

static bool are_followed;
static THREAD_LOCAL struct jump_marks *own_marks;

static const char *const names[] = { JUMP_FUNCTIONS(AS_NAME) };

void jumps_prepare(bool is_wanted)
{
	are_followed = is_wanted;
	if (!are_followed)
		exports_withdraw(names, COUNT(names));
}

RARE static struct jump_marks *find_marks(void)
{
	static struct jump_marks *_Atomic all;
	struct jump_marks *marks = load_acquire(&all);

	while (marks && marks->thread != threads_self)
		marks = marks->next;
	if (!marks && (marks = arena_take_sparse(sizeof(*marks)))) {
		marks->thread = threads_self;
		marks->next = all;
		while (!atomic_compare_exchange_weak(&all, &marks->next, marks))
			continue;
	}
	if (marks)
		marks->count = 0;
	return own_marks = marks;
}

static uint64_t hash_contents(const void *buffer)
{
	return hash_bytes(buffer, sizeof(__jmp_buf));
}

/* The last call for this buffer or, if the program has copied an earlier one's contents back, that one. */
static struct jump_mark *mark_of(struct jump_marks *marks, const void *buffer)
{
	struct jump_mark *found = NULL;

	for (struct jump_mark *mark = marks->items; mark < marks->items + marks->count; mark++) {
		if (mark->buffer != buffer)
			continue;
		found = mark;
		if (mark->contents && mark->contents == hash_contents(buffer))
			break;
	}
	return found;
}

static void note(const void *buffer, uintptr_t sp)
{
	struct jump_marks *marks = own_marks ?: find_marks();

	if (!marks)
		return;

	uint32_t count = marks->count;

	while (count && marks->items[count - 1].sp < sp) /* its function has returned */
		count--;
	marks->count = count;

	struct jump_mark *earlier = mark_of(marks, buffer);

	if (earlier && !earlier->contents)
		earlier->contents = hash_contents(buffer);

	uint32_t at = count < MAX_MARKS ? count : MAX_MARKS - 1;

	for (uint32_t i = count; i-- && marks->items[i].sp == sp;)
		if (marks->items[i].buffer == buffer)
			at = i;
	marks->items[at] =
		(struct jump_mark){ buffer, sp, regions_self ? regions_self->ticket : 0, finst_mark(), 0 };
	marks->count = count + (at == count);
}

static void end_scopes(struct regions *self, const struct jump_mark *mark)
{
	uintptr_t interrupted = load_relaxed(&self->recorder.busy);
	struct open_region *outermost = NULL;

	/* A signal handler is leaving a hook for good, unless it jumps within itself. */
	if (interrupted && (mark->sp < interrupted || mark->sp >= self->recorder.thread->stack.high ||
			    altstack_may_be_hosts(mark->sp)))
		return;
	recorder_leave(&self->recorder);
	if (!self->top || !recorder_enter(&self->recorder, EVENT_RELEASE))
		return;
	for (struct open_region *open = self->top; open->ticket > mark->ticket; open--)
		if (open->function)
			outermost = open;
	if (outermost)
		regions_close(self, outermost);
	recorder_leave(&self->recorder);
}

static void jump(const void *buffer, uintptr_t sp)
{
	const struct jump_mark *mark = own_marks ? mark_of(own_marks, buffer) : NULL;

	(void)sp;
	if (mark)
		finst_jump(mark->functions);
	if (mark && regions_self)
		end_scopes(regions_self, mark);
}

#define AS_HOOK(name, action)                                                              \
	static __attribute__((used)) void *choose_##name(const void *buffer, uintptr_t sp) \
	{                                                                                  \
		if (are_followed && threads_self)                                          \
			action(buffer, sp);                                                \
		return NEXT_FOR_CALLER(#name);                                             \
	}                                                                                  \
	ARCH_FORWARDER(name, choose_##name);

JUMP_FUNCTIONS(AS_HOOK)
