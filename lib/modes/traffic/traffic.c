/* traffic.c - keeps each thread's call in progress, and its list of the records that have changed in this
 * bin. A record is the default one with one more tally, whose count is the link of that list. */
#include "lib/modes/traffic/traffic.h"

#include "lib/base/sys.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/hook.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

#define LIST_END UINT32_MAX

static struct traffic_recorder *recorder_of(const struct thread *thread, const struct profiler *profiler)
{
	return (struct traffic_recorder *)threads_recorder(thread, profiler);
}

/* Returns the tallies of a record that is about to change. */
INLINE struct tally *change(struct traffic_recorder *self, uint32_t record)
{
	struct tally *tallies = profiler_record(self->base.profiler, record);
	_Atomic uint64_t *link = &tallies[self->base.profiler->counter_count].count;

	if (unlikely(!load_relaxed(link))) {
		store_relaxed(link, self->first_changed ?: LIST_END);
		self->first_changed = record;
	}
	return tallies;
}

static void note_changes(struct traffic_recorder *self, uint64_t age_ns)
{
	const struct profiler *profiler = self->base.profiler;

	for (uint32_t record; (record = self->first_changed) && record != LIST_END;) {
		struct tally *link =
			(struct tally *)profiler_record(profiler, record) + profiler->counter_count;

		self->first_changed = (uint32_t)atomic_exchange(&link->count, 0);
		axis_note(profiler, record, age_ns);
	}
}

/* Adds the open call's time up to a moment in the present bin. */
INLINE void add_time(struct traffic_recorder *self, uint64_t until_ns, bool counts)
{
	traffic_add_to(change(self, self->open.record), counts && !self->open.is_counted,
		       clock_between(self->open.since_ns, until_ns));
	self->open.since_ns = until_ns;
	self->open.is_counted |= counts;
}

/* Goes on to the bin of the present, and gives the open call its time in those before. Returns the age at
 * `ticks`. The kernel's clock is read anew, so the error in the length of a tick does not add up. */
RARE static uint64_t enter_new_bin(struct traffic_recorder *self, uint64_t ticks)
{
	self->base_ns = process_age_ns();
	self->base_ns -= smaller(self->base_ns, clock_span_ns(clock_between(ticks, clock_ticks())));
	self->base_ticks = ticks;
	while (self->bin_end_ns <= self->base_ns) {
		const bool is_in_call = self->open.call && !recorder_is_paused();

		if (is_in_call && self->open.since_ns < self->bin_end_ns)
			add_time(self, self->bin_end_ns, false);
		note_changes(self, self->bin_end_ns - 1);
		self->bin_end_ns = axis_bin_end_ns(is_in_call ? larger(self->bin_end_ns, self->open.since_ns)
							      : self->base_ns,
						   self->base_ns);
	}
	clock_keep_calibrated(ticks);
	return self->base_ns;
}

/* Returns the age of the process at `ticks`, which is about now, and makes its bin the present one. */
INLINE uint64_t advance(struct traffic_recorder *self, uint64_t ticks, bool *has_new_bin)
{
	uint64_t age_ns = self->base_ns + clock_span_ns(clock_between(self->base_ticks, ticks));

	if (likely(age_ns < self->bin_end_ns))
		return age_ns;
	*has_new_bin = true;
	return enter_new_bin(self, ticks);
}

static uintptr_t mark_of(const struct traffic_call *call)
{
	return (uintptr_t)call ^ GOLDEN_RATIO;
}

/* Forgets the open call if its frame has gone: `newer` lies at or above it, or its mark has been overwritten.
 * Only the thread's own stack is sure to be readable, so a call on another is taken to go on. */
RARE static void check_open_call(struct traffic_recorder *self, const struct traffic_call *newer)
{
	const struct stack_bounds *stack = &self->base.thread->stack;
	const struct traffic_call *call = self->open.call;
	const uintptr_t at = (uintptr_t)call;
	const size_t slack = stack->floor ? SYS_PAGE : 0; /* only the hook's caller has lowered `low` */

	if (call != newer &&
	    (at + slack < stack->low || at >= stack->high ||
	     (((uintptr_t)newer < at || (uintptr_t)newer >= stack->high) && call->mark == mark_of(call))))
		return;
	add_time(self, self->open.since_ns, true);
	self->open.call = NULL;
	log_warning("%s lacks the time of calls that were left by longjmp or an exception",
		    self->base.profiler->counters->name);
}

/* Brings the open call, if there is one, and the bin up to now. */
RARE static void catch_up(struct traffic_recorder *self, const struct traffic_call *newer)
{
	if (self->open.call)
		check_open_call(self, newer);

	uint64_t age_ns = enter_new_bin(self, clock_ticks());

	if (self->open.call && !recorder_is_paused())
		add_time(self, age_ns, true);
	self->open.since_ns = age_ns;
}

INLINE struct path *child(struct traffic_recorder *self, const struct path *parent, uint32_t site)
{
	struct tree *tree = &self->base.walk.tree;

	return (likely(tree->paths) ? tree_find(tree, tree_hash(parent->hash, site)) : NULL)
		       ?: tree_child(tree, parent, site);
}

bool traffic_begin(struct traffic_call *call, struct profiler *profiler, struct position caller,
		   struct traffic_name *name, uint32_t file)
{
	struct traffic_recorder *self = (struct traffic_recorder *)hook_enter(profiler, EVENT_NEW);

	call->recorder = NULL;
	if (!self)
		return false;
	if (unlikely(!load_relaxed(&name->site)))
		name->site = named_site(&(struct named_frame){ NAMED_NATIVE, .name = name->text });

	const uint32_t site = load_relaxed(&name->site);
	struct path *path = site ? recorder_walk(&self->base, caller) : NULL;

	if (likely(path) && likely(path = child(self, path, site))) {
		call->named = *path;
		path = file ? child(self, path, file) : path;
	}
	call->record = recorder_record(&self->base, path);
	if (unlikely(!call->record)) {
		profiler_lose(profiler, LOSS_NO_MEMORY, 1);
		hook_leave(&self->base);
		return false;
	}
	if (unlikely(self->open.call))
		catch_up(self, call);
	call->recorder = self;
	call->mark = mark_of(call);
	call->outer = self->open;
	call->has_new_bin = false;
	self->open.call = NULL;

	uint64_t age_ns = advance(self, clock_ticks(), &call->has_new_bin);

	self->open = (struct traffic_open_call){ call, age_ns, call->record, false };
	recorder_leave(&self->base); /* a thread that has borrowed its state keeps it until the end */
	return true;
}

bool traffic_move(struct traffic_call *call, uint32_t file)
{
	struct traffic_recorder *self = call->recorder;
	uint32_t record = recorder_record(&self->base, child(self, &call->named, file));

	if (!record) {
		profiler_lose(self->base.profiler, LOSS_NO_MEMORY, 1);
		return false;
	}
	change(self, call->record = record);
	return true;
}

void traffic_add_to_record(struct traffic_recorder *recorder, uint32_t record, unsigned counter,
			   uint64_t count, uint64_t amount)
{
	traffic_add_to(change(recorder, record) + counter, count, amount);
}

/* Another call stands in this one's place: one within it that never returned, or one of another coroutine. Or
 * none does, in the child of a fork. */
RARE static void reopen(struct traffic_recorder *self, const struct traffic_call *call)
{
	catch_up(self, call);
	self->open = (struct traffic_open_call){ call, self->open.since_ns, call->record, true };
}

bool traffic_end_at(struct traffic_call *call, uint64_t ticks, uint32_t file)
{
	struct traffic_recorder *self = call->recorder;

	if (!self)
		return false;
	if (unlikely(!recorder_enter(&self->base, EVENT_RELEASE))) {
		call->mark = 0;
		threads_put_back(self->base.thread);
		return false;
	}
	if (unlikely(self->open.call != call))
		reopen(self, call);
	if (file && traffic_move(call, file))
		self->open.record = call->record;

	const uint64_t age_ns = advance(self, ticks, &call->has_new_bin);
	const bool is_paused = recorder_is_paused();

	if (likely(!is_paused))
		add_time(self, age_ns, true);
	self->open = call->outer;
	self->open.since_ns = age_ns;
	call->mark = 0;
	if (unlikely(is_paused))
		hook_leave(&self->base);
	return !is_paused;
}

/* A process that mostly waits in these calls has few pulses. */
void traffic_leave(struct traffic_call *call)
{
	hook_leave(&call->recorder->base);
	if (unlikely(call->has_new_bin))
		checkpoints_poll();
}

void traffic_thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct traffic_recorder *self = (struct traffic_recorder *)recorder;

	self->open.call = NULL;
	if (!origin->is_first)
		return;
	FOR_EACH_THREAD(thread) { /* a child's ages count from the fork */
		self = recorder_of(thread, recorder->profiler);
		self->open.call = NULL;
		self->bin_end_ns = 0;
	}
}

/* A call that is still open is one in which the thread was cancelled. Its frame has been unwound. */
void traffic_thread_end(struct recorder *recorder)
{
	struct traffic_recorder *self = (struct traffic_recorder *)recorder;

	if (self->open.call && recorder_enter(recorder, EVENT_NEW)) {
		add_time(self, enter_new_bin(self, clock_ticks()), true);
		self->open.call = NULL;
		recorder_leave(recorder);
	}
	self->open.call = NULL;
}

/* A recorder that is busy has been interrupted by this dump's signal, or did not answer the freeze. */
void traffic_settle(struct profiler *profiler)
{
	FOR_EACH_THREAD(thread) {
		struct traffic_recorder *self = recorder_of(thread, profiler);

		if (self->base.busy || !self->bin_end_ns)
			continue;
		if (self->open.call && thread->tid)
			catch_up(self, NULL);
		note_changes(self, self->bin_end_ns - 1);
	}
}

void traffic_reset(struct profiler *profiler)
{
	FOR_EACH_THREAD(thread) {
		struct traffic_recorder *self = recorder_of(thread, profiler);

		memset(self->sizes, 0, sizeof(self->sizes));
		self->first_changed = 0;
		self->open.is_counted = false;
	}
}

void traffic_write_facts(const struct profiler *profiler)
{
	for (unsigned i = 0; i < TRAFFIC_SIZED_COUNTERS && i + 1 < profiler->counter_count; i++) {
		struct sizes sum = { 0 };

		FOR_EACH_THREAD(thread)
			sizes_merge(&sum, &recorder_of(thread, profiler)->sizes[i]);
		sizes_write_facts(&sum, profiler->counters[i + 1].name);
	}
}
