/* nesting.c - enters and ends regions, and measures what that costs.
 *
 * Each entry and exit reads the clock once, and charges the time since the last one to the innermost region.
 * So records hold self times, which add up whatever the recursion, and no time is lost with a region that
 * never ends. */
#include "lib/base/clock.h"
#include "lib/base/sys.h"
#include "lib/modes/regions/regions.h"
#include "lib/modes/regions/trace.h"
#include "lib/process/log.h"
#include "lib/record/labels.h"
#include "lib/unwind/named_sites.h"

THREAD_LOCAL struct regions_recorder *regions_self;
struct region_costs regions_costs;
_Atomic uint32_t regions_generation;
bool regions_are_labels;

/* A mark in the host's code: either its strings, or the site that regions_define() has made of them. */
struct mark {
	const char *name, *groups, *file, *function;
	unsigned line;
	uint32_t site;
};

int regions_attach(void)
{
	regions_generation++;
	return regions_profiler.is_on;
}

/* Gives a recorder to a thread that glibc has started for itself. Returns NULL if the thread cannot have
 * one. */
RARE static struct regions_recorder *adopt(void)
{
	struct thread *thread = regions_profiler.is_on ? threads_for_hook(true) : NULL;

	if (thread)
		threads_put_back(thread);
	if (thread && !regions_self)
		log_warning("regions are not recorded in a thread that has run its last destructors");
	else if (!thread && regions_profiler.is_on)
		profiler_lose(&regions_profiler, LOSS_NO_MEMORY, 1);
	return regions_self;
}

/* EVENT_RELEASE follows regions during a pause too, so that each end still meets its own beginning. */
INLINE bool enter_recorder(struct regions_recorder *self)
{
	return likely(self) && recorder_enter(&self->recorder, EVENT_RELEASE);
}

INLINE void charge(struct regions_recorder *self, bool is_paused)
{
	uint64_t now = clock_ticks_in_order(), ticks = clock_between(self->since, now);

	self->since = now;
	if (likely(!is_paused))
		self->top->record->ticks += ticks;
}

void regions_charge(struct regions_recorder *self)
{
	if (self->top != self->bottom)
		charge(self, recorder_is_paused());
}

INLINE void set_label(struct regions_recorder *self)
{
	_Atomic uint32_t *labels = &self->recorder.thread->labels;

	if (regions_are_labels)
		store_relaxed(labels, labels_in_region(load_relaxed(labels), self->top->record->label_path));
}

/* Whether the cache may be used: the stack has room, no object has attached, and the thread's labels are
 * those of the bottom record. */
INLINE bool is_ready(const struct regions_recorder *self)
{
	return self->top != self->last && self->generation == load_relaxed(&regions_generation) &&
	       (self->top != self->bottom || self->labels == load_relaxed(&self->recorder.thread->labels));
}

INLINE uint64_t fold(uint64_t a, uint64_t b)
{
	unsigned __int128 product =
		(unsigned __int128)(a ^ GOLDEN_RATIO) * (b ^ UINT64_C(0xd6e8feb86659fd93));

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The cache's key for a mark inside the innermost region. As in a call tree, hashes of 64 bits are taken
 * never to collide. */
INLINE uint64_t key_at_top(const struct regions_recorder *self, uint64_t hash)
{
	return fold(self->top->record->path.hash, hash);
}

/* Finds or makes the record for a mark that is not in the cache. The time that this takes is charged to no
 * region. */
RARE static struct region_record *learn(struct regions_recorder *self, uint64_t hash, const struct mark *mark)
{
	uint64_t before = clock_ticks(), signals = sys_block_signals();
	struct region_record *record = NULL;

	if (regions_prepare_entry(self) && !(record = regions_cache_find(self, key_at_top(self, hash)))) {
		uint32_t site = mark->site
					?: regions_site(self->name, mark->name, mark->groups, mark->file,
							mark->line, mark->function);

		record = regions_record_inside(self, self->top->record, site);
		if (record)
			regions_cache_add(self, key_at_top(self, hash), record);
	}
	self->since += clock_between(before, clock_ticks());
	sys_restore_signals(signals);
	if (!record)
		profiler_lose(&regions_profiler, LOSS_NO_MEMORY, 1);
	return record;
}

INLINE uint64_t push(struct regions_recorder *self, struct region_record *record, struct mark mark,
		     uint64_t cost, bool is_hit)
{
	bool is_paused = recorder_is_paused();
	uint64_t ticket = ++self->ticket;
	struct open_region *open = self->top + 1;

	*open = (struct open_region){ record, ticket, mark.function, false, mark.site != 0 };
	if (likely(!is_paused)) {
		record->hits += is_hit;
		self->top->record->inner_cost += cost;
	}
	charge(self, is_paused);
	atomic_signal_fence(memory_order_release); /* a signal handler may longjmp() out at any point */
	self->top = open;
	set_label(self);
	if (unlikely(trace_profiler.is_on) && !is_paused) {
		open->is_traced = true;
		trace_enter(self->recorder.thread, record->site, self->since);
	}
	return ticket;
}

INLINE uint64_t enter(struct mark mark, uint64_t hash, uint64_t cost, bool is_hit)
{
	struct regions_recorder *self = likely(regions_self) ? regions_self : adopt();

	if (!enter_recorder(self))
		return 0;

	struct region_record *record =
		likely(is_ready(self)) ? regions_cache_find(self, key_at_top(self, hash)) : NULL;

	if (unlikely(!record)) {
		struct mark copy = mark; /* only this path needs it in memory */

		record = learn(self, hash, &copy);
	}

	uint64_t ticket = likely(record) ? push(self, record, mark, cost, is_hit) : 0;

	recorder_leave(&self->recorder);
	return ticket;
}

INLINE uint64_t hash_addresses(const char *name, const char *groups, const char *file, unsigned line)
{
	return fold((uintptr_t)name, line) + fold((uintptr_t)groups, (uintptr_t)file);
}

INLINE uint64_t hash_texts(const char *name, const char *groups, const char *file, unsigned line)
{
	return fold(hash_text(name), line) + fold(hash_text(groups), hash_text(file));
}

uint64_t regions_enter(const char *name, const char *groups, const char *file, unsigned line,
		       const char *function)
{
	return enter((struct mark){ name, groups, file, function, line, 0 },
		     hash_addresses(name, groups, file, line), regions_costs.of_macro, true);
}

uint64_t regions_begin(const char *name, const char *groups, const char *file, unsigned line)
{
	return enter((struct mark){ name, groups, file, NULL, line, 0 }, hash_texts(name, groups, file, line),
		     regions_costs.of_text, true);
}

uint64_t regions_begin_defined(uint32_t site, int is_hit)
{
	return site ? enter((struct mark){ .site = site }, site, regions_costs.of_macro, is_hit) : 0;
}

INLINE void pop(struct regions_recorder *self, struct open_region *outermost)
{
	charge(self, recorder_is_paused());
	while (unlikely(trace_profiler.is_on) && self->top >= outermost) {
		const struct open_region *open = self->top--;

		if (open->is_traced)
			trace_exit(self->recorder.thread, open->record->site, self->since);
	}
	self->top = outermost - 1;
	set_label(self);
}

void regions_close(struct regions_recorder *self, struct open_region *outermost)
{
	pop(self, outermost);
}

void regions_leave(uint64_t ticket)
{
	struct regions_recorder *self = regions_self;

	if (!ticket || !enter_recorder(self))
		return;

	struct open_region *open = self->top;

	while (open && unlikely(open->ticket > ticket))
		open--;
	if (likely(open && open->ticket == ticket))
		pop(self, open);
	recorder_leave(&self->recorder);
}

RARE static void warn_unmatched(const char *function)
{
	static _Atomic bool is_said; /* log_warning() drops repeats too, but with system calls */

	/* After memory has run out, the cause is a beginning that was lost, and not the host's mistake. */
	if (load_relaxed(&is_said) || regions_profiler.losses[LOSS_NO_MEMORY])
		return;
	log_warning("%s%.*s has no region to end; this and any others like it are ignored",
		    function ? "IPP_END() in " : "ipp_region_end()", 200, function ? function : "");
	is_said = true;
}

/* ipp_region_end() always ends the innermost region, so the one that is left over need not be the one whose
 * end is missing. */
void regions_warn_unended(const struct regions_recorder *self)
{
	for (const struct open_region *open = self->top; open != self->bottom; open--) {
		if (!open->function && !open->is_of_module && open->record->hits) {
			log_warning(
				"region '%.*s' was never ended; if an ipp_region_end() is missing for it or "
				"for one inside it, later regions are nested wrongly",
				200, named_get(open->record->site)->name);
			return;
		}
	}
}

void regions_end(const char *function)
{
	struct regions_recorder *self = likely(regions_self) ? regions_self : adopt();

	if (!enter_recorder(self))
		return;
	if (likely(self->top != self->bottom && !self->top->is_of_module &&
		   (self->top->function == function || !self->top->function)))
		pop(self, self->top);
	else
		warn_unmatched(function);
	recorder_leave(&self->recorder);
}

enum { TRIALS = 15, TRIAL_HITS = 128 };

static uint64_t median(uint64_t values[TRIALS])
{
	for (int i = 1; i < TRIALS; i++) {
		uint64_t value = values[i];
		int at = i;

		for (; at && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
	return values[TRIALS / 2];
}

/* Times empty regions, which it calls through pointers as the host would. Returns the cost of one hit to the
 * region around it, and stores the cost to the region itself in *own. */
static uint64_t time_hits(struct regions_recorder *self, bool by_text, uint64_t *own)
{
	static const char name[] = "calibrate";
	__typeof__(regions_enter) *volatile by_macro = regions_enter;
	__typeof__(regions_begin) *volatile begin = regions_begin;
	__typeof__(regions_leave) *volatile leave = regions_leave;
	struct region_record inner = { 0 }, *outer = self->top->record;
	uint64_t inner_costs[TRIALS], outer_costs[TRIALS];
	uint64_t hash = by_text ? hash_texts(name, NULL, NULL, 0) : hash_addresses(name, NULL, NULL, 0);

	regions_cache_clear(self);
	regions_cache_add(self, key_at_top(self, hash), &inner);
	for (int trial = 0; trial < TRIALS; trial++) {
		regions_charge(self);
		inner.ticks = outer->ticks = 0;
		for (int hit = 0; hit < TRIAL_HITS; hit++)
			leave(by_text ? begin(name, NULL, NULL, 0) : by_macro(name, NULL, NULL, 0, name));
		inner_costs[trial] = (inner.ticks << COST_BITS) / TRIAL_HITS;
		outer_costs[trial] = (outer->ticks << COST_BITS) / TRIAL_HITS;
	}
	*own = median(inner_costs);
	return median(outer_costs);
}

/* The trials use a struct thread and records of their own, so that no dump can show them. */
void regions_calibrate(void)
{
	static struct thread thread;
	static struct regions_recorder trial;
	static struct region_record outer;
	static struct region_slot slots[8];
	static struct open_region stack[3] = { { .record = &outer }, { .record = &outer } };
	struct regions_recorder *own = regions_self;
	bool was_paused = recorder_is_paused(), was_tracing = trace_profiler.is_on;

	trial = (struct regions_recorder){ .recorder = { .thread = &thread, .profiler = &regions_profiler },
					   .bottom = stack,
					   .top = stack + 1,
					   .last = stack + 2,
					   .slots = slots,
					   .mask = COUNT(slots) - 1,
					   .generation = regions_generation };
	regions_self = &trial;
	recorder_set_paused(false);
	trace_profiler.is_on = false;
	regions_costs.of_text = time_hits(&trial, true, &regions_costs.own);
	regions_costs.of_macro = time_hits(&trial, false, &regions_costs.own);
	trace_profiler.is_on = was_tracing;
	recorder_set_paused(was_paused);
	regions_self = own;
}
