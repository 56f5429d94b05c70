/* hooks.c - the hooks that open a parallel region, and the bodies that they hand to the runtime. */
#include "lib/modes/openmp/openmp.h"

#include "lib/base/arena.h"
#include "lib/modes/calls/finst.h"
#include "lib/record/labels.h"
#include "lib/record/team_frames.h"

#include <stdarg.h>

/* What the library's body gets as its argument. It lies on the opener's stack, so the program's results do
 * not depend on struct thread_teams being right. */
struct launch {
	uintptr_t first_word; /* see OPENMP_REDUCTIONS */
	void *body;
	const uintptr_t *argument; /* with OPENMP_FORK, `count` of them */
	const struct thread *opener;
	struct team *team; /* null if the region is not followed */
	uint32_t count, context, ticket, region, level, finst_depth;
};

enum { OPENERS = 64, FORKS = 32, WAITS = 160 }; /* the hooks of each kind; see the end of this file */

static struct openmp_binding openers[OPENERS], forks[FORKS], waits[WAITS];

static struct opener_recorder *recorder_of(const struct thread *thread)
{
	return (struct opener_recorder *)threads_recorder(thread, &openers_profiler);
}

/* In this tree, a path's record only says that it has been seen. A root that no thread has keeps the bodies.
 */
RARE static void note_new_context(struct tree *tree, struct path *path, uint32_t body_site)
{
	path->record = 1;
	path = tree_child(tree, tree_root(tree, LABELS_NONE), body_site);
	if (path && !path->record) {
		path->record = 1;
		openmp_note_body(body_site);
	}
}

/* Returns the context, or 0. No dump reads this tree, so a dump need not hold the opener up. */
static uint32_t find_context(struct thread *thread, struct position caller, uintptr_t body)
{
	struct recorder *recorder = &recorder_of(thread)->recorder;
	bool no_memory = false;

	if (!recorder_enter(recorder, (enum event_kind)0))
		return 0;
	recorder->walk.tree.is_upward = true;

	site_entry entry = sites_cached(body + 1) ?: sites_learn(body + 1, &no_memory);
	struct path *path =
		entry ? tree_child(&recorder->walk.tree, recorder_walk(recorder, caller), site_id(entry))
		      : NULL;
	uint32_t context = path ? path->node : 0;

	if (unlikely(path && !path->record))
		note_new_context(&recorder->walk.tree, path, site_id(entry));
	if (!path)
		profiler_lose(&openers_profiler, LOSS_NO_MEMORY, 1);
	recorder_leave(recorder);
	return context;
}

/* The regions that a longjmp() has left are known by their openers, which lie no further out than this one.
 */
static uint32_t open_levels(const struct thread_teams *teams, uintptr_t opener_sp)
{
	uint32_t level = load_relaxed(&teams->level);

	while (level && teams->opened[level - 1].has_hook_frame &&
	       teams->opened[level - 1].opener_sp <= opener_sp)
		level--;
	return level;
}

/* Fills in the launch, whose body is set. */
static void open_team(struct launch *launch, struct position caller, bool has_hook_frame)
{
	struct thread *thread = threads_self;
	struct thread_teams *teams = thread ? &thread->teams : NULL;

	if (!teams ||
	    (!teams->opened && !(teams->opened = arena_take(TEAMS_MAX_NESTING * sizeof(struct team)))))
		return;
	launch->level = open_levels(teams, caller.sp);
	store_release(&teams->level, launch->level);
	if (launch->level == TEAMS_MAX_NESTING ||
	    !(launch->context = find_context(thread, caller, (uintptr_t)launch->body)))
		return;

	struct team *team = launch->team = &teams->opened[launch->level];

	store_relaxed(&team->phase, TEAM_OPENING);
	team->context = launch->context;
	team->has_hook_frame = has_hook_frame;
	team->opener_sp = caller.sp;
	launch->opener = thread;
	launch->ticket = load_relaxed(&team->ticket);
	launch->region = labels_region(load_relaxed(&thread->labels));
	launch->finst_depth = unlikely(finst_self) ? (uint32_t)finst_mark() : 0;
	if (unlikely(!load_relaxed(&join_is_needed)))
		join_is_needed = true;
	store_release(&teams->level, launch->level + 1);
}

static void close_team(const struct launch *launch)
{
	if (!launch->team)
		return;
	store_relaxed(&launch->team->ticket, launch->ticket + 1);
	store_release(&threads_self->teams.level, launch->level);
}

/* Returns the phase that the thread is to change when it leaves the body, or NULL. A worker keeps the
 * opener's marked regions until it gets those of another. */
INLINE _Atomic enum team_phase *enter_body(const struct launch *launch, uintptr_t runtime_sp)
{
	struct thread *thread = threads_self;

	if (!launch->team || !thread)
		return NULL;
	if (thread == launch->opener) {
		store_release(&launch->team->phase, TEAM_WORKING);
		openmp_count_entry(thread, launch->context);
		return &launch->team->phase;
	}

	struct thread_teams *teams = &thread->teams;
	uint32_t labels = load_relaxed(&thread->labels);

	store_relaxed(&teams->context, 0);
	atomic_signal_fence(memory_order_seq_cst);
	teams->team = launch->team;
	teams->ticket = launch->ticket;
	teams->runtime_sp = runtime_sp;
	store_relaxed(&teams->phase, TEAM_WORKING);
	store_release(&teams->context, launch->context);
	if (labels_region(labels) != launch->region)
		store_relaxed(&thread->labels, labels_in_region(labels, launch->region));
	if (unlikely(finst_self))
		finst_inherit(launch->opener, launch->finst_depth);
	openmp_count_entry(thread, launch->context);
	return &teams->phase;
}

/* The launch may be gone as soon as the body has returned. */
#define RUN_BODY(launch, call)                                                               \
	do {                                                                                 \
		volatile uint64_t mark = (launch)->team ? teams_mark((launch)->context) : 0; \
		_Atomic enum team_phase *phase = enter_body(launch, ARCH_CALLER().sp);       \
		call;                                                                        \
		if (phase)                                                                   \
			store_release(phase, TEAM_ENDING);                                   \
		mark = 0;                                                                    \
		(void)mark;                                                                  \
	} while (0)

static void gomp_body(const struct launch *launch)
{
	RUN_BODY(launch, ((void (*)(const void *))launch->body)(launch->argument));
}

static void kmp_body(uintptr_t thread_id, uintptr_t team_id, const struct launch *launch)
{
	RUN_BODY(launch,
		 arch_call_with_words(thread_id, team_id, launch->argument, launch->count, launch->body));
}

#define WORDS uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h

typedef uintptr_t opener_function(void *body, const void *argument, WORDS);

/* Returns where the launch of OPENMP_START has been copied, or NULL if its region cannot be followed. */
RARE static struct launch *keep_launch(struct launch *launch, struct position caller)
{
	struct opener_recorder *self = threads_self ? recorder_of(threads_self) : NULL;

	if (!self)
		return NULL;
	if (!self->launches)
		self->launches = arena_take_sparse(TEAMS_MAX_NESTING * sizeof(*launch));
	if (self->launches && !self->unfollowed)
		open_team(launch, caller, false);
	if (!launch->team) {
		self->unfollowed++;
		return NULL;
	}
	self->launches[launch->level] = *launch;
	return &self->launches[launch->level];
}

/* Returns the launch of the region that OPENMP_END is about to close, or NULL. */
RARE static const struct launch *ending_launch(void)
{
	struct opener_recorder *self = threads_self ? recorder_of(threads_self) : NULL;
	uint32_t level = self ? threads_self->teams.level : 0;

	if (self && self->unfollowed) {
		self->unfollowed--;
		return NULL;
	}
	if (!level || threads_self->teams.opened[level - 1].has_hook_frame)
		return NULL;
	store_release(&self->launches[level - 1].team->phase, TEAM_ENDING);
	return &self->launches[level - 1];
}

/* The words that a function does not have are whatever lies in their place. */
static NOINLINE uintptr_t open_gomp(void *body, const uintptr_t *argument, WORDS,
				    const struct openmp_binding *binding, struct position caller)
{
	opener_function *next = (opener_function *)load_relaxed(&binding->next);
	struct launch launch = { binding->entry == OPENMP_REDUCTIONS ? *argument : 0, body,
				 .argument = argument };
	const struct launch *closing = &launch, *kept;
	uintptr_t result;

	if (likely(binding->entry == OPENMP_PARALLEL || binding->entry == OPENMP_REDUCTIONS)) {
		open_team(&launch, caller, true);
		result = next((void *)gomp_body, &launch, c, d, e, f, g, h);
	} else if (binding->entry == OPENMP_END) {
		closing = ending_launch() ?: &launch;
		result = next(body, argument, c, d, e, f, g, h);
	} else {
		kept = keep_launch(&launch, caller);
		result = next(kept ? (void *)gomp_body : body, kept ?: (const void *)argument, c, d, e, f, g,
			      h);
		if (kept)
			enter_body(kept, 0);
		return result;
	}
	close_team(closing);
	return result;
}

static NOINLINE void open_kmp(void *place, int32_t count, void *body, va_list arguments,
			      const struct openmp_binding *binding, struct position caller)
{
	void (*next)(void *, int32_t, void *, ...) =
		(void (*)(void *, int32_t, void *, ...))load_relaxed(&binding->next);
	uintptr_t words[count + ARCH_LEAST_WORDS];
	struct launch launch = { .body = body, .argument = words, .count = (uint32_t)count };

	for (int32_t i = 0; i < count; i++)
		words[i] = va_arg(arguments,
				  uintptr_t); // NOLINT(clang-analyzer-valist.Uninitialized): the caller's
	open_team(&launch, caller, true);
	next(place, 1, (void *)kmp_body, &launch);
	close_team(&launch);
}

static NOINLINE uintptr_t wait_in(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
				  const struct openmp_binding *binding)
{
	team_wait_function *next = (team_wait_function *)load_relaxed(&binding->next);

	return binding->entry == OPENMP_BARRIER ? team_frames_wait_at_barrier(a, b, c, d, next)
						: team_frames_wait_for_lock(a, b, c, d, next);
}

/* A hook is told from the others of its kind by a number of two hexadecimal digits. */
// clang-format off
#define TIMES_16(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
	X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define EACH_FORK(X) TIMES_16(X, 0x0) TIMES_16(X, 0x1)
#define EACH_OPENER(X) EACH_FORK(X) TIMES_16(X, 0x2) TIMES_16(X, 0x3)
#define EACH_WAIT(X) EACH_OPENER(X) TIMES_16(X, 0x4) TIMES_16(X, 0x5) TIMES_16(X, 0x6) TIMES_16(X, 0x7) \
	TIMES_16(X, 0x8) TIMES_16(X, 0x9)

#define DEFINE_OPENER(n) static uintptr_t opener_##n(void *body, const uintptr_t *argument, WORDS) \
	{ return open_gomp(body, argument, c, d, e, f, g, h, &openers[n], ARCH_CALLER()); }
#define DEFINE_FORK(n) static void fork_##n(void *place, int32_t count, void *body, ...) \
	{ va_list words; va_start(words, body); open_kmp(place, count, body, words, &forks[n], ARCH_CALLER()); va_end(words); }
#define DEFINE_WAIT(n) static uintptr_t wait_##n(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) \
	{ return wait_in(a, b, c, d, &waits[n]); }

EACH_OPENER(DEFINE_OPENER)
EACH_FORK(DEFINE_FORK)
EACH_WAIT(DEFINE_WAIT)

#define SET_OPENER(n) openers[n].hook = (void *)opener_##n;
#define SET_FORK(n) forks[n].hook = (void *)fork_##n;
#define SET_WAIT(n) waits[n].hook = (void *)wait_##n;

/* A table with their addresses would cost every program so many relocations. */
static void set_hooks(void)
{
	EACH_OPENER(SET_OPENER) EACH_FORK(SET_FORK) EACH_WAIT(SET_WAIT)
}
// clang-format on

struct openmp_binding *openmp_bind(enum openmp_entry entry, uintptr_t key)
{
	struct openmp_binding *binding = entry < OPENMP_FORK ? openers : entry == OPENMP_FORK ? forks : waits;
	const struct openmp_binding *end = binding + (entry < OPENMP_FORK    ? OPENERS
						      : entry == OPENMP_FORK ? FORKS
									     : WAITS);

	if (!binding->hook)
		set_hooks();
	while (binding < end && binding->key && (binding->key != key || binding->entry != entry))
		binding++;
	if (binding == end)
		return NULL;
	binding->key = key;
	binding->entry = entry;
	return binding;
}
